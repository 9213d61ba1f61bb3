"""The pairs of least loss at every step of a merge history.

A shortlist holds the least pairs, and the queue all the others. After a merge the pairs of its two parts
leave the shortlist, and pairs move over from the queue for as long as they beat the last one on it. A pair
that is pushed off the end goes back into the queue. So most of the list carries over to the next step.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from wayfold.arrays import Floats, Ints, Ints32
from wayfold.methods.hierarchy import Hierarchy
from wayfold.methods.ib.copies import copy_merges, copy_pairs
from wayfold.methods.ib.history import count_leaves, merges_of, replay
from wayfold.methods.ib.leaves import Matrix, as_matrix, read_leaves
from wayfold.methods.ib.nodes import Nodes
from wayfold.methods.ib.pace import Pace, Progress, paced
from wayfold.methods.ib.pairs import Pairs, drive, merge, must_pause, requeue, settle
from wayfold.methods.ib.partners import precedes, put_back, take
from wayfold.methods.ib.search import EFFORT
from wayfold.methods.lanes import inlined, lean

USUAL_COUNT = 20
UNDECIDED = -1  # As a merge's nodes: the first candidate is taken.


@dataclass(frozen=True)
class Candidates:
    """Row i holds the pairs just before step `first_step + i`, least loss first, with left < right.

    Where there are too few pairs, the nodes are -1 and the loss is NaN.
    """

    first_step: int
    left: Ints32
    right: Ints32
    loss: Floats


class _Shortlist(NamedTuple):
    """Pairs in the queue's order. Empty places come last, with an infinite loss."""

    left: Ints
    right: Ints
    loss: Floats


def candidates(
    densities: Matrix,
    hierarchy: Hierarchy,
    weights: ArrayLike | None = None,
    *,
    count: int = USUAL_COUNT,
    first_step: int = 1,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Candidates:
    """The `count` pairs of least loss among the nodes alive just before each step from `first_step` on.

    The first pair of a step is the one that `agglomerate` would merge there. The history is followed as
    it is, forced merges included. The other arguments are those of `agglomerate`.
    """
    matrix = as_matrix(densities)
    n = matrix.shape[0]
    merges = merges_of(hierarchy, n)
    if count < 1:
        raise ValueError(f"count must be at least 1, not {count}.")
    if not 1 <= first_step <= n:
        raise ValueError(f"There is no step {first_step}: the hierarchy has {n - 1} steps, counted from 1.")
    with paced(threads, progress, hierarchy.losses) as pace:
        nodes = read_leaves(matrix, weights, pace)
        replay(nodes, merges[: first_step - 1], pace)
        return _list(nodes, merges[first_step - 1 :], _blank(n, first_step, count), pace)


def agglomerate_with_candidates(
    densities: Matrix,
    weights: ArrayLike | None = None,
    *,
    threads: int | None = None,
    progress: Progress | None = None,
) -> tuple[Hierarchy, Candidates]:
    """The results of `agglomerate` and `candidates` from one search: each step merges its first candidate."""
    matrix = as_matrix(densities)
    merges, found = np.full((matrix.shape[0] - 1, 2), UNDECIDED), _blank(matrix.shape[0], 1, USUAL_COUNT)
    with paced(threads, progress, found.loss[:, 0]) as pace:
        nodes = read_leaves(matrix, weights, pace)
        copies = copy_merges(nodes)
        merges[: len(copies)] = copies
        _list(nodes, merges, found, pace)
    linkage = np.column_stack([merges, found.loss[:, 0], np.zeros(len(merges))])
    count_leaves(linkage)
    return Hierarchy(linkage), found


def _blank(leaves: int, first_step: int, count: int) -> Candidates:
    shape = (leaves - first_step, count)
    return Candidates(
        first_step, np.full(shape, -1, np.int32), np.full(shape, -1, np.int32), np.full(shape, np.nan)
    )


def _list(nodes: Nodes, merges: Ints, found: Candidates, pace: Pace) -> Candidates:
    """Make the merges that are left, and fill in the candidates before each."""
    left, right, loss, count = found.left, found.right, found.loss, found.loss.shape[1]
    full = 0  # Steps whose candidates are all copies come first, and need no queue.
    for row, copies in enumerate(copy_pairs(nodes, merges, count)):
        left[row, : len(copies)], right[row, : len(copies)] = copies.T
        loss[row, : len(copies)] = 0
        full += len(copies) == count
        pace.report()
    replay(nodes, merges[:full], pace)
    best = _Shortlist(np.zeros(count, np.int64), np.zeros(count, np.int64), np.full(count, np.inf))
    drive(nodes, lambda pairs: _follow(pairs, best, merges, left, right, loss), pace)
    return found


@lean
def _follow(pairs: Pairs, best: _Shortlist, merges: Ints, left: Ints32, right: Ints32, loss: Floats) -> None:
    """Make the last `len(merges)` merges, and before each write the shortlist into the row's free places."""
    effort, last = pairs.desk.work[EFFORT], len(best.loss) - 1
    while not must_pause(pairs, effort):
        node = pairs.winners[1]
        head = pairs.partners.loss[node, 0]
        if head < np.inf and precedes(head, node, best.loss[last], best.right[last]):
            if settle(pairs):
                _admit(pairs, best, node)
            continue
        row, listed = len(merges) + pairs.nodes.made[0] - len(pairs.nodes.alive), 0
        for place in range(last + 1):
            if left[row, place] < 0 and best.loss[listed] < np.inf:
                left[row, place], right[row, place] = best.left[listed], best.right[listed]
                loss[row, place] = best.loss[listed]
                listed += 1
        if merges[row, 0] == UNDECIDED:
            merges[row, 0], merges[row, 1] = left[row, 0], right[row, 0]
        merge(pairs, merges[row, 0], merges[row, 1])
        _drop_dead(pairs, best)


@inlined
def _admit(pairs: Pairs, best: _Shortlist, right: int) -> None:
    """Move the pair at the head of a node's list to the shortlist."""
    partners, place = pairs.partners, len(best.loss) - 1
    left, loss = partners.other[right, 0], partners.loss[right, 0]
    take(partners, right)
    requeue(partners, pairs.winners, right)
    if best.loss[place] < np.inf:
        put_back(partners, best.right[place], best.loss[place], best.left[place])
        requeue(partners, pairs.winners, best.right[place])
    # A node's pairs arrive in order, so this one belongs behind any others of the same node and loss.
    while place > 0 and precedes(loss, right, best.loss[place - 1], best.right[place - 1]):
        _move(best, place - 1, place)
        place -= 1
    best.left[place], best.right[place], best.loss[place] = left, right, loss


@inlined
def _drop_dead(pairs: Pairs, best: _Shortlist) -> None:
    kept = 0
    for place in range(len(best.loss)):
        if pairs.nodes.alive[best.left[place]] and pairs.nodes.alive[best.right[place]]:
            _move(best, place, kept)
            kept += 1
    for place in range(kept, len(best.loss)):
        best.loss[place] = np.inf


@inlined
def _move(best: _Shortlist, source: int, target: int) -> None:
    best.left[target], best.right[target] = best.left[source], best.right[source]
    best.loss[target] = best.loss[source]
