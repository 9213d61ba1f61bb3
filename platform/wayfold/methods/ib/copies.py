"""Identical rows, which merge first and need no search.

Sets of copies go in order of their first leaf. Within a set the newest merged node comes first and the
leaves follow in order, and the first two merge. So each set is gathered into one node, leaf by leaf.
"""

from collections import OrderedDict, deque
from collections.abc import Iterator
from hashlib import sha256
from itertools import chain, combinations, islice

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.methods.ib.nodes import BLOCK, Nodes
from wayfold.methods.ib.pace import Pace


def mark_copies(nodes: Nodes, marks: Floats, pace: Pace) -> None:
    """Give every leaf the kind of the first leaf with the same row. Equal rows have equal `marks`."""
    _, group, counts = np.unique(marks, return_inverse=True, return_counts=True)
    seen: dict[bytes, int] = {}
    for leaf in np.flatnonzero(counts[group] > 1).tolist():
        start, stop = nodes.start[leaf], nodes.stop[leaf]
        digest = sha256(nodes.block[start:stop].data)
        digest.update(nodes.values[start * BLOCK : stop * BLOCK].data)
        nodes.kind[leaf] = seen.setdefault(digest.digest(), leaf)
        pace.report()


def _sets(nodes: Nodes) -> OrderedDict[int, deque[int]]:
    """The live nodes that have a live copy, by kind."""
    live, leaves = np.flatnonzero(nodes.alive), (len(nodes.alive) + 1) // 2
    live = live[np.bincount(nodes.kind[live])[nodes.kind[live]] > 1]
    live = live[np.lexsort((np.where(live < leaves, live, -live), nodes.kind[live]))]
    sets: OrderedDict[int, deque[int]] = OrderedDict()
    for node, kind in zip(live.tolist(), nodes.kind[live].tolist(), strict=True):
        sets.setdefault(kind, deque()).append(node)
    return sets


def copy_merges(nodes: Nodes) -> Ints:
    """The (left, right) merges after which no live node has a copy."""
    made = int(nodes.made[0])
    merges: list[tuple[int, int]] = []
    for gathered, *others in _sets(nodes).values():
        for other in others:
            merges.append((gathered, other))
            gathered = made + len(merges) - 1
    return np.sort(np.array(merges, np.int64).reshape(-1, 2))


def copy_pairs(nodes: Nodes, merges: Ints, count: int) -> Iterator[Ints]:
    """The first `count` (left, right) pairs of live copies before each of `merges`, while there are any."""
    sets, kind = _sets(nodes), nodes.kind.tolist()
    for node, merge in enumerate(merges, int(nodes.made[0])):
        if not sets:
            return
        pairs = (*combinations(islice(copies, count + 1), 2) for copies in sets.values())
        yield np.sort(np.fromiter(chain.from_iterable(islice(pairs, count)), np.int64).reshape(-1, 2))
        left, right = merge.tolist()
        if kind[left] == kind[right]:
            kind[node] = kind[left]
            sets[kind[node]].appendleft(node)
        for part in (left, right):
            if (copies := sets.get(kind[part])) is not None:
                copies.remove(part)
                if len(copies) < 2:
                    del sets[kind[part]]
