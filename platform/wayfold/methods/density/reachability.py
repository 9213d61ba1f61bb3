"""The OPTICS ordering of a neighbour graph (Ankerst, Breunig, Kriegel and Sander, 1999), and its cuts."""

from dataclasses import dataclass

import numpy as np

from wayfold.arrays import Floats, Ints, Ints32
from wayfold.kernels import kernel
from wayfold.methods.distances.neighbours import Graph
from wayfold.methods.labels import NOISE, numbered


@dataclass(frozen=True)
class Reachability:
    """All that a cut needs. `reach` and `core` are by item, and infinite where they are undefined.

    An item that is not core at a cut joins its nearest core within the cut. `borders` has a row (item, core)
    for each neighbour that is the nearest core at some cut, nearest first, and `joins` the least such cut.
    """

    order: Ints
    reach: Floats
    core: Floats
    borders: Ints
    joins: Floats

    def __len__(self) -> int:
        return len(self.order)

    def labels(self, cut: float) -> Ints:
        """The clusters from 0, the largest first. The core items are grouped exactly as by DBSCAN."""
        return numbered(self.groups(cut))

    def groups(self, cut: float) -> Ints:
        """The same clusters under any numbers up to the count of items."""
        is_core, groups = self.core <= cut, np.empty(len(self), np.int64)
        groups[self.order] = np.cumsum(self.reach[self.order] > cut)
        groups[~is_core] = NOISE
        items, cores = self.borders[(self.joins <= cut) & ~is_core[self.borders[:, 0]]].T
        items, nearest = np.unique(items, return_index=True)
        groups[items] = groups[cores[nearest]]
        return groups


@dataclass(frozen=True)
class Ordering:
    """The reachability plot of some rows, which are ascending."""

    rows: Ints
    plot: Reachability


def ordered(graph: Graph, min_points: int) -> Reachability:
    """`min_points` counts the item itself. Ties go to the lowest index."""
    neighbours, distances = graph.nearest(min(min_points - 1, len(graph)))
    core = distances[:, -1].copy()
    order, reach = np.empty(len(graph), np.int64), np.full(len(graph), np.inf)
    queue = np.full(2 << max(len(graph) - 1, 1).bit_length(), -1)
    _walk(graph.starts, graph.columns, graph.distances, core, queue, order, reach)

    # An item that is not core has no neighbours within the cut but these.
    joins = np.maximum(distances, core[neighbours])
    useful = joins < np.minimum.accumulate(np.column_stack([core, joins[:, :-1]]), axis=1)
    return Reachability(
        order, reach, core, np.column_stack([np.nonzero(useful)[0], neighbours[useful]]), joins[useful]
    )


@kernel()
def _walk(
    starts: Ints, columns: Ints32, distances: Floats, core: Floats, queue: Ints, order: Ints, reach: Floats
) -> None:
    """The queue is a tournament: its second half holds the waiting items, and node k the winner of 2k and 2k + 1."""
    leaves = len(queue) // 2
    for item in range(len(order)):
        queue[leaves + item] = item
        _replay(queue, reach, item)
    for position in range(len(order)):
        item = order[position] = queue[1]
        queue[leaves + item] = -1
        _replay(queue, reach, item)
        for k in range(starts[item], starts[item + 1]):
            other, through = np.int64(columns[k]), max(distances[k], core[item])
            if through < reach[other] and queue[leaves + other] >= 0:
                reach[other] = through
                _replay(queue, reach, other)


@kernel()
def _replay(queue: Ints, reach: Floats, item: int | np.int64) -> None:
    node = (len(queue) // 2 + item) // 2
    while node:
        left, right = queue[2 * node], queue[2 * node + 1]
        queue[node] = right if left < 0 or (right >= 0 and reach[right] < reach[left]) else left
        node //= 2
