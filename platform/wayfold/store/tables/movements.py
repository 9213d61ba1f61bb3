"""The models of runs that mine frequent routes."""

from sqlalchemy import BigInteger, Column, Double, LargeBinary, Table, Text
from sqlalchemy.dialects.postgresql import JSONB

from wayfold.store.tables import metadata, reference, required, results

movement_models = Table(
    "movement_models",
    metadata,
    reference("run_id", "runs.id", primary_key=True),
    required("asked", JSONB),  # The parameters before any was chosen from the data.
    required("grid", JSONB),
    required("clock", JSONB),
)

movement_cells = results(
    "movement_cells",
    {"key": BigInteger},
    *(required(name, BigInteger) for name in ("visits", "east", "north")),
    required("x", Double),
    required("y", Double),
)

# A run lists all its slices. The contents of one with a `source_id` are stored under that earlier run.
movement_slices = results(
    "movement_slices",
    {"slice": BigInteger},
    required("period", Text),
    Column("start_t", Double),
    Column("end_t", Double),
    *(
        required(name, BigInteger)
        for name in ("trips", "visits", "min_sup", "routes", "routes_before", "bytes")
    ),
    reference("source_id", "runs.id", index=True),
)

movement_contents = results(
    "movement_contents",
    {"slice": BigInteger},
    *(
        required(name, LargeBinary)
        for name in ("trip_firsts", "trip_sizes", "trip_weights", "trip_steps", "routes", "route_steps")
    ),
)
