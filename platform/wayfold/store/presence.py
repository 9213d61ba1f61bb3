"""Whether any worker is there. Each process that is ready for runs holds a shared lock."""

from sqlalchemy import Connection, Engine

from wayfold.store import locks


def announce(connection: Connection) -> None:
    locks.share(connection, locks.Lock.WORKERS)


def count(engine: Engine) -> int:
    with engine.connect() as connection:
        return locks.holders(connection, locks.Lock.WORKERS)
