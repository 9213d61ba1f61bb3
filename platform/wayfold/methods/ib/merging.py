"""Exact agglomerative Information Bottleneck clustering (Slonim and Tishby)."""

import numpy as np
from numpy.typing import ArrayLike

from wayfold.arrays import Floats
from wayfold.methods.hierarchy import Hierarchy
from wayfold.methods.ib.lanes import lean
from wayfold.methods.ib.leaves import Matrix, as_matrix, read_leaves
from wayfold.methods.ib.nodes import Nodes, join_all
from wayfold.methods.ib.pace import Pace, Progress, paced
from wayfold.methods.ib.pairs import Pairs, merge, must_pause, pause_at, queue_pairs, refreshed, settle

_PLACES = 2
LAST = []


def agglomerate(
    densities: Matrix,
    weights: ArrayLike | None = None,
    *,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Hierarchy:
    """Merge the pair of clusters that loses the least information, until one cluster is left."""
    matrix = as_matrix(densities)
    linkage = np.zeros((matrix.shape[0] - 1, 4))
    with paced(threads, progress, linkage[:, 2]) as pace:
        nodes = read_leaves(matrix, weights, pace)
        _merge_copies(nodes, linkage)
        _finish(nodes, linkage, pace)
    return Hierarchy(linkage)


def _merge_copies(nodes: Nodes, linkage: Floats) -> None:
    n = len(linkage) + 1
    order = np.argsort(nodes.kind[:n], kind="stable")
    later = np.flatnonzero(np.diff(nodes.kind[order]) == 0) + 1
    made = order.copy()
    made[later] = n + np.arange(len(later))
    left, right = np.minimum(made[later - 1], order[later]), np.maximum(made[later - 1], order[later])
    linkage[: len(later), 0], linkage[: len(later), 1] = left, right
    join_all(nodes, left, right)


def _finish(nodes: Nodes, linkage: Floats, pace: Pace) -> None:
    n = len(linkage) + 1
    pairs = queue_pairs(nodes, _PLACES, pace)
    while pace.step < n - 1:
        pairs = refreshed(pairs)
        _merge_greedily(pairs, linkage)
        pace.step = int(nodes.made[0]) - n
        pace.report()
    LAST[:] = pairs.desk.work
    _count_leaves(linkage)


@lean
def _merge_greedily(pairs: Pairs, linkage: Floats) -> None:
    mark, n = pause_at(pairs), len(linkage) + 1
    while pairs.nodes.made[0] < 2 * n - 1 and not must_pause(pairs, mark):
        if settle(pairs):
            right, row = pairs.winners[1], pairs.nodes.made[0] - n
            left = pairs.partners.other[right, 0]
            linkage[row, 0], linkage[row, 1], linkage[row, 2] = left, right, pairs.partners.loss[right, 0]
            merge(pairs, left, right)


@lean
def _count_leaves(linkage: Floats) -> None:
    n = len(linkage) + 1
    for row in range(n - 1):
        linkage[row, 3] = 0
        for side in range(2):
            node = int(linkage[row, side])
            linkage[row, 3] += 1 if node < n else linkage[node - n, 3]
