"""What TRACLUS and TraClass find."""

from sqlalchemy import ARRAY, BigInteger, Boolean, Column, Double, Integer, LargeBinary, Text
from sqlalchemy.dialects.postgresql import JSONB

from wayfold.store.tables import geometries, required, results

segments = results(
    "segments",
    {"segment": Integer},
    required("trajectory_id", BigInteger),
    required("seq", Integer),
    required("cluster", Integer),
    required("length", Double),
    *geometries(),
)

representatives = results(
    "representatives",
    {"cluster": Integer},
    Column("label", Text),
    required("trajectories", Integer),
    required("segments", Integer),
    required("length", Double),
    required("reach", Double),
    *geometries(),
)

entropy_curves = results(
    "entropy_curves", {"eps": Double}, required("entropy", Double), required("neighbours", Double)
)

classifiers = results("classifiers", {}, required("settings", JSONB))

classifier_arrays = results(
    "classifier_arrays",
    {"name": Text},
    required("dtype", Text),
    required("shape", ARRAY(Integer)),
    required("data", LargeBinary),
)

class_features = results(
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
    *geometries("Geometry"),
)

predictions = results(
    "predictions",
    {"trajectory_id": BigInteger},
    required("label", Text),
    required("margin", Double),
    required("matched", Boolean),
    required("held_out", Boolean),
)

prediction_reasons = results(
    "prediction_reasons",
    {"trajectory_id": BigInteger, "rank": Integer},
    required("feature", Integer),
    required("contribution", Double),
    Column("amount", Double),
)

held_out_answers = results(
    "held_out_answers",
    {"trajectory_id": BigInteger, "repeat": Integer},
    required("fold", Integer),
    required("label", Text),
)

confusion = results("confusion", {"actual": Text, "predicted": Text}, required("count", Integer))
