"""The names that users give to clusters."""

from sqlalchemy import Connection

from wayfold.errors import WayfoldError
from wayfold.runs import methods
from wayfold.store import audit, clusters, runs
from wayfold.store.audit import Action

LONGEST_NAME = 200


def name_cluster(connection: Connection, actor: str, run_name: str, cluster: int, name: str) -> None:
    """An empty name removes the one that there was. An apply has the names of the run that it applied."""
    run, name = runs.finished(connection, run_name), name.strip()
    methods.require(run, "clusters")
    if run.parent and run.kind == "apply":
        run = runs.find(connection, run.parent, even_deleted=True)
    if not 0 <= cluster < run.metrics["clusters"]:
        raise WayfoldError(f"{run.name} has no cluster {cluster}. `wayfold clusters {run.name}` lists them.")
    if len(name) > LONGEST_NAME or not name.isprintable():
        raise WayfoldError(f"A cluster's name is one line of at most {LONGEST_NAME} characters. Shorten it.")
    clusters.rename(connection, run.id, cluster, name)
    audit.record(connection, actor, Action.NAME, run.name, cluster=cluster, name=name)
