"""Connections."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

import psycopg
from sqlalchemy import Connection, Engine, create_engine, event, func, select
from sqlalchemy.exc import OperationalError

from wayfold.errors import WayfoldError

SCHEMA = "wayfold"
# What a lost or refused connection raises, through SQLAlchemy and from COPY.
OUTAGES = (OperationalError, psycopg.OperationalError)
# Both ends notice within a minute that the other's machine is gone. By default its locks would last two hours.
KEEPALIVES: dict[str, Any] = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}


def open_engine(url: str) -> Engine:
    """A pool of connections to a libpq URL. Nothing connects until it is used."""

    settings = {"search_path": f"{SCHEMA},public", "timezone": "UTC", "jit": "off"}
    settings |= {f"tcp_{name}": value for name, value in KEEPALIVES.items()}
    options = " ".join(f"-c {name}={value}" for name, value in settings.items())

    def connect() -> psycopg.Connection[Any]:
        return psycopg.connect(
            url, options=options, application_name="wayfold", connect_timeout=10, **KEEPALIVES
        )

    return create_engine(
        "postgresql+psycopg://", creator=connect, pool_pre_ping=True, use_native_hstore=False
    )


def open_owner(url: str) -> Engine:
    """An engine for migrations. They ask for lz4, and on a server built without it get the default compression."""
    engine = open_engine(url)
    with engine.connect() as connection:
        methods = "SELECT enumvals FROM pg_settings WHERE name = 'default_toast_compression'"
        has_lz4 = "lz4" in connection.exec_driver_sql(methods).scalar_one()

    def without_lz4(_connection: Any, _cursor: Any, statement: str, values: Any, *_: Any) -> tuple[str, Any]:
        return statement.replace("COMPRESSION lz4", "COMPRESSION default"), values

    if not has_lz4:
        event.listen(engine, "before_cursor_execute", without_lz4, retval=True)
    return engine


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
    return isinstance(error, OUTAGES) and (error_code(error) or "08").startswith(("08", "57P"))


def error_code(error: Exception) -> str | None:
    """The SQLSTATE, if the error is the database's."""
    return getattr(getattr(error, "orig", error), "sqlstate", None)


def limit_waiting(connection: Connection, seconds: int) -> None:
    """Give up on a lock after some time, for the rest of the transaction."""
    connection.execute(select(func.set_config("lock_timeout", f"{seconds}s", True)))
