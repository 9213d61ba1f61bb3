"""Advisory locks, which end when the connection that holds them does."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, Engine, Select, func, literal_column, select, text
from sqlalchemy.exc import SQLAlchemyError


class Lock(IntEnum):
    """The first key of a lock. The second is the id of the thing that is locked."""

    WORKERS = 0x57460001
    RUN = 0x57460002
    DENSITIES = 0x57460003
    JOB = 0x57460004
    SPREAD = 0x57460101
    PART = 0x57460102
    QUICK_WORKERS = 0x57460103


@contextmanager
def holding(engine: Engine) -> Iterator[Connection]:
    """An autocommit connection whose locks end with the block."""
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        try:
            yield connection
        finally:
            try:
                connection.execute(select(func.pg_advisory_unlock_all()))
            except SQLAlchemyError:
                connection.invalidate()


def try_lock(connection: Connection, kind: Lock, key: int) -> bool:
    """Hold a lock until the connection closes, unless another connection has it."""
    return bool(connection.scalar(select(func.pg_try_advisory_lock(int(kind), key))))


def try_first(connection: Connection, kind: Lock, keys: Select[Any]) -> int | None:
    """Lock the first of the selected keys that is free. Its row may have changed since it was read."""
    ordered = keys.offset(0).subquery()  # The offset keeps the planner from locking before it sorts.
    key = ordered.c[0]
    first: int | None = connection.scalar(
        select(key).where(func.pg_try_advisory_lock(int(kind), key)).limit(1)
    )
    return first


def unlock(connection: Connection, kind: Lock, key: int) -> None:
    connection.execute(select(func.pg_advisory_unlock(int(kind), key)))


def try_lock_for_transaction(connection: Connection, kind: Lock, key: int) -> bool:
    return bool(connection.scalar(select(func.pg_try_advisory_xact_lock(int(kind), key))))


def held(kind: Lock) -> Select[Any]:
    """The keys that some connection holds."""
    mine = "database = (SELECT oid FROM pg_database WHERE datname = current_database())"
    which = text(f"locktype = 'advisory' AND classid = {int(kind)} AND granted AND {mine}")
    key: ColumnElement[int] = literal_column("objid::int8")
    return select(key).select_from(text("pg_locks")).where(which)
