"""Keeping what was read of finished runs and stored trajectories, which never change."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, wraps
from typing import Any, cast

from sqlalchemy import Connection, text

# One database never uses a key twice, but another that takes its place does. A restore makes new tables, a copy is
# a new database, and files that were put back need a new server process.
IDENTITY = text("""
    SELECT to_regclass('runs')::oid, oid, pg_postmaster_start_time() FROM pg_database
    WHERE datname = current_database()
""")


@dataclass(frozen=True)
class _Source:
    identity: tuple[Any, ...]
    connection: Connection = field(compare=False)


def identity(connection: Connection) -> tuple[Any, ...]:
    """What tells this database from any that had its address before."""
    return tuple(connection.execute(IDENTITY).one())


def cached[F: Callable[..., Any]](size: int) -> Callable[[F], F]:
    """`lru_cache` for a function whose first argument is a connection. It holds for as long as the database does."""

    def decorate(read: F) -> F:
        kept = lru_cache(size)(lambda source, *key: read(source.connection, *key))

        @wraps(read)
        def recall(connection: Connection, *key: Any) -> Any:
            return kept(_Source(identity(connection), connection), *key)

        return cast("F", recall)

    return decorate
