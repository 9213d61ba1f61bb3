"""The tables as SQLAlchemy sees them. A test holds them equal to what the migrations build."""

from typing import Any

from sqlalchemy import Column, DateTime, Double, ForeignKey, Identity, Integer, MetaData, Table, Text, func
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.types import TypeEngine, UserDefinedType

from wayfold.discovery import modules

metadata = MetaData()


class Geometry(UserDefinedType[bytes]):
    """A PostGIS column. Its values travel as EWKB, through COPY."""

    cache_ok = True

    def __init__(self, kind: str = "Geometry", srid: str = "0") -> None:
        self.kind, self.srid = kind, srid

    def get_col_spec(self, **_: Any) -> str:
        return f"geometry({self.kind}, {self.srid})"


def all_tables() -> list[Table]:
    """Every table, each after those that it refers to."""
    modules(__name__)
    return metadata.sorted_tables


def tables_with(column: str) -> list[Table]:
    """The tables that have a column, each before those that it refers to."""
    return [table for table in reversed(all_tables()) if column in table.c]


def required(name: str, kind: TypeEngine[Any] | type[TypeEngine[Any]], **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def reference(name: str, target: str, **options: Any) -> Column[int]:
    return Column(name, Integer, ForeignKey(target), **options)


def now(name: str) -> Column[Any]:
    return required(name, DateTime(timezone=True), server_default=func.now())


def geometries(kind: str = "GeometryM") -> list[Column[bytes]]:
    """The two columns of which a row fills one: for longitudes and latitudes, or for planar data."""
    return [Column("geom", Geometry(kind, "4326")), Column("geom_planar", Geometry(kind))]


def results(name: str, key: dict[str, Any], *columns: Column[Any]) -> Table:
    """A table of runs' results. Its primary key is `run_id`, then the columns in `key`."""
    keys = (
        Column(part, kind, primary_key=True, autoincrement=False)
        for part, kind in ({"run_id": Integer} | key).items()
    )
    return Table(name, metadata, *keys, *columns)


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
