"""Connections."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

import psycopg
from sqlalchemy import Connection, Engine, create_engine
from sqlalchemy.exc import OperationalError

from wayfold.errors import WayfoldError

SCHEMA = "wayfold"
# What a lost or refused connection raises, through SQLAlchemy and from COPY.
OUTAGES = (OperationalError, psycopg.OperationalError)


def open_engine(url: str) -> Engine:
    """A pool of connections to a libpq URL. Nothing connects until it is used."""

    def connect() -> psycopg.Connection[Any]:
        settings = f"-c search_path={SCHEMA},public -c timezone=UTC -c jit=off"
        return psycopg.connect(url, options=settings, application_name="wayfold", connect_timeout=10)

    return create_engine(
        "postgresql+psycopg://", creator=connect, pool_pre_ping=True, use_native_hstore=False
    )


def driver(connection: Connection) -> psycopg.Connection[Any]:
    """The psycopg connection underneath, in the same transaction."""
    return cast("psycopg.Connection[Any]", connection.connection.dbapi_connection)


@contextmanager
def private_connection(engine: Engine) -> Iterator[Connection]:
    """An autocommit connection that is closed afterwards, not pooled, so that its locks end with it."""
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.detach()
        yield connection


def unreachable(error: Exception) -> WayfoldError:
    """One of the `OUTAGES`, in words for a user."""
    cause = str(getattr(error, "orig", error)).strip().splitlines()[0]
    return WayfoldError(f"The database did not answer: {cause}. Check that it is running, then try again.")


def is_outage(error: Exception) -> bool:
    """Whether the connection was lost, as opposed to a statement having failed, say on a full disk."""
    state = getattr(getattr(error, "orig", error), "sqlstate", None) or "08"
    return isinstance(error, OUTAGES) and state.startswith(("08", "57P"))
