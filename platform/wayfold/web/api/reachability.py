"""Routes that read an OPTICS run's reachability plot and cut it. They measure nothing and store nothing."""

from pydantic import BaseModel, Field

from wayfold.runs import valleys
from wayfold.runs.members import Cut
from wayfold.runs.valleys import PlotColouring, ReachabilityPlot
from wayfold.store import runs
from wayfold.web.api.routing import Named, Routes, client

api = Routes("Reachability")


class Level(BaseModel):
    cut: float | None = Field(
        None, ge=0, allow_inf_nan=False, description="Up to eps; by default the run's own"
    )


@api.on("GET", "/runs/<name>/reachability")
def reachability_plot(path: Named) -> ReachabilityPlot:
    """The ordered trajectories, with their reachability and core distances."""
    with client().engine.connect() as connection:
        return valleys.plot(connection, runs.finished(connection, path.name))


@api.on("GET", "/runs/<name>/reachability/clusters")
def clusters_at_cut(path: Named, query: Level) -> Cut:
    """The clusters at a cut. Where the run ordered a sample, another cut counts that sample alone."""
    with client().engine.connect() as connection:
        return valleys.clusters(connection, runs.finished(connection, path.name), query.cut)


@api.on("GET", "/runs/<name>/reachability/colouring")
def colouring_at_cut(path: Named, query: Level) -> PlotColouring:
    """How a cut colours the map and the plot."""
    with client().engine.connect() as connection:
        return valleys.colouring(connection, runs.finished(connection, path.name), query.cut)
