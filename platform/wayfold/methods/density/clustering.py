"""OPTICS from start to end: order a sample, cut it, and assign the rest by prototypes in rounds."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np

from wayfold.arrays import Bools, Ints
from wayfold.errors import WayfoldError
from wayfold.methods.density import defaults
from wayfold.methods.density.parameters import OpticsParameters
from wayfold.methods.density.prototypes import clusters_of, cover, nearest
from wayfold.methods.density.reachability import NOISE, Ordering, numbered, ordered
from wayfold.methods.distances.matrices import Trajectories, checked_tracks
from wayfold.methods.distances.neighbours import Graph, neighbour_graph
from wayfold.methods.distances.paths import Paths, prepared, resolved
from wayfold.progress import Progress, silent
from wayfold.tracks.resample import sample
from wayfold.validation import validated

MOST_ROUNDS = 5


class Collection(Protocol):
    """Trajectories that need not all be in memory."""

    def __len__(self) -> int: ...

    def paths(self, rows: Ints) -> Paths: ...

    def nearest(self, rows: Ints, prototypes: Paths, cut: float) -> Ints:
        """For each row, its nearest prototype within the cut, or -1."""


@dataclass(frozen=True)
class Outcome:
    parameters: OpticsParameters  # With none left unset.
    ordering: Ordering
    labels: Ints
    prototypes: Ints  # Rows, ascending.
    rounds: Ints  # For each prototype, the round that found it, from 1.
    reproduced: float  # The share of the ordered rows that the first prototypes give their own label.


def optics(
    trajectories: Trajectories,
    distance: str = "checkpoints",
    *,
    geographic: bool = False,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Outcome:
    """Cluster trajectories in memory. They are given as to `pairwise`; `settings` are `OpticsParameters`."""
    tracks = checked_tracks(trajectories, geographic)
    if not len(tracks):
        raise WayfoldError("There are no trajectories to cluster. Give at least one.")
    parameters = resolved(validated(OpticsParameters, {"distance": distance} | settings), tracks)
    return cluster(
        _InMemory(prepared(tracks, parameters), threads), parameters, seed, None, threads, progress
    )


def cluster(
    collection: Collection,
    parameters: OpticsParameters,
    seed: int,
    ordering: Ordering | None = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> Outcome:
    """Given an earlier `ordering` and its parameters, this only cuts it anew and assigns the rest."""

    def search(paths: Paths, limit: float, stage: str) -> Graph:
        progress(stage, 0)
        return neighbour_graph(paths, limit, threads, partial(progress, stage))

    count, graph = len(collection), None
    if ordering is None:
        rows = sample(count, min(defaults.PILOT, parameters.sample or count), seed)
        paths = collection.paths(rows)
        stage = "measuring" if len(rows) == min(count, parameters.sample or count) else "probing"
        pilot = search(paths, np.inf if parameters.eps is None else parameters.eps, stage)
        parameters = defaults.planned(parameters, count, pilot)
    assert parameters.eps is not None and parameters.min_pts and parameters.sample
    if ordering is None:
        if len(rows) == min(count, parameters.sample):
            graph = pilot.keeping(pilot.distances <= parameters.eps)
        else:
            rows = sample(count, parameters.sample, seed)
            paths = collection.paths(rows)
            graph = search(paths, parameters.eps, "measuring")
        progress("ordering")
        ordering = Ordering(rows, ordered(graph, parameters.min_pts))
    else:
        paths = collection.paths(ordering.rows)
    cut = defaults.best_cut(ordering.plot, parameters.eps) if parameters.cut is None else parameters.cut
    graph = search(paths, cut, "measuring") if graph is None else graph

    labels, rounds = np.full(count, NOISE), np.zeros(count, np.int64)
    rows, plot, reproduced = ordering.rows, ordering.plot, 1.0
    cores: list[tuple[Ints, Paths]] = []
    for number in range(1, MOST_ROUNDS + 1):
        found, is_core = plot.labels(cut), plot.core <= cut
        if not is_core.any():
            break
        progress("covering")
        chosen = cover(graph, found, is_core, cut)
        labels[rows] = clusters_of(found, _continued(paths, found, is_core, cores, labels, cut, threads))
        rounds[rows[chosen]] = number
        cores.append((rows[is_core], paths.take(np.flatnonzero(is_core))))
        if number == 1:
            reproduced = _reproduced(graph, found, chosen, cut)
        rest = np.setdiff1d(np.flatnonzero(labels == NOISE), rows, assume_unique=True)
        if not len(rest):
            break
        labels[rest] = clusters_of(collection.nearest(rest, paths.take(chosen), cut), labels[rows[chosen]])
        rest = np.flatnonzero(labels == NOISE)
        if number == MOST_ROUNDS or len(rest) < parameters.min_pts:
            break
        rows = rest[sample(len(rest), parameters.sample, seed + number)]
        paths = collection.paths(rows)
        graph = search(paths, cut, "measuring")
        plot = ordered(graph, parameters.min_pts)
    prototypes = np.flatnonzero(rounds)
    parameters = parameters.model_copy(update={"cut": cut})
    return Outcome(parameters, ordering, numbered(labels), prototypes, rounds[prototypes], reproduced)


def _continued(
    paths: Paths,
    found: Ints,
    is_core: Bools,
    cores: list[tuple[Ints, Paths]],
    labels: Ints,
    cut: float,
    threads: int | None,
) -> Ints:
    """The label for each cluster of a round: a new one, unless it is only the fringe of an earlier cluster.

    It is a fringe if some of its cores are within the cut of earlier cores. Those vote for the cluster.
    """
    continued: Ints = labels.max() + 1 + np.arange(found.max() + 1)
    if cores:
        earlier, own = np.concatenate([rows for rows, _ in cores]), np.flatnonzero(is_core)
        matches = nearest(paths.take(own), Paths.joined([some for _, some in cores]), cut, threads)
        links = np.column_stack([found[own], labels[earlier[matches]]])[matches >= 0]
        links, votes = np.unique(links, axis=0, return_counts=True)
        links = links[np.argsort(-votes, kind="stable")]
        fringes, winners = np.unique(links[:, 0], return_index=True)
        continued[fringes] = links[winners, 1]
    return continued


def _reproduced(graph: Graph, labels: Ints, prototypes: Ints, cut: float) -> float:
    """The graph already holds each member's distances to the prototypes within the cut."""
    is_prototype = np.isin(np.arange(len(graph)), prototypes)
    matches = graph.keeping(is_prototype[graph.columns] & (graph.distances <= cut)).nearest(1)[0][:, 0]
    matches[prototypes] = prototypes
    return float(np.mean(clusters_of(matches, labels) == labels))


@dataclass(frozen=True)
class _InMemory:
    all: Paths
    threads: int | None

    def __len__(self) -> int:
        return len(self.all)

    def paths(self, rows: Ints) -> Paths:
        return self.all.take(rows)

    def nearest(self, rows: Ints, prototypes: Paths, cut: float) -> Ints:
        return nearest(self.paths(rows), prototypes, cut, self.threads)
