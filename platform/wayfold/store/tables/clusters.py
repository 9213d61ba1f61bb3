"""What is known of a run's clusters beyond their members."""

from geoalchemy2 import Geometry
from sqlalchemy import Column, Double, Integer, Table, Text

from wayfold.store.tables import metadata, reference, required

cluster_shapes = Table(
    "cluster_shapes",
    metadata,
    Column("run_id", Integer, primary_key=True),
    Column("cluster", Integer, primary_key=True),
    required("width", Double),
    Column("twin", Integer),
    Column("geom", Geometry("GEOMETRYM", 4326, dimension=3, spatial_index=False)),
    Column("geom_planar", Geometry("GEOMETRYM", dimension=3, spatial_index=False)),
)

# Names are notes on a run, not results, so they may change after it has finished.
cluster_names = Table(
    "cluster_names",
    metadata,
    reference("run_id", "runs.id", primary_key=True),
    Column("cluster", Integer, primary_key=True),
    required("name", Text),
)
