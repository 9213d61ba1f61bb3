"""What TRACLUS and TraClass find."""

from typing import Any

from geoalchemy2 import Geometry
from sqlalchemy import ARRAY, BigInteger, Boolean, Column, Double, Integer, LargeBinary, Table, Text
from sqlalchemy.dialects.postgresql import JSONB

from wayfold.store.tables import metadata, required


def _of_run(name: str, key: dict[str, Any], *columns: Column[Any]) -> Table:
    keys = (
        Column(part, kind, primary_key=True, autoincrement=False)
        for part, kind in ({"run_id": Integer} | key).items()
    )
    return Table(name, metadata, *keys, *columns)


def _geometries(kind: str = "GEOMETRYM", dimension: int = 3) -> list[Column[Any]]:
    return [
        Column(name, Geometry(kind, srid, dimension=dimension, spatial_index=False))
        for name, srid in (("geom", 4326), ("geom_planar", -1))
    ]


segments = _of_run(
    "segments",
    {"segment": Integer},
    required("trajectory_id", BigInteger),
    required("seq", Integer),
    required("cluster", Integer),
    required("length", Double),
    *_geometries(),
)

representatives = _of_run(
    "representatives",
    {"cluster": Integer},
    Column("label", Text),
    required("trajectories", Integer),
    required("segments", Integer),
    required("length", Double),
    required("reach", Double),
    *_geometries(),
)

entropy_curves = _of_run(
    "entropy_curves", {"eps": Double}, required("entropy", Double), required("neighbours", Double)
)

classifiers = _of_run("classifiers", {}, required("settings", JSONB))

classifier_arrays = _of_run(
    "classifier_arrays",
    {"name": Text},
    required("dtype", Text),
    required("shape", ARRAY(Integer)),
    required("data", LargeBinary),
)

class_features = _of_run(
    "class_features",
    {"feature": Integer},
    required("kind", Text),
    required("name", Text),
    Column("label", Text),
    required("importance", Double),
    Column("trajectories", Integer),
    Column("purity", Double),
    Column("gain", Double),
    required("routes", ARRAY(Integer)),
    *_geometries("GEOMETRY", 2),
)

predictions = _of_run(
    "predictions",
    {"trajectory_id": BigInteger},
    required("label", Text),
    required("margin", Double),
    required("matched", Boolean),
    required("held_out", Boolean),
)

prediction_reasons = _of_run(
    "prediction_reasons",
    {"trajectory_id": BigInteger, "rank": Integer},
    required("feature", Integer),
    required("contribution", Double),
    Column("amount", Double),
)

held_out_answers = _of_run(
    "held_out_answers",
    {"trajectory_id": BigInteger, "repeat": Integer},
    required("fold", Integer),
    required("label", Text),
)

confusion = _of_run("confusion", {"actual": Text, "predicted": Text}, required("count", Integer))
