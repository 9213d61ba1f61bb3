"""Flow maps."""

from sqlalchemy import BigInteger, Column, Double, Integer

from wayfold.store.tables import geometries, required, results

flow_cells = results(
    "flow_cells",
    {"cell": Integer},
    required("x", Double),
    required("y", Double),
    *geometries("MultiPolygon"),
)

flow_visits = results(
    "flow_visits",
    {"number": Integer},
    Column("cluster", Integer),
    required("cell", Integer),
    *(required(name, BigInteger) for name in ("visits", "trajectories", "starts", "ends")),
)

flow_moves = results(
    "flow_moves",
    {"number": Integer},
    Column("cluster", Integer),
    Column("bin", Integer),
    required("origin", Integer),
    required("destination", Integer),
    required("moves", BigInteger),
    required("trajectories", BigInteger),
    Column("seconds", Double),
    *geometries(),
)
