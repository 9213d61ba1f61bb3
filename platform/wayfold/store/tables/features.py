"""Features of trajectories, and their projections.

A cut measures and projects nothing anew: `source_id` names the run that holds its rows.
"""

from sqlalchemy import Boolean, Column, Double, Integer, Table
from sqlalchemy.dialects.postgresql import JSONB

from wayfold.store.tables import metadata, required

FEATURES = [
    *("points", "duration", "length", "displacement", "direction", "straightness", "sinuosity", "tortuosity"),
    *("benhamou", "mean_speed", "median_speed", "max_speed", "stops", "stop_duration", "longest_stop"),
]

feature_models = Table(
    "feature_models",
    metadata,
    Column("run_id", Integer, primary_key=True, autoincrement=False),
    required("source_id", Integer),
    Column("model", JSONB(none_as_null=True)),
)

features = Table(
    "features",
    metadata,
    Column("run_id", Integer, primary_key=True),
    Column("leaf", Integer, primary_key=True),
    *(Column(name, Double) for name in FEATURES),
)

projections = Table(
    "projections",
    metadata,
    Column("run_id", Integer, primary_key=True, autoincrement=False),
    required("source_id", Integer),
    required("infinity", Double),
)

projection_points = Table(
    "projection_points",
    metadata,
    Column("run_id", Integer, primary_key=True),
    Column("leaf", Integer, primary_key=True),
    required("x", Double),
    required("y", Double),
    required("landmark", Boolean),
)

projection_cells = Table(
    "projection_cells",
    metadata,
    Column("run_id", Integer, primary_key=True),
    Column("cluster", Integer, primary_key=True),
    required("x", Double),
    required("y", Double),
    required("colour", Integer),
)
