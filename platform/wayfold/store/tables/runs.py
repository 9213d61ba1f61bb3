"""Runs and their results."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKeyConstraint,
    Identity,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    text,
)
from sqlalchemy.dialects.postgresql import JSONB

from wayfold.store.tables import metadata, queue_columns, reference, required, results
from wayfold.store.tables.datasets import dataset_versions


def _of_a_dataset_version() -> tuple[Column[int], Column[int], ForeignKeyConstraint]:
    key = ForeignKeyConstraint(["dataset_id", "dataset_version"], list(dataset_versions.primary_key))
    return required("dataset_id", Integer), required("dataset_version", Integer), key


density_sets = Table(
    "density_sets",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    *_of_a_dataset_version(),
    required("parameters", JSONB),
    required("grid", JSONB),
    # For a summary: the nats lost inside its leaves, and each trajectory's leaf (int32) and isolation (a byte).
    required("lost", Double, server_default="0"),
    Column("leaves", LargeBinary),
    Column("isolated", LargeBinary),
    UniqueConstraint("dataset_id", "dataset_version", "parameters"),
)

# Packed little-endian arrays (int32, float32) go to and from NumPy with no parsing.
densities = Table(
    "densities",
    metadata,
    Column("set_id", Integer, primary_key=True),
    Column("leaf", Integer, primary_key=True),
    required("bins", LargeBinary),
    required("probabilities", LargeBinary),
)

run_counters = Table(
    "run_counters", metadata, Column("prefix", Text, primary_key=True), required("last", Integer)
)

runs = Table(
    "runs",
    metadata,
    *queue_columns(),
    required("method", Text),
    required("kind", Text),
    *_of_a_dataset_version(),
    reference("parent_id", "runs.id", index=True),
    required("parameters", JSONB),
    required("seed", Integer),
    required("suggested_cuts", JSONB, server_default="[]"),
    reference("density_set_id", "density_sets.id"),
    Column("deleted_at", DateTime(timezone=True)),
    Column("within", JSONB(none_as_null=True)),
    Column("estimate", Text),
    Index("runs_by_dataset", "dataset_id"),
    Index("runs_unfinished", "state", postgresql_where=text("state IN ('queued', 'running')")),
)

# A run's history is a few ranges of steps, each stored under the run that computed it.
history_spans = Table(
    "history_spans",
    metadata,
    reference("run_id", "runs.id", primary_key=True),
    Column("first_step", Integer, primary_key=True),
    required("last_step", Integer),
    reference("source_id", "runs.id", nullable=False, index=True),
)

merges = results(
    "merges",
    {"step": Integer},
    required("left_node", Integer),
    required("right_node", Integer),
    required("loss", Double),
    required("retained", Double),
    required("size", Integer),
    required("manual", Boolean),
)

# A step's least-loss pairs, as packed little-endian arrays (int32, int32, float64).
merge_candidates = results(
    "merge_candidates",
    {"step": Integer},
    required("left_nodes", LargeBinary),
    required("right_nodes", LargeBinary),
    required("losses", LargeBinary),
)

assignments = results(
    "assignments",
    {"trajectory_id": BigInteger},
    required("leaf", Integer),
    required("cluster", Integer),
    required("tree_cluster", Integer),
    Column("outlier_score", Double),
    Column("position", Integer),  # The trajectory's place in order of ids, where that is not its leaf.
)

# Packed little-endian arrays (int32, float64).
prototypes = results(
    "prototypes",
    {"cluster": Integer},
    required("size", Integer),
    required("usual_loss", Double),
    required("bins", LargeBinary),
    required("sums", LargeBinary),
)

metrics = Table(
    "metrics",
    metadata,
    reference("run_id", "runs.id", primary_key=True),
    Column("name", Text, primary_key=True),
    required("value", Double),
)
