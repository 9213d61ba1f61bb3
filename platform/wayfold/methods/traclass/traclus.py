"""TRACLUS from end to end: partition, choose the radius, group, and sweep."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from wayfold.arrays import Floats, Ints
from wayfold.errors import WayfoldError
from wayfold.methods.traclass import radius
from wayfold.methods.traclass.grouping import Grouping, group, numbered
from wayfold.methods.traclass.neighbours import Index
from wayfold.methods.traclass.parameters import TraclusParameters
from wayfold.methods.traclass.partitioning import partition, unit_for
from wayfold.methods.traclass.quiet import quiet_routes
from wayfold.methods.traclass.representatives import representative
from wayfold.methods.traclass.segments import Metric, Segments
from wayfold.methods.traclass.untangling import untangle
from wayfold.progress import Progress, silent
from wayfold.tracks import Tracks

SLIGHT = 0.05  # Of the largest cluster's length.


@dataclass(frozen=True)
class SegmentClusters:
    segments: Segments
    grouping: Grouping
    representatives: list[Floats]  # (points, 2) for each cluster; some may be empty.
    reaches: list[float]  # The eps of each cluster: a quiet route has its own.
    main: Ints  # For each trajectory, the corridor in which it travels farthest, or -1.
    curve: radius.Curve | None
    parameters: TraclusParameters  # With every automatic choice filled in.


def traclus(
    tracks: Tracks, asked: TraclusParameters | None = None, progress: Progress = silent
) -> SegmentClusters:
    """The corridors of planar tracks."""
    asked = asked or TraclusParameters()
    unit, metric = asked.unit or unit_for(tracks), Metric.of(asked)
    segments = partition(tracks, unit, asked.advantage, asked.min_length, progress)
    if not len(segments):
        raise WayfoldError(
            f"No segment is as long as min_length, {asked.min_length:g}. Lower it."
            if asked.min_length
            else "No trajectory moves, so there are no segments. Check the id and coordinate columns of the data."
        )
    index = Index(segments.ends, metric, progress)
    eps, min_lns, curve = radius.choose(index, asked)
    fewest = asked.min_trajectories or radius.fewest_trajectories(min_lns, len(tracks))
    sizes = index.sizes(eps)
    grouping = group(segments, sizes >= min_lns, metric, eps, fewest, progress)
    if asked.untangle and len(grouping.trajectories):
        groups = untangle(segments.ends, grouping, sizes, metric, eps, min_lns, progress)
        grouping = _without_slight(segments, numbered(segments, groups, grouping.cores, fewest), fewest)
    quiet = []
    if asked.untangle and not (asked.eps or asked.min_lns):
        quiet = quiet_routes(segments, index, grouping.clusters, eps, asked, len(tracks))
        groups = grouping.clusters.copy()
        for number, route in enumerate(quiet, len(grouping.trajectories)):
            groups[route.rows] = number
        grouping = numbered(segments, groups, grouping.cores, 1) if quiet else grouping
    grouping, main = _by_main_use(segments, grouping, len(tracks))
    gamma, by_first = asked.gamma or eps / 2, {route.rows[0]: route for route in quiet}
    lines: list[Floats] = []
    reaches = []
    for rows in grouping.members():
        progress("represent", len(lines) / len(grouping.trajectories))
        own = by_first.get(rows[0])
        lines.append(
            own.line if own else representative(segments.ends[rows], min_lns, gamma, metric.directed)
        )
        reaches.append(own.eps if own else eps)
    chosen = {"unit": unit, "eps": eps, "min_lns": min_lns, "min_trajectories": fewest, "gamma": gamma}
    return SegmentClusters(segments, grouping, lines, reaches, main, curve, asked.model_copy(update=chosen))


def _by_main_use(segments: Segments, grouping: Grouping, trajectories: int) -> tuple[Grouping, Ints]:
    """Renumber the corridors, so that the main one of most trajectories is first."""
    columns, count = grouping.clusters + 1, len(grouping.trajectories)
    travelled = csr_array(
        (segments.lengths * (columns > 0), (segments.owners, columns)), (trajectories, count + 1)
    )
    main = np.asarray(travelled.argmax(axis=1), np.int64)
    order = np.argsort(-np.bincount(main, minlength=count + 1)[1:], kind="stable")
    numbers = np.append(-1, np.argsort(order))
    return Grouping(numbers[columns], grouping.cores, grouping.trajectories[order]), numbers[main]


def _without_slight(segments: Segments, grouping: Grouping, fewest: int) -> Grouping:
    """Chance leaves specks at the fringe of a crowd: they barely qualify, and are tiny beside the largest."""
    lengths = np.bincount(grouping.clusters + 1, segments.lengths)[1:]
    slight = (grouping.trajectories < 2 * fewest) & (lengths < SLIGHT * lengths.max(initial=0))
    groups = np.where(np.isin(grouping.clusters, np.flatnonzero(slight)), -1, grouping.clusters)
    return numbered(segments, groups, grouping.cores, fewest)
