"""Flow maps."""

from geoalchemy2 import Geometry
from sqlalchemy import BigInteger, Column, Double, Integer, Table

from wayfold.store.tables import metadata, required

flow_cells = Table(
    "flow_cells",
    metadata,
    Column("run_id", Integer, primary_key=True),
    Column("cell", Integer, primary_key=True),
    required("x", Double),
    required("y", Double),
    Column("geom", Geometry("MULTIPOLYGON", 4326, spatial_index=False)),
    Column("geom_planar", Geometry("MULTIPOLYGON", spatial_index=False)),
)

flow_visits = Table(
    "flow_visits",
    metadata,
    Column("run_id", Integer, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("cluster", Integer),
    required("cell", Integer),
    *(required(name, BigInteger) for name in ("visits", "trajectories", "starts", "ends")),
)

flow_moves = Table(
    "flow_moves",
    metadata,
    Column("run_id", Integer, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("cluster", Integer),
    Column("bin", Integer),
    required("origin", Integer),
    required("destination", Integer),
    required("moves", BigInteger),
    required("trajectories", BigInteger),
    Column("seconds", Double),
    Column("geom", Geometry("GEOMETRYM", 4326, dimension=3, spatial_index=False)),
    Column("geom_planar", Geometry("GEOMETRYM", dimension=3, spatial_index=False)),
)
