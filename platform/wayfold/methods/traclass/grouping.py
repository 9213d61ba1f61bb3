"""DBSCAN on segments. Neighbourhoods are never stored, so memory is linear."""

from dataclasses import dataclass

import numpy as np

from wayfold.arrays import Bools, Ints
from wayfold.methods.chains import root_of, roots_of, unite
from wayfold.methods.lanes import lean
from wayfold.methods.traclass.neighbours import Index, Search
from wayfold.methods.traclass.segments import Metric, Segments
from wayfold.methods.traclass.tree import FAN, begin, descend, measure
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


def group(
    segments: Segments, cores: Bools, metric: Metric, eps: float, fewest: int, progress: Progress = silent
) -> Grouping:
    """Connect the cores, give each border to its nearest core, and keep clusters of `fewest` trajectories."""
    index, groups = Index(segments.ends[cores], metric, progress), np.full(len(segments), -1)
    if not len(index):
        return Grouping(groups, cores, np.empty(0, np.int64))
    groups[cores] = components = _components(index, eps)
    groups[~cores] = np.append(components, -1)[index.nearest(segments.ends[~cores], eps)[0]]
    return numbered(segments, groups, cores, fewest)


def numbered(segments: Segments, groups: Ints, cores: Bools, fewest: int) -> Grouping:
    """Number the groups that come from at least `fewest` trajectories, most first. The rest, and -1, are noise."""
    placed, width = groups >= 0, segments.owners.max() + 1
    support = np.bincount(np.unique(groups[placed] * width + segments.owners[placed]) // width)
    kept = np.argsort(-support, kind="stable")[: np.count_nonzero(support >= fewest)]
    numbers = np.full(len(support) + 1, -1)
    numbers[kept] = np.arange(len(kept))
    clusters = numbers[groups]
    return Grouping(clusters, cores & (clusters >= 0), support[kept])


def _components(index: Index, eps: float) -> Ints:
    """For each segment, the lowest one that it is connected to."""
    tree, parents, lowest = index.tree, np.arange(len(index)), np.full(len(index), len(index))
    joined = np.zeros(len(tree.spans), bool)

    def work(search: Search, places: slice) -> None:
        _connect(search, places.start, float(eps), parents, joined)

    index.ask("group", index.ends[tree.rows], work, threads=1)
    roots = np.empty_like(parents)
    roots[tree.rows] = roots_of(parents)
    np.minimum.at(lowest, roots, np.arange(len(index)))
    return lowest[roots]


@lean
def _connect(search: Search, first: int, eps: float, parents: Ints, joined: Bools) -> None:
    """Unite each place from `first` on with its neighbours before it.

    `joined` marks the nodes that are known to be of one piece. There is nothing to find in a query's own piece.
    """
    tree, metric, queries, walk = search
    for place in range(first, first + len(queries)):
        query, height = begin(tree, walk, queries, place - first)
        while height:
            height -= 1
            node = walk.nodes[height]
            start, stop = tree.spans[node, 0], tree.spans[node, 1]
            if start >= place or (joined[node] and root_of(parents, start) == root_of(parents, place)):
                continue
            if node < len(tree.lines):
                measure(tree.lines, node, query, metric, walk.gaps)
                for k in range(FAN):
                    if walk.gaps[k] <= eps:
                        unite(parents, start + k, place)
                at, root = start, root_of(parents, start)
                while at < stop and root_of(parents, at) == root:
                    at += 1
            else:
                height = descend(tree, walk, height, query, metric, eps)
                at, root, child = start, root_of(parents, start), FAN * tree.blocks[node]
                while at < stop and joined[child] and root_of(parents, at) == root:
                    at, child = tree.spans[child, 1], child + 1
            joined[node] = at == stop
