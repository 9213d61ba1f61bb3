"""The tables as SQLAlchemy sees them. A test holds them equal to what the migrations build."""

from typing import Any

from sqlalchemy import Column, DateTime, Double, ForeignKey, Identity, Integer, MetaData, Table, Text, func
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.types import TypeEngine

from wayfold.discovery import modules

metadata = MetaData()


def all_tables() -> list[Table]:
    """Every table, each after those that it refers to."""
    modules(__name__)
    return metadata.sorted_tables


def required(name: str, kind: TypeEngine[Any] | type[TypeEngine[Any]], **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def reference(name: str, target: str, **options: Any) -> Column[int]:
    return Column(name, Integer, ForeignKey(target), **options)


def now(name: str) -> Column[Any]:
    return required(name, DateTime(timezone=True), server_default=func.now())


def queue_columns() -> list[Column[Any]]:
    """The columns of a table whose rows are work for a worker."""
    return [
        Column("id", Integer, Identity(), primary_key=True),
        required("name", Text, unique=True),
        required("actor", Text),
        required("state", Text, server_default="queued"),
        required("attempt", Integer, server_default="0"),
        Column("stage", Text),
        Column("progress", Double),
        Column("live", JSONB(none_as_null=True)),
        Column("error", Text),
        Column("code_version", Text),
        now("created_at"),
        now("sent_at"),
        Column("started_at", DateTime(timezone=True)),
        Column("finished_at", DateTime(timezone=True)),
    ]
