"""Advisory locks, which end when the connection that holds them does."""

from enum import IntEnum
from typing import Any

from sqlalchemy import Connection, Select, func, select, text


class Lock(IntEnum):
    """The first key of a lock. The second is the id of the thing that is locked."""

    WORKERS = 0x57460001
    RUN = 0x57460002
    DENSITIES = 0x57460003
    JOB = 0x57460004
    SPREAD = 0x57460101
    PART = 0x57460102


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


def share(connection: Connection, kind: Lock) -> None:
    connection.execute(select(func.pg_advisory_lock_shared(int(kind), 0)))


def holders(connection: Connection, kind: Lock) -> int:
    query = """
        SELECT count(*) FROM pg_locks JOIN pg_database d ON d.oid = database
        WHERE locktype = 'advisory' AND classid = :kind AND granted AND d.datname = current_database()
    """
    return int(connection.execute(text(query), {"kind": int(kind)}).scalar_one())
