"""Users' own SQL, run as the role that can only read `analytics`."""

import json
import os
import socket
import threading
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, cast

import polars as pl
import psycopg
from psycopg import sql
from psycopg.pq import DiagnosticField, ExecStatus
from psycopg.types.string import TextLoader

from wayfold.errors import WayfoldError

type Values = Sequence[Any] | Mapping[str, Any] | None
BATCH_ROWS = 10_000
MOST_CHARACTERS = 500_000_000
CANCELS = 10
COLUMN_TYPES: dict[str, pl.DataType] = {
    **dict.fromkeys(("int2", "int4", "int8", "oid"), pl.Int64()),
    **dict.fromkeys(("float4", "float8", "numeric"), pl.Float64()),
    "bool": pl.Boolean(),
    "date": pl.Date(),
    "timestamp": pl.Datetime("us"),
    "timestamptz": pl.Datetime("us", "UTC"),
}
ONLY_READS = "Only queries that read the views in the schema analytics are allowed."
OTHER_RIGHTS = """
    SELECT FROM pg_roles WHERE pg_has_role(oid, 'MEMBER') AND (
        rolsuper OR rolcreaterole OR rolname ~ '^pg_(read|write|execute)_server_'
        OR has_schema_privilege(oid, 'wayfold', 'USAGE')
    )
"""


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


def ask(
    url: str, query: str, seconds: float, most_rows: int | None = None, parameters: Values = None
) -> Answer:
    """Run one statement. The time limit is enforced from outside, where the statement cannot lift it."""
    if not (isinstance(seconds, int | float) and 0 < seconds <= threading.TIMEOUT_MAX):
        raise WayfoldError(f"The time limit cannot be {seconds!r}. Give a number of seconds above 0.")
    if "\0" in query:
        raise WayfoldError("The query holds a NUL character. Remove it.")
    with closing(_connect(url)) as connection, _limited(connection, seconds) as expired:
        connection.read_only = True
        try:
            statement = query.encode(errors="replace")
            if parameters is not None:
                statement = _bound(connection, statement, parameters)
            return _answer(connection, statement, most_rows)
        except (psycopg.errors.InsufficientPrivilege, psycopg.errors.ReadOnlySqlTransaction) as error:
            raise WayfoldError(f"{error.diag.message_primary}. {ONLY_READS}") from None
        except (psycopg.Error, WayfoldError) as error:
            if expired.is_set():
                raise WayfoldError(
                    f"The query was stopped at its limit of {seconds:g} s. Narrow it, say to one run."
                ) from None
            if isinstance(error, WayfoldError):
                raise
            raise WayfoldError(f"The query failed: {error}") from None


def _bound(connection: psycopg.Connection[Any], statement: bytes, parameters: Values) -> bytes:
    try:
        return psycopg.ClientCursor(connection).mogrify(statement, parameters).encode()
    except TypeError as error:
        raise WayfoldError(f"The values do not fit the query: {error}.") from None


def require_confined(url: str) -> None:
    """Refuse a reader's login that could do more than read the views, as one on a user's own server may."""
    with closing(_connect(url)) as connection:
        if connection.execute(OTHER_RIGHTS).rowcount:
            raise WayfoldError(
                "The login in WAYFOLD_READER_URL can do more than read the schema analytics, so only an admin "
                "may query through it. Give it a role of its own, with no other rights, and run `wayfold upgrade`."
            )


def _connect(url: str) -> psycopg.Connection[Any]:
    settings = "-c search_path=analytics,public -c timezone=UTC -c client_connection_check_interval=1s"
    return psycopg.connect(url, options=settings, application_name="wayfold sql", connect_timeout=10)


@contextmanager
def _limited(connection: psycopg.Connection[Any], seconds: float) -> Iterator[threading.Event]:
    """Cancel until the work ends, since a request between two statements is lost. At last, hang up."""
    ended, expired = threading.Event(), threading.Event()

    def watch() -> None:
        if ended.wait(seconds):
            return
        expired.set()
        for _ in range(CANCELS):
            with suppress(psycopg.Error):
                connection.cancel_safe(timeout=1)
            if ended.wait(0.1):
                return
        with suppress(OSError, psycopg.Error), socket.socket(fileno=os.dup(connection.fileno())) as line:
            line.shutdown(socket.SHUT_RDWR)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield expired
    finally:
        ended.set()
        watcher.join()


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
    fetching = connection.cursor().stream(query, size=1000 if most_rows is None else 1)
    with closing(cast("Generator[Any]", fetching)) as stream:
        rows = stream if most_rows is None else _within_memory(islice(stream, most_rows + 1))
        frame = pl.concat(_frames(rows, kinds))
    frame = pl.DataFrame(
        [
            _whole(frame.get_column(name)) if kind == "numeric" else frame.get_column(name)
            for name, kind in kinds.items()
        ]
    )
    nested = frozenset(name for name, kind in kinds.items() if kind in ("array", "json", "jsonb"))
    return Answer(frame[:most_rows], nested, most_rows is not None and len(frame) > most_rows)


def _within_memory(rows: Iterator[Sequence[Any]]) -> Iterator[Sequence[Any]]:
    """A limit on the rows is no limit on their size, and the web app holds them for everyone."""
    size = 0
    for row in rows:
        size += sum(len(str(value)) for value in row if isinstance(value, str | list))
        if size > MOST_CHARACTERS:
            raise WayfoldError(
                f"The answer holds over {MOST_CHARACTERS // 10**6} MB of text. Select fewer rows or columns, "
                "or send the output of `wayfold sql` to a file."
            )
        yield row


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


def rows_of(url: str, view: str, columns: str, name: str, order: str, owner: str = "run") -> pl.DataFrame:
    """The rows of a view whose column `owner` holds the name."""
    query = f"SELECT {columns} FROM analytics.{view} WHERE {owner} = {sql.quote(name)} ORDER BY {order}"
    return ask(url, query, threading.TIMEOUT_MAX).frame
