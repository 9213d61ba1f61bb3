"""Groups that travel together, and monitors of streams."""

from typing import Any

from sqlalchemy import (
    ARRAY,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Identity,
    Integer,
    LargeBinary,
    Table,
    Text,
)
from sqlalchemy.dialects.postgresql import JSONB

from wayfold.store.tables import geometries, metadata, now, required, results


def _group_columns() -> list[Column[Any]]:
    return [
        required("members", ARRAY(Text)),
        required("start_t", Double),
        required("end_t", Double),
        required("snapshots", BigInteger),
        required("seconds", Double),
        required("open", Boolean),
    ]


def _monitor_key() -> Column[int]:
    return Column("monitor_id", Integer, ForeignKey("monitors.id", ondelete="CASCADE"), primary_key=True)


companion_groups = results(
    "companion_groups",
    {"number": Integer},
    *_group_columns(),
    required("length", Double),
    *geometries(),
)

monitors = Table(
    "monitors",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    required("name", Text, unique=True),
    required("parameters", JSONB),
    required("actor", Text),
    now("started_at"),
    Column("fed_at", DateTime(timezone=True)),
    Column("stopped_at", DateTime(timezone=True)),
    Column("geographic", Boolean),
    Column("times", Text),
    Column("newest_t", Double),
    Column("sealed_t", Double),
    *(
        required(name, BigInteger, server_default="0")
        for name in ("batches", "repeated_batches", "fixes", "late", "duplicates", "ended")
    ),
    *(required(name, Integer, server_default="0") for name in ("objects", "together")),
)

monitor_states = Table(
    "monitor_states", metadata, _monitor_key(), required("arrays", LargeBinary), required("together", Text)
)

monitor_batches = Table(
    "monitor_batches", metadata, _monitor_key(), Column("digest", LargeBinary, primary_key=True)
)

ended_groups = Table(
    "ended_groups",
    metadata,
    Column("monitor_id", Integer, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    *_group_columns(),
    required("x", Double),
    required("y", Double),
)
