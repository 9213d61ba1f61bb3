"""Merging by a chain of nearest neighbours (Müllner, 2011), in place on the condensed distances.

No merged cluster is nearer to a third than both its parts were. So two clusters that are each other's nearest can
merge at once, whatever else is nearer elsewhere, and sorting those merges gives the greedy order. The result is
SciPy's, ties included, without its copy of the distances.
"""

import math
from typing import NamedTuple

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.methods.lanes import inlined, lean
from wayfold.progress import Progress

METHODS = ("ward", "average", "complete")
WARD, AVERAGE, COMPLETE = range(3)
READS_PER_CALL = 10_000_000


class _State(NamedTuple):
    """A cluster has the place of its last leaf. The distance of i < j is `distances[rows[i] + j]`."""

    distances: Floats
    rows: Ints
    sizes: Ints
    alive: Ints  # Ascending. Only the start of it is in use.
    chain: Ints
    found: Floats  # Room for a distance to each cluster.
    others: Floats


def merged(distances: Floats, method: str, progress: Progress) -> Floats:
    """The linkage matrix of finite distances, which are overwritten."""
    count = math.isqrt(2 * len(distances)) + 1
    leaves = np.arange(count)
    rows = leaves * (2 * count - leaves - 3) // 2 - 1
    state = _State(distances, rows, np.ones(count, np.int64), leaves, 0 * leaves, *np.zeros((2, count)))
    merges, done, length = np.empty((count - 1, 4)), 0, 0
    while done < count - 1:
        progress("merging", 1 - (1 - done / count) ** 2)
        stop = min(done + READS_PER_CALL // (5 * (count - done)) + 1, count - 1)
        done, length = stop, _merge(state, METHODS.index(method), merges, done, stop, length)
    merges = merges[np.argsort(merges[:, 2], kind="stable")]
    _number(merges, np.arange(2 * count - 1), np.ones(2 * count - 1))
    return merges


@lean
def _gather(state: _State, left: int, own: int, out: Floats) -> int:
    """Copy the distances from one cluster to all that are left, and return its place among them.

    With nothing else in the loop, the processor fetches many of the scattered ones at once.
    """
    place = 0
    while state.alive[place] < own:
        out[place] = state.distances[np.uint64(state.rows[np.uint64(state.alive[place])] + own)]
        place += 1
    out[place], row = np.inf, state.rows[own]
    for i in range(place + 1, left):
        out[np.uint64(i)] = state.distances[np.uint64(row + state.alive[np.uint64(i)])]
    return place


@inlined
def _joined(method: int, a: float, b: float, apart: float, size_a: int, size_b: int, size: int) -> float:
    """Lance and Williams's distance to a cluster of `size`, from two that are `a` and `b` away."""
    if method == WARD:
        t = 1.0 / (size_a + size_b + size)
        return math.sqrt((size + size_a) * t * a * a + (size + size_b) * t * b * b - size * t * apart * apart)
    return (size_a * a + size_b * b) / (size_a + size_b) if method == AVERAGE else max(a, b)


@lean
def _merge(state: _State, method: int, merges: Floats, start: int, stop: int, length: int) -> int:
    """Make some merges, and return the length of the chain."""
    distances, rows, sizes, alive, chain, found, others = state
    for step in range(start, stop):
        left = len(alive) - step
        if not length:
            chain[0], length = alive[0], 1
        while True:
            last, before = chain[length - 1], chain[length - 2] if length > 1 else -1
            nearest = before  # It wins a tie, so that the chain cannot go round.
            least = distances[rows[min(last, before)] + max(last, before)] if length > 1 else np.inf
            _gather(state, left, last, found)
            for i in range(left):
                if found[i] < least:
                    nearest, least = alive[i], found[i]
            if nearest == before:
                break
            chain[length], length = nearest, length + 1
        length -= 2
        _gather(state, left, before, others)
        a, b, to_a, to_b = (last, before, found, others) if last < before else (before, last, others, found)
        merges[step, 0], merges[step, 1], merges[step, 2] = a, b, least
        kept = 0
        for i in range(left):
            other = alive[i]
            alive[kept], kept = other, kept + (other != a)
            if other not in (a, b):
                at = np.uint64(rows[min(other, b)] + max(other, b))
                distances[at] = _joined(method, to_a[i], to_b[i], least, sizes[a], sizes[b], sizes[other])
        sizes[b] += sizes[a]
    return length


@lean
def _number(merges: Floats, parents: Ints, sizes: Floats) -> None:
    """Replace the leaves that stand for clusters by their nodes, and add the sizes."""
    for step in range(len(merges)):
        node = len(merges) + 1 + step
        for side in range(2):
            top = int(merges[step, side])
            while parents[top] != top:
                parents[top] = top = parents[parents[top]]
            merges[step, side], parents[top] = top, node
        a, b = int(merges[step, 0]), int(merges[step, 1])
        merges[step, 0], merges[step, 1] = min(a, b), max(a, b)
        merges[step, 3] = sizes[node] = sizes[a] + sizes[b]
