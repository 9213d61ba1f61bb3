"""Features of trajectories, and their projections.

A cut measures and projects nothing anew: `source_id` names the run that holds its rows.
"""

from sqlalchemy import Boolean, Column, Double, Integer
from sqlalchemy.dialects.postgresql import JSONB

from wayfold.store.tables import required, results

FEATURES = [
    *("points", "duration", "length", "displacement", "direction", "straightness", "sinuosity", "tortuosity"),
    *("benhamou", "mean_speed", "median_speed", "max_speed", "stops", "stop_duration", "longest_stop"),
]

feature_models = results(
    "feature_models",
    {},
    required("source_id", Integer),
    Column("model", JSONB(none_as_null=True)),
)

features = results(
    "features",
    {"leaf": Integer},
    *(Column(name, Double) for name in FEATURES),
)

projections = results(
    "projections",
    {},
    required("source_id", Integer),
    required("infinity", Double),
)

projection_points = results(
    "projection_points",
    {"leaf": Integer},
    required("x", Double),
    required("y", Double),
    required("landmark", Boolean),
)

projection_cells = results(
    "projection_cells",
    {"cluster": Integer},
    required("x", Double),
    required("y", Double),
    required("colour", Integer),
)
