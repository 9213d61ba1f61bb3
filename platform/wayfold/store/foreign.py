"""Reading a table or a query from a user's own PostgreSQL database."""

from typing import IO

import psycopg
from psycopg import sql

from wayfold.errors import WayfoldError

SETTINGS = "SET DateStyle = ISO; SET TimeZone = UTC; SET extra_float_digits = 3; SET client_encoding = UTF8"


def copy_as_csv(address: str, table: str | None, query: str | None, target: IO[bytes]) -> None:
    """Write the rows with a header, in a read-only transaction. `table` may name its schema."""
    everything = sql.SQL("SELECT * FROM {}").format(sql.Identifier(*(table or "").split(".", 1)))
    try:
        with psycopg.connect(address, connect_timeout=10) as connection, connection.cursor() as cursor:
            connection.read_only = True
            cursor.execute(SETTINGS)
            rows = query.strip().rstrip(";") if query else everything.as_string(connection)
            with cursor.copy(f"COPY ({rows}\n) TO STDOUT (FORMAT CSV, HEADER)".encode()) as copy:
                target.writelines(copy)
            connection.rollback()
    except psycopg.Error as error:
        # libpq quotes an address that it cannot parse, password and all.
        unparsed = isinstance(error, psycopg.ProgrammingError) and not error.sqlstate
        cause = "the address is malformed" if unparsed else str(error).strip().splitlines()[0]
        raise WayfoldError(
            f"The database could not be read: {cause}. Check the address, and --table or --query."
        ) from None
