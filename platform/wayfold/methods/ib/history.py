"""Checking, repeating and completing the merges of a history."""

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.methods.hierarchy import Hierarchy
from wayfold.methods.ib.nodes import Nodes, join_all
from wayfold.methods.ib.pace import Pace
from wayfold.methods.lanes import lean

_BLOCKS_PER_CALL = 2**22


def merges_of(hierarchy: Hierarchy, leaves: int) -> Ints:
    """The (left, right) of every step, checked, since the kernels trust them."""
    if hierarchy.leaves != leaves:
        raise ValueError(f"The hierarchy has {hierarchy.leaves} leaves, but densities has {leaves} rows.")
    merges = hierarchy.linkage[:, :2]
    each_once = np.array_equal(np.sort(merges, axis=None), np.arange(2 * leaves - 2))
    if not each_once or (merges.max(axis=1) >= np.arange(leaves, 2 * leaves - 1)).any():
        raise ValueError(
            "The hierarchy is not a merge history: every step must join two nodes alive before it."
        )
    return np.array(merges, np.int64, order="C")


def replay(nodes: Nodes, merges: Ints, pace: Pace) -> None:
    """Make the given merges. The nodes come out bit for bit as they did the first time."""
    for some in np.array_split(merges, 1 + len(merges) * nodes.grid_blocks // _BLOCKS_PER_CALL):
        join_all(nodes, some)
        pace.report()


@lean
def count_leaves(linkage: Floats) -> None:
    """Fill in the last column of a linkage."""
    n = len(linkage) + 1
    for row in range(n - 1):
        linkage[row, 3] = 0
        for side in range(2):
            node = int(linkage[row, side])
            linkage[row, 3] += 1 if node < n else linkage[node - n, 3]
