"""DBSCAN on segments. Neighbourhoods are searched twice rather than stored, so memory is linear."""

from dataclasses import dataclass
from threading import Lock

import numpy as np

from wayfold.arrays import Bools, Floats, Ints
from wayfold.kernels import kernel
from wayfold.methods.traclass.neighbours import Block, Index
from wayfold.methods.traclass.segments import Metric, Segments
from wayfold.progress import Progress, silent
from wayfold.tracks.ragged import offsets_of


@dataclass(frozen=True)
class Grouping:
    """Each segment's cluster, or -1, and whether it is a core."""

    clusters: Ints
    cores: Bools
    trajectories: Ints  # Of each cluster.

    def members(self) -> list[Ints]:
        order = np.argsort(self.clusters, kind="stable")
        return np.split(order, offsets_of(np.bincount(self.clusters + 1))[1:-1])[1:]


def neighbourhood_sizes(
    ends: Floats, queries: Floats, metric: Metric, eps: float, progress: Progress = silent
) -> Ints:
    """For each query, how many of the segments are within `eps`."""
    sizes = np.zeros(len(queries), np.int64)

    def count(block: Block) -> None:
        sizes[block.rows] = np.diff(block.offsets)

    if len(ends):
        Index(ends, metric, eps).search(queries, eps, count, lambda share: progress("neighbours", share))
    return sizes


def group(
    segments: Segments, cores: Bools, metric: Metric, eps: float, fewest: int, progress: Progress = silent
) -> Grouping:
    """Connect the cores, give each border to its nearest core, and keep clusters of `fewest` trajectories."""
    core_rows = np.flatnonzero(cores)
    if not len(core_rows):
        return Grouping(np.full(len(segments), -1), cores, np.empty(0, np.int64))
    parents, anchors, lock = np.arange(len(core_rows)), np.full(len(segments), -1), Lock()
    anchors[core_rows] = parents

    def join(block: Block) -> None:
        with lock:  # A component's root is its lowest core, in whatever order the blocks come.
            _join(block, cores, anchors, parents)

    index = Index(segments.ends[core_rows], metric, eps)
    index.search(segments.ends, eps, join, lambda share: progress("group", share))
    return numbered(segments, np.where(anchors >= 0, roots_of(parents)[anchors], -1), cores, fewest)


def numbered(segments: Segments, groups: Ints, cores: Bools, fewest: int) -> Grouping:
    """Number the groups that come from at least `fewest` trajectories, most first. The rest, and -1, are noise."""
    placed, width = groups >= 0, segments.owners.max() + 1
    support = np.bincount(np.unique(groups[placed] * width + segments.owners[placed]) // width)
    kept = np.argsort(-support, kind="stable")[: np.count_nonzero(support >= fewest)]
    numbers = np.full(len(support) + 1, -1)
    numbers[kept] = np.arange(len(kept))
    clusters = numbers[groups]
    return Grouping(clusters, cores & (clusters >= 0), support[kept])


def roots_of(parents: Ints) -> Ints:
    while (parents != (above := parents[parents])).any():
        parents = above
    return parents


@kernel()
def _join(block: Block, cores: Bools, anchors: Ints, parents: Ints) -> None:
    for i in range(len(block.rows)):
        row, least = block.rows[i], np.inf
        root = root_of(parents, anchors[row]) if cores[row] else -1
        for pair in range(block.offsets[i], block.offsets[i + 1]):
            other, gap = block.found[pair], block.distances[pair]
            if root < 0:
                if gap < least or (gap == least and other < anchors[row]):
                    least, anchors[row] = gap, other
            elif parents[other] != root:
                other = root_of(parents, other)
                parents[max(root, other)] = root = min(root, other)


@kernel()
def root_of(parents: Ints, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
