"""The orderings and prototypes of OPTICS runs."""

from sqlalchemy import BigInteger, Double, Integer, LargeBinary, Table

from wayfold.store.tables import metadata, reference, required, results

# The run under which each run's ordering is stored: a trial itself, and for a cut its trial.
orderings = Table(
    "orderings",
    metadata,
    reference("run_id", "runs.id", primary_key=True),
    reference("source_id", "runs.id", nullable=False, index=True),
)

reachabilities = results(
    "reachabilities",
    {"position": Integer},
    required("leaf", Integer),
    required("trajectory_id", BigInteger),
    required("reach", Double),
    required("core", Double),
    required("borders", LargeBinary),
    required("joins", LargeBinary),
)

prototype_members = results(
    "prototype_members",
    {"leaf": Integer},
    required("trajectory_id", BigInteger),
    required("cluster", Integer),
    required("round", Integer),
)
