"""Binary COPY, in and out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any

from psycopg import sql
from sqlalchemy import ARRAY, BigInteger, Boolean, Connection, Double, Integer, Table, Text
from sqlalchemy.types import TypeEngine

from wayfold.store.database import driver

WIRE_TYPES = ((BigInteger, "int8"), (Integer, "int4"), (Double, "float8"), (Boolean, "bool"), (Text, "text"))


def copy_in(
    connection: Connection, table: Table, columns: Mapping[str, Iterable[Any]], **constants: Any
) -> None:
    """Add rows, given as columns and as values that all rows share.

    Other types go as bytes in PostgreSQL's binary form: EWKB for a geometry, `jsonb(text)` for JSON.
    """
    names = [*columns, *constants]
    values = [column.tolist() if hasattr(column, "tolist") else column for column in columns.values()]
    statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT BINARY)").format(
        sql.Identifier(table.name), sql.SQL(", ").join(map(sql.Identifier, names))
    )
    with driver(connection).cursor() as cursor, cursor.copy(statement) as copy:
        copy.set_types([_wire_type(table.c[name].type) for name in names])
        for row in zip(*values, *map(repeat, constants.values()), strict=False):
            copy.write_row(row)


def stream_out(
    connection: Connection, query: str, types: Sequence[str], **parameters: Any
) -> Iterator[tuple[Any, ...]]:
    """The rows of a query, which has `%(name)s` placeholders. A geometry read as `bytea` is EWKB."""
    statement = f"COPY ({query}) TO STDOUT (FORMAT BINARY)".encode()
    with driver(connection).cursor() as cursor, cursor.copy(statement, parameters) as copy:
        copy.set_types(types)
        yield from copy.rows()


def copy_out(
    connection: Connection, query: str, types: Sequence[str], **parameters: Any
) -> list[tuple[Any, ...]]:
    """The same, as columns."""
    return list(zip(*stream_out(connection, query, types, **parameters), strict=True)) or [() for _ in types]


def jsonb(text: str) -> bytes:
    return b"\x01" + text.encode()


def _wire_type(kind: TypeEngine[Any]) -> str:
    if isinstance(kind, ARRAY):
        return f"{_wire_type(kind.item_type)}[]"
    return next((name for known, name in WIRE_TYPES if isinstance(kind, known)), "bytea")
