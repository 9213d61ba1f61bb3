"""The workers, the parts of work that is spread over them, and whose turn it is."""

from sqlalchemy import (
    Boolean,
    Column,
    ForeignKey,
    Identity,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
)

from wayfold.store.tables import metadata, now, required
from wayfold.store.tables.jobs import jobs
from wayfold.store.tables.runs import runs

for queue in (runs, jobs):
    Index(f"{queue.name}_by_actor", queue.c.actor, queue.c.started_at)

workers = Table(
    "workers",
    metadata,
    Column("id", Integer, Identity(cycle=True), primary_key=True),
    required("host", Text),
    required("pid", Integer),
    required("lane", Text),
    required("threads", Integer),
    required("code_version", Text),
    now("ready_at"),
    Column("doing", Text),
    Column("megabytes", Integer),
)

spreads = Table(
    "spreads",
    metadata,
    Column("id", Integer, Identity(cycle=True), primary_key=True),
    required("name", Text),
    required("function", Text),
    required("code_version", Text),
)

# An argument is JSON kept as text, because jsonb would reorder its keys and refuse NaN.
parts = Table(
    "parts",
    metadata,
    Column("id", Integer, Identity(cycle=True), primary_key=True),
    Column("spread_id", Integer, ForeignKey("spreads.id", ondelete="CASCADE"), nullable=False),
    required("number", Integer),
    Column("argument", Text),
    required("attempt", Integer, server_default="0"),
    required("done", Boolean, server_default="false"),
    Column("error", Text),
    UniqueConstraint("spread_id", "number"),
)

# A part's arrays, in pieces because one value holds at most 1 GB.
part_pieces = Table(
    "part_pieces",
    metadata,
    Column("part_id", Integer, ForeignKey("parts.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    required("data", LargeBinary),
)
