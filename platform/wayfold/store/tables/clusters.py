"""What is known of a run's clusters beyond their members."""

from sqlalchemy import Column, Double, Integer, Table, Text

from wayfold.store.tables import geometries, metadata, reference, required, results

cluster_shapes = results(
    "cluster_shapes",
    {"cluster": Integer},
    required("width", Double),
    Column("twin", Integer),
    *geometries(),
)

# Names are notes on a run, not results, so they may change after it has finished.
cluster_names = Table(
    "cluster_names",
    metadata,
    reference("run_id", "runs.id", primary_key=True),
    Column("cluster", Integer, primary_key=True),
    required("name", Text),
)
