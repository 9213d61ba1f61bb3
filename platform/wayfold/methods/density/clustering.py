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
from wayfold.methods.density.reachability import Ordering, Reachability, ordered
from wayfold.methods.distances.matrices import Trajectories, checked_tracks
from wayfold.methods.distances.neighbours import Graph, neighbour_graph
from wayfold.methods.distances.paths import Paths, prepared, resolved
from wayfold.methods.labels import NOISE, numbered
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

    sampler = _Sampler(collection, seed, threads, progress)
    if ordering is None:
        parameters, first = sampler.first(parameters)
        ordering = Ordering(first.rows, first.plot)
    else:
        first = None
    assert parameters.eps is not None
    cut = defaults.best_cut(ordering.plot, parameters.eps) if parameters.cut is None else parameters.cut
    if first is None:
        paths = collection.paths(ordering.rows)
        first = _Sample(ordering.rows, paths, sampler.search(paths, cut), ordering.plot)
    return _in_rounds(sampler, first, parameters.model_copy(update={"cut": cut}))


@dataclass(frozen=True)
class _Sample:
    rows: Ints
    paths: Paths
    graph: Graph
    plot: Reachability


@dataclass(frozen=True)
class _Sampler:
    collection: Collection
    seed: int
    threads: int | None
    progress: Progress

    def search(self, paths: Paths, limit: float, stage: str = "measuring") -> Graph:
        self.progress(stage, 0)
        return neighbour_graph(paths, limit, self.threads, partial(self.progress, stage))

    def first(self, parameters: OpticsParameters) -> tuple[OpticsParameters, _Sample]:
        """Plan by a pilot, and order the sample. Where the pilot is the whole sample, nothing is measured twice."""
        count = len(self.collection)
        size = min(count, parameters.sample or count)
        rows, is_whole = sample(count, min(size, defaults.PILOT), self.seed), size <= defaults.PILOT
        paths, limit = self.collection.paths(rows), np.inf if parameters.eps is None else parameters.eps
        pilot = self.search(paths, limit, "measuring" if is_whole else "probing")
        plan = defaults.planned(parameters, count, pilot)
        assert plan.eps is not None and plan.min_pts and plan.sample
        if len(rows) != min(count, plan.sample):
            return plan, self.among(np.arange(count), plan, plan.eps, 0)
        graph = pilot.keeping(pilot.distances <= plan.eps)
        return plan, _Sample(rows, paths, graph, ordered(graph, plan.min_pts))

    def among(self, rows: Ints, plan: OpticsParameters, limit: float, rounds_done: int) -> _Sample:
        assert plan.min_pts and plan.sample
        rows = rows[sample(len(rows), plan.sample, self.seed + rounds_done)]
        paths = self.collection.paths(rows)
        graph = self.search(paths, limit)
        self.progress("ordering")
        return _Sample(rows, paths, graph, ordered(graph, plan.min_pts))


def _in_rounds(sampler: _Sampler, drawn: _Sample, plan: OpticsParameters) -> Outcome:
    """Cut a sample, assign the rest by its prototypes, and sample what is left, until that finds no cluster."""
    assert plan.cut is not None
    cut, count, ordering = plan.cut, len(sampler.collection), Ordering(drawn.rows, drawn.plot)
    labels, rounds, reproduced = np.full(count, NOISE), np.zeros(count, np.int64), 1.0
    cores: list[tuple[Ints, Paths]] = []
    for number in range(1, MOST_ROUNDS + 1):
        rows, paths = drawn.rows, drawn.paths
        found, is_core = drawn.plot.labels(cut), drawn.plot.core <= cut
        if not is_core.any():
            break
        sampler.progress("covering")
        chosen = cover(drawn.graph, found, is_core, cut)
        labels[rows] = clusters_of(
            found, _continued(paths, found, is_core, cores, labels, cut, sampler.threads)
        )
        rounds[rows[chosen]] = number
        cores.append((rows[is_core], paths.take(np.flatnonzero(is_core))))
        if number == 1:
            reproduced = _reproduced(drawn.graph, found, chosen, cut)
        rest = np.setdiff1d(np.flatnonzero(labels == NOISE), rows, assume_unique=True)
        if not len(rest):
            break
        matches = sampler.collection.nearest(rest, paths.take(chosen), cut)
        labels[rest] = clusters_of(matches, labels[rows[chosen]])
        if number == MOST_ROUNDS or labels.min() != NOISE:
            break
        drawn = sampler.among(np.flatnonzero(labels == NOISE), plan, cut, number)
    prototypes = np.flatnonzero(rounds)
    return Outcome(plan, ordering, numbered(labels), prototypes, rounds[prototypes], reproduced)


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
