"""Reading an OPTICS run's reachability plot, and the clusters that any cut of it gives."""

import numpy as np
from pydantic import Field
from sqlalchemy import Connection

from wayfold.arrays import Floats, Ints
from wayfold.errors import WayfoldError
from wayfold.methods.density.parameters import OpticsParameters
from wayfold.methods.density.reachability import Ordering, Reachability
from wayfold.methods.labels import NOISE
from wayfold.records import Record
from wayfold.runs import drawing, history, members, methods
from wayfold.runs.members import Colouring, Cut
from wayfold.store import reachability
from wayfold.store.caching import cached
from wayfold.store.runs import RunRecord
from wayfold.validation import validated


class ReachabilityPlot(Record):
    """The lists are in the order of the walk. A distance that is beyond `eps` is null."""

    cut: float
    eps: float
    trajectories: list[str]
    reachability: list[float | None]
    core_distances: list[float | None]


class PlotColouring(Colouring):
    plot: list[int] = Field(description="The cluster at each position of the reachability plot")


def ordering(connection: Connection, run: RunRecord) -> Ordering:
    methods.require_method(run, "optics", "reachability plot")
    if run.kind == "apply":
        raise WayfoldError(f"{run.name} only applies {run.parent}, which has the reachability plot.")
    return _ordering(connection, run.id)


@cached(8)
def _ordering(connection: Connection, key: int) -> Ordering:
    leaves, plot = reachability.read(connection, key)
    return Ordering(leaves, Reachability(**plot))


def plot(connection: Connection, run: RunRecord) -> ReachabilityPlot:
    found = ordering(connection, run)
    names, order = drawing.of_run(connection, run).roster.names, found.plot.order

    def listed(levels: Floats) -> list[float | None]:
        return [None if level == np.inf else level for level in levels[order].tolist()]

    return ReachabilityPlot(
        cut=run.parameters["cut"],
        eps=run.parameters["eps"],
        trajectories=[names[leaf] for leaf in found.rows[order].tolist()],
        reachability=listed(found.plot.reach),
        core_distances=listed(found.plot.core),
    )


def clusters(connection: Connection, run: RunRecord, cut: float | None) -> Cut:
    """At another cut than the run's own, the sizes are those within the ordered sample."""
    rows = ordering(connection, run).rows
    if cut is None:
        return members.cut(connection, run, None)
    found = members.listed(connection, run, _labels(connection, run, cut), {})
    return found.model_copy(update={"noise": found.noise - (run.trajectories - len(rows))})


def colouring(connection: Connection, run: RunRecord, cut: float | None) -> PlotColouring:
    found = ordering(connection, run)
    labels = history.assignments(connection, run).clusters if cut is None else _labels(connection, run, cut)
    on_map = members.coloured(connection, run, labels, int(labels.max()) + 1)
    return PlotColouring(**dict(on_map), plot=labels[found.rows[found.plot.order]].tolist())


def _labels(connection: Connection, run: RunRecord, cut: float) -> Ints:
    validated(OpticsParameters, {"cut": cut, "eps": run.parameters["eps"]})
    found, labels = ordering(connection, run), np.full(run.trajectories, NOISE)
    labels[found.rows] = found.plot.labels(cut)
    return labels
