"""Datasets, their versions and their trajectories."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    Identity,
    Index,
    Integer,
    Table,
    Text,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from wayfold.store.tables import Geometry, geometries, metadata, now, reference, required

datasets = Table(
    "datasets",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    required("name", Text, unique=True),
    required("geographic", Boolean),
    required("times", Text),
    required("version", Integer),
    reference("parent_id", "datasets.id"),
    Column("recipe", JSONB(none_as_null=True)),
    Column("deleted_at", DateTime(timezone=True)),
)

dataset_versions = Table(
    "dataset_versions",
    metadata,
    reference("dataset_id", "datasets.id", primary_key=True),
    Column("version", Integer, primary_key=True),
    required("trajectories", BigInteger),
    required("points", BigInteger),
    required("labelled", BigInteger),
    required("extent", ARRAY(Double)),
    required("content_hash", Text),
    required("source", JSONB),
    required("actor", Text),
    now("created_at"),
)

# The bulk tables have no foreign keys: checking one for each row would slow COPY several times over.
trajectories = Table(
    "trajectories",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    required("dataset_id", Integer),
    required("name", Text(collation="C")),
    required("version", Integer),
    Column("superseded_in", Integer),
    required("object", Text),
    Column("label", Text),
    Column("source", Text),
    Column("start_t", Double),
    Column("end_t", Double),
    required("points", Integer),
    required("length", Double),
    required("attributes", JSONB),
    *geometries(),
    # Only for a trajectory that crosses the antimeridian: its own fixes, while `geom` has the pieces.
    Column("geom_unsplit", Geometry("LineStringM", "4326")),
    Index("trajectories_by_name", "dataset_id", "name", "version", unique=True),
    *(
        Index(
            f"trajectories_{name}",
            name,
            postgresql_using="gist",
            postgresql_where=text(f"{name} IS NOT NULL"),
        )
        for name in ("geom", "geom_planar")
    ),
)

rejected_rows = Table(
    "rejected_rows",
    metadata,
    required("dataset_id", Integer, index=True),
    required("version", Integer),
    required("file", Text),
    required("line", BigInteger),
    required("reason", Text),
    Column("value", Text),
)

places = Table(
    "places",
    metadata,
    Column("dataset_id", Integer, primary_key=True),
    Column("place", Integer, primary_key=True),
    required("x", Double),
    required("y", Double),
)

stops = Table(
    "stops",
    metadata,
    Column("dataset_id", Integer, primary_key=True),
    Column("stop", Integer, primary_key=True),
    required("source", Text),
    required("object", Text),
    required("place", Integer),
    required("start_t", Double),
    required("end_t", Double),
    required("points", Integer),
    required("x", Double),
    required("y", Double),
)

trip_ends = Table(
    "trip_ends",
    metadata,
    Column("dataset_id", Integer, primary_key=True),
    Column("name", Text(collation="C"), primary_key=True),
    Column("origin", Integer),
    Column("destination", Integer),
)
