"""Users' own SQL, run as the role that can only read `analytics`."""

import json
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Any, cast

import polars as pl
import psycopg
from psycopg import sql
from psycopg.pq import DiagnosticField, ExecStatus
from psycopg.types.string import TextLoader

from wayfold.errors import WayfoldError

BATCH_ROWS = 10_000
COLUMN_TYPES: dict[str, pl.DataType] = {
    **dict.fromkeys(("int2", "int4", "int8", "oid"), pl.Int64()),
    **dict.fromkeys(("float4", "float8", "numeric"), pl.Float64()),
    "bool": pl.Boolean(),
    "date": pl.Date(),
    "timestamp": pl.Datetime("us"),
    "timestamptz": pl.Datetime("us", "UTC"),
}
ONLY_READS = "Only queries that read the views in the schema analytics are allowed."


@dataclass(frozen=True)
class Answer:
    """A query's rows. JSON values and arrays are held as JSON text, in the `nested` columns."""

    frame: pl.DataFrame
    nested: frozenset[str]
    truncated: bool

    def records(self) -> list[dict[str, Any]]:
        """The rows as values that JSON can hold."""
        rows: list[dict[str, Any]] = json.loads(self.frame.write_json())
        return [row | {name: json.loads(row[name] or "null") for name in self.nested} for row in rows]


def ask(url: str, query: str, seconds: float, most_rows: int | None = None) -> Answer:
    """Run one statement. The time limit is enforced from outside, where the statement cannot lift it."""
    settings = "-c search_path=analytics,public -c timezone=UTC -c client_connection_check_interval=1s"
    with closing(psycopg.connect(url, options=settings, application_name="wayfold sql")) as connection:
        connection.read_only = True
        timer = threading.Timer(seconds, connection.cancel_safe)
        timer.start()
        try:
            return _answer(connection, query.encode(), most_rows)
        except psycopg.errors.QueryCanceled:
            raise WayfoldError(
                f"The query was stopped at its limit of {seconds:g} s. Narrow it, say to one run."
            ) from None
        except (psycopg.errors.InsufficientPrivilege, psycopg.errors.ReadOnlySqlTransaction) as error:
            raise WayfoldError(f"{error.diag.message_primary}. {ONLY_READS}") from None
        except psycopg.Error as error:
            raise WayfoldError(f"The query failed: {error}") from None
        finally:
            timer.cancel()


def _answer(connection: psycopg.Connection[Any], query: bytes, most_rows: int | None) -> Answer:
    types = connection.adapters.types
    kinds: dict[str, str] = {}
    for name, oid in _describe(connection, query):
        known = types.get(oid)
        kind = "text" if known is None else "array" if oid == known.array_oid else known.name
        while name in kinds:
            name += "_"
        kinds[name] = kind
        if kind not in (*COLUMN_TYPES, "array"):
            connection.adapters.register_loader(oid, TextLoader)
    with closing(cast("Generator[Any]", connection.cursor().stream(query, size=1000))) as stream:
        rows = islice(stream, None if most_rows is None else most_rows + 1)
        frame = pl.concat(_frames(rows, kinds))
    frame = pl.DataFrame(
        [
            _whole(frame.get_column(name)) if kind == "numeric" else frame.get_column(name)
            for name, kind in kinds.items()
        ]
    )
    nested = frozenset(name for name, kind in kinds.items() if kind in ("array", "json", "jsonb"))
    return Answer(frame[:most_rows], nested, most_rows is not None and len(frame) > most_rows)


def _whole(column: pl.Series) -> pl.Series:
    """Sums and counts often come as `numeric`; they should not gain a decimal point."""
    values = column.alias("values")  # Polars would read some names as patterns.
    return (
        values.cast(pl.Int64).alias(column.name)
        if ((values % 1 == 0) & (values.abs() < 2**53)).all()
        else column
    )


def _describe(connection: psycopg.Connection[Any], query: bytes) -> list[tuple[str, int]]:
    """The names and type ids of the columns, which a stream with no rows would not give."""
    prepared = connection.pgconn.prepare(b"", query)
    if prepared.status != ExecStatus.COMMAND_OK:
        state = (prepared.error_field(DiagnosticField.SQLSTATE) or b"").decode()
        if state == "55000":  # A write to a view.
            raise WayfoldError(ONLY_READS)
        advice = {"42501": ONLY_READS, "42P01": "The views are: " + _view_names(connection)}.get(state, "")
        raise WayfoldError(f"The query failed: {prepared.get_error_message()}\n{advice}".strip())
    columns = connection.pgconn.describe_prepared(b"")
    if not columns.nfields:
        raise WayfoldError(ONLY_READS)
    return [((columns.fname(i) or b"").decode(), columns.ftype(i)) for i in range(columns.nfields)]


def _view_names(connection: psycopg.Connection[Any]) -> str:
    names = connection.execute("SELECT viewname FROM pg_views WHERE schemaname = 'analytics' ORDER BY 1")
    return ", ".join(name for (name,) in names)


def _frames(rows: Iterator[Sequence[Any]], kinds: dict[str, str]) -> Iterator[pl.DataFrame]:
    schema = {name: COLUMN_TYPES.get(kind, pl.String()) for name, kind in kinds.items()}
    converters = {"array": lambda value: json.dumps(value, default=str, ensure_ascii=False), "numeric": float}
    yield pl.DataFrame(schema=schema)
    while batch := list(islice(rows, BATCH_ROWS)):
        columns: dict[str, Sequence[Any]] = dict(zip(kinds, zip(*batch, strict=True), strict=True))
        for name, kind in kinds.items():
            if convert := converters.get(kind):
                columns[name] = [None if value is None else convert(value) for value in columns[name]]
        yield pl.DataFrame(columns, schema=schema)


def rows_of_run(url: str, view: str, columns: str, run: str, order: str) -> pl.DataFrame:
    query = f"SELECT {columns} FROM analytics.{view} WHERE run = {sql.quote(run)} ORDER BY {order}"
    return ask(url, query, threading.TIMEOUT_MAX).frame
