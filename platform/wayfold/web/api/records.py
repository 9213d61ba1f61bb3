"""Routes for SQL, the audit log, and deleting."""

from functools import partial
from io import BytesIO
from typing import Any, Literal

from flask import Response, g, send_file
from pydantic import BaseModel, Field, RootModel

from wayfold.errors import WayfoldError
from wayfold.files.csv_writer import write_csv
from wayfold.records import Record
from wayfold.store import console
from wayfold.store.audit import AuditEntry
from wayfold.web.api.packing import download
from wayfold.web.api.routing import Body, Named, Routes, client

api = Routes("Records")
CONSOLE_SECONDS, CONSOLE_ROWS, DOWNLOAD_ROWS = 30, 1000, 1_000_000


class Query(Body):
    query: str


class Rows(Record):
    columns: list[str]
    rows: list[list[Any]]
    truncated: bool


class AuditFilter(BaseModel):
    subject: str | None = Field(None, description="A run or a dataset")
    before: int | None = Field(
        None, ge=1, lt=2**63, description="The id of the last entry of the page before"
    )
    limit: int = Field(100, ge=1, le=1000)


class AuditEntries(RootModel[list[AuditEntry]]):
    pass


class Format(BaseModel):
    format: Literal["csv", "geojson", "gpkg", "parquet", "mfjson"] = "csv"
    layer: str | None = Field(None, description="One of a run's layers, such as clusters")


class Names(Body):
    names: list[str] = Field(description="Runs or datasets")


def _ask(body: Query, most_rows: int) -> console.Answer:
    if g.caller.role != "admin":
        console.require_confined(client().servers.reader_url)
    return client().ask(body.query, CONSOLE_SECONDS, most_rows)


@api.on("POST", "/sql", role="viewer")
def sql(body: Query) -> Rows:
    """The first 1,000 rows of a read-only query that takes at most 30 seconds."""
    answer = _ask(body, CONSOLE_ROWS)
    rows = [list(row.values()) for row in answer.records()]
    return Rows(columns=answer.frame.columns, rows=rows, truncated=answer.truncated)


@api.on("POST", "/sql/csv", media="text/csv", role="viewer")
def sql_as_csv(body: Query) -> Response:
    """All rows of such a query as CSV, if there are at most a million."""
    answer, file = _ask(body, DOWNLOAD_ROWS), BytesIO()
    if answer.truncated:
        raise WayfoldError(f"The query gives over {DOWNLOAD_ROWS:,} rows. Narrow it, or use `wayfold sql`.")
    write_csv(answer.frame, file)
    file.seek(0)
    return send_file(file, "text/csv", as_attachment=True, download_name="query.csv")


@api.on("GET", "/export/<name>")
def export(path: Named, query: Format) -> Response:
    """A dataset, or a finished run's clusters, as a file."""
    return download(path.name, query.format, partial(client().export, path.name, layer=query.layer))


@api.on("GET", "/audit")
def audit(query: AuditFilter) -> AuditEntries:
    """The audit log, newest first."""
    return AuditEntries(client().audit(query.subject, query.before, query.limit))


@api.on("POST", "/delete")
def delete(body: Names) -> Names:
    """Hide runs or datasets."""
    return Names(names=client().delete(*body.names))


@api.on("POST", "/restore")
def restore(body: Names) -> Names:
    """Bring back deleted runs or datasets."""
    return Names(names=client().restore(*body.names))


@api.on("POST", "/purge", role="admin")
def purge(body: Names) -> Names:
    """Remove deleted runs or datasets for good."""
    return Names(names=client().purge(*body.names))
