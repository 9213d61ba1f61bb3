"""Uploads, and the jobs that load and prepare data on a worker."""

from sqlalchemy import Column, ForeignKey, Identity, Index, Integer, LargeBinary, Table, text
from sqlalchemy.dialects.postgresql import JSONB

from wayfold.store.tables import metadata, now, queue_columns, required

uploads = Table(
    "uploads",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    required("files", JSONB),
    now("created_at"),
)

# An upload's files, one after another, cut into pieces of equal size.
upload_pieces = Table(
    "upload_pieces",
    metadata,
    Column("upload_id", Integer, ForeignKey("uploads.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    required("data", LargeBinary),
)

jobs = Table(
    "jobs",
    metadata,
    *queue_columns(),
    required("request", JSONB),
    Column("result", JSONB(none_as_null=True)),
    Index("jobs_unfinished", "state", postgresql_where=text("state IN ('queued', 'running')")),
)
