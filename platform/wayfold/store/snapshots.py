"""Copying every table out of a database and into another, by what the catalogue says and so at any schema."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from psycopg import sql
from psycopg.errors import LockNotAvailable
from sqlalchemy import Connection, Engine, text
from sqlalchemy.exc import OperationalError

from wayfold.records import Record
from wayfold.store import schema
from wayfold.store.database import SCHEMA, driver

# Unlogged tables hold only the scratch of running work.
TABLES = f"""
    SELECT c.relname AS name, pg_table_size(c.oid) AS size,
           array_agg(a.attname::text ORDER BY a.attnum) AS columns,
           json_strip_nulls(json_object_agg(a.attname, s.last_value)) AS counters
    FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
    LEFT JOIN pg_sequences s ON s.schemaname || '.' || s.sequencename
        = CASE WHEN a.attidentity <> '' THEN pg_get_serial_sequence(c.oid::regclass::text, a.attname) END
    WHERE c.relnamespace = '{SCHEMA}'::regnamespace AND c.relkind = 'r' AND c.relpersistence = 'p'
    AND c.relname <> 'alembic_version' AND a.attnum > 0 AND NOT a.attisdropped AND a.attgenerated = ''
    GROUP BY c.oid ORDER BY c.relname
"""
FOREIGN_KEYS = f"""
    SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid) FROM pg_constraint
    WHERE connamespace = '{SCHEMA}'::regnamespace AND contype = 'f'
"""
RELATIONS = f"""
    SELECT string_agg(oid::regclass::text, ', ') FROM pg_class
    WHERE relnamespace::regnamespace::text IN ('{SCHEMA}', 'analytics') AND relkind IN ('r', 'v')
    AND pg_has_role(relowner, 'USAGE')
"""
PIECE_BYTES = 2**20


class StoredTable(Record):
    name: str
    columns: list[str]
    counters: dict[str, int]  # The last id that each identity column gave, which is never given again.
    size: int


@contextmanager
def frozen(engine: Engine) -> Iterator[Connection]:
    """A connection that sees one moment throughout, while others go on writing."""
    with engine.connect().execution_options(isolation_level="REPEATABLE READ") as connection:
        yield connection


def tables(connection: Connection) -> list[StoredTable]:
    return [StoredTable.model_validate(row) for row in connection.execute(text(TABLES))]


def contents(connection: Connection) -> dict[str, int]:
    """How many datasets and runs there are, the deleted ones too."""
    counts = "SELECT (SELECT count(*) FROM datasets) AS datasets, (SELECT count(*) FROM runs) AS runs"
    return connection.execute(text(counts)).one()._asdict()


def read(connection: Connection, table: StoredTable) -> Iterator[bytearray]:
    """A table in pieces of COPY's binary format."""
    piece = bytearray()
    with driver(connection).cursor() as cursor, cursor.copy(_copy(table, "TO STDOUT")) as copy:
        for row in copy:
            piece += row
            if len(piece) >= PIECE_BYTES:
                yield piece
                piece = bytearray()
    yield piece


def is_unused(connection: Connection) -> bool:
    """Whether nothing was ever stored. That then holds until the transaction ends."""
    if not schema.stored_revision(connection):
        return True
    changed = text("SELECT EXISTS (SELECT FROM audit_log WHERE action NOT IN ('upgrade', 'backup'))")
    if connection.scalar(changed):  # Asked first without the lock, which would hold up a database in use.
        return False
    _lock_all(connection)
    return not connection.scalar(changed)


def _lock_all(connection: Connection) -> None:
    """Take every table at once. To wait for one while holding another would deadlock with a running worker."""
    statement = f"LOCK TABLE {connection.scalar(text(RELATIONS))} NOWAIT"
    while True:
        try:
            with connection.begin_nested():
                connection.exec_driver_sql(statement)
            return
        except OperationalError as error:
            if not isinstance(error.orig, LockNotAvailable):
                raise
            time.sleep(0.05)


@contextmanager
def rebuilt(connection: Connection, revision: str, actor: str) -> Iterator[Sequence[StoredTable]]:
    """Replace the schema with an empty one at a revision, whose tables take rows in any order meanwhile."""
    run = connection.exec_driver_sql
    run(f"DROP SCHEMA IF EXISTS analytics, {SCHEMA} CASCADE")
    schema.advance(connection, revision, actor)
    empty, keys = tables(connection), run(FOREIGN_KEYS).all()
    names = [sql.Identifier(table.name).as_string() for table in empty]
    for owner, key, _ in keys:
        run(f"ALTER TABLE {owner} DROP CONSTRAINT {key}")
    for name in names:
        run(f"ALTER TABLE {name} DISABLE TRIGGER USER; TRUNCATE {name}")
    yield empty
    for owner, key, definition in keys:
        run(f"ALTER TABLE {owner} ADD CONSTRAINT {key} {definition}")
    for name in names:
        run(f"ALTER TABLE {name} ENABLE TRIGGER USER; ANALYZE {name}")


def write(connection: Connection, table: StoredTable, file: IO[bytes]) -> Iterator[int]:
    """Fill a table from what `read` gave, and yield the size of each piece as it goes."""
    with driver(connection).cursor() as cursor:
        with cursor.copy(_copy(table, "FROM STDIN")) as copy:
            while piece := file.read(PIECE_BYTES):
                copy.write(piece)
                yield len(piece)
        for column, last in table.counters.items():
            name = sql.Identifier(table.name).as_string()
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [name, column, last])


def _copy(table: StoredTable, way: str) -> sql.Composed:
    columns = sql.SQL(", ").join(map(sql.Identifier, table.columns))
    return sql.SQL("COPY {} ({}) {} (FORMAT BINARY)").format(
        sql.Identifier(SCHEMA, table.name), columns, sql.SQL(way)
    )
