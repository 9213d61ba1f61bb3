"""Exact agglomerative Information Bottleneck clustering, after Slonim and Tishby."""

from operator import index

import numpy as np
from numpy.typing import ArrayLike

from wayfold.arrays import Floats
from wayfold.methods.hierarchy import Hierarchy
from wayfold.methods.ib.copies import copy_merges
from wayfold.methods.ib.history import count_leaves, merges_of, replay
from wayfold.methods.ib.leaves import Matrix, as_matrix, read_leaves
from wayfold.methods.ib.loss import blank_spread, pair_loss
from wayfold.methods.ib.nodes import Nodes, join
from wayfold.methods.ib.pace import Pace, Progress, paced
from wayfold.methods.ib.pairs import Pairs, drive, merge, must_pause, settle
from wayfold.methods.ib.search import EFFORT
from wayfold.methods.lanes import lean


def agglomerate(
    densities: Matrix,
    weights: ArrayLike | None = None,
    *,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Hierarchy:
    """Merge the two clusters that lose the least information, again and again, until one is left.

    `densities` is (n, bins), dense or sparse, with rows that sum to 1. `weights` are n positive numbers,
    equal by default, and are scaled to sum to 1. The losses are in nats and add up to I(X;Y).

    Identical rows merge first, in order. Other ties go to the lowest right node, then the lowest left
    node, and the result does not depend on `threads`.

    `progress(steps done, their losses)` is called on the calling thread about ten times a second.
    An exception from it ends the work. Bad input raises ValueError.
    """
    matrix = as_matrix(densities)
    linkage = np.zeros((matrix.shape[0] - 1, 4))
    with paced(threads, progress, linkage[:, 2]) as pace:
        return _finish(read_leaves(matrix, weights, pace), linkage, pace)


def branch(
    densities: Matrix,
    hierarchy: Hierarchy,
    step: int,
    left: int,
    right: int,
    weights: ArrayLike | None = None,
    *,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Hierarchy:
    """Keep the steps before `step`, merge `left` and `right` there, and go on as `agglomerate` does.

    Steps count from 1. The two nodes, in either order, must be alive just before the step. `densities`
    and `weights` must be those that the hierarchy was made from.
    """
    matrix = as_matrix(densities)
    n = matrix.shape[0]
    merges = merges_of(hierarchy, n)
    if not 1 <= step < n:
        raise ValueError(f"There is no step {step}: the hierarchy has {n - 1} steps, counted from 1.")
    if left == right:
        raise ValueError(f"Node {left} cannot be merged with itself. Choose two different nodes.")
    for node in (left, right):
        if not 0 <= node < n + step - 1:
            raise ValueError(
                f"Node {node} does not exist before step {step}: nodes run from 0 to {n + step - 2}."
            )
        if len(rows := np.nonzero(merges[: step - 1] == node)[0]):
            raise ValueError(f"Node {node} is gone by step {step}: it was merged at step {rows[0] + 1}.")
    left, right = sorted((index(left), index(right)))
    linkage = np.zeros((n - 1, 4))
    linkage[: step - 1] = hierarchy.linkage[: step - 1]
    with paced(threads, progress, linkage[:, 2]) as pace:
        nodes = read_leaves(matrix, weights, pace)
        replay(nodes, merges[: step - 1], pace)
        linkage[step - 1, :3] = left, right, pair_loss(nodes, left, right, blank_spread(nodes))
        join(nodes, left, right)
        return _finish(nodes, linkage, pace)


def _finish(nodes: Nodes, linkage: Floats, pace: Pace) -> Hierarchy:
    """Fill in the steps that have not been made yet."""
    done, copies = nodes.made[0] - len(linkage) - 1, copy_merges(nodes)
    linkage[done : done + len(copies), :2] = copies
    replay(nodes, copies, pace)
    drive(nodes, lambda pairs: _merge_greedily(pairs, linkage), pace)
    count_leaves(linkage)
    return Hierarchy(linkage)


@lean
def _merge_greedily(pairs: Pairs, linkage: Floats) -> None:
    effort = pairs.desk.work[EFFORT]
    while not must_pause(pairs, effort):
        if settle(pairs):
            right, row = pairs.winners[1], pairs.nodes.made[0] - len(linkage) - 1
            left = pairs.partners.other[right, 0]
            linkage[row, 0], linkage[row, 1], linkage[row, 2] = left, right, pairs.partners.loss[right, 0]
            merge(pairs, left, right)
