"""The live nodes of a merge history: their weights and block-sparse densities.

A density is stored as the blocks of 8 neighbouring bins in which it is not all zero, each one vector.
Rows lie in node order in one buffer. A merged row is appended, and is never longer than its two parts,
so sliding the live rows down always makes room.
"""

from typing import NamedTuple

import numpy as np

from wayfold.arrays import Bools, Floats, Ints, Ints32
from wayfold.methods.lanes import aligned, inlined, lean, load, multiply_add, store, zeros

BLOCK = 8
NOBODY = np.iinfo(np.int32).max  # a number above every node's


class Nodes(NamedTuple):
    """Room for all 2n - 1 nodes, numbered as in SciPy."""

    made: Ints  # one number: how many nodes exist so far
    alive: Bools
    weight: Floats
    kind: Ints  # the first leaf with the same row, for leaves and merged copies; otherwise the node itself
    alone: Bools  # known to share no bin with another live node
    mass: Floats  # the sum of p, which is 1 only to rounding; set by `loss.summarise`
    terms: Floats  # the sum of p ln p; set by `loss.summarise`
    start: Ints  # a node's blocks are start[node] to stop[node]
    stop: Ints
    block: Ints32  # which block of the grid each stored block is, ascending within a node
    values: Floats
    grid_blocks: int


def allocate(lengths: Ints, weights: Floats, grid_blocks: int) -> Nodes:
    """Nodes whose leaves have room for `lengths` blocks each, all zero."""
    n, used = len(lengths), int(lengths.sum())
    capacity = used + used // 8 + 2 * grid_blocks
    stop = np.pad(np.cumsum(lengths), (0, n - 1))
    return Nodes(
        made=np.array([n], np.int64),
        alive=np.arange(2 * n - 1) < n,
        weight=np.pad(weights, (0, n - 1)),
        kind=np.arange(2 * n - 1),
        alone=np.zeros(2 * n - 1, np.bool_),
        mass=np.zeros(2 * n - 1),
        terms=np.zeros(2 * n - 1),
        start=stop - np.pad(lengths, (0, n - 1)),
        stop=stop,
        block=np.zeros(capacity, np.int32),
        values=aligned(capacity * BLOCK, np.float64),
        grid_blocks=grid_blocks,
    )


@inlined
def _compact(nodes: Nodes) -> int:
    top = 0
    for node in range(nodes.made[0]):
        if nodes.alive[node]:
            start = top
            for i in range(nodes.start[node], nodes.stop[node]):
                nodes.block[top] = nodes.block[i]
                store(nodes.values, top, load(nodes.values, i))
                top += 1
            nodes.start[node], nodes.stop[node] = start, top
    return top


@lean
def join(nodes: Nodes, left: int, right: int) -> int:
    """Replace two live nodes by their weighted mean, and return its number."""
    node: int = nodes.made[0]
    top = nodes.stop[node - 1]
    if top + nodes.grid_blocks > len(nodes.block):
        top = _compact(nodes)
    heavy, light = (left, right) if nodes.weight[left] >= nodes.weight[right] else (right, left)
    nodes.weight[node] = nodes.weight[left] + nodes.weight[right]
    share = nodes.weight[light] / nodes.weight[node]
    nodes.start[node] = top
    i, i_stop, j, j_stop = nodes.start[heavy], nodes.stop[heavy], nodes.start[light], nodes.stop[light]
    while i < i_stop or j < j_stop:
        at_i = nodes.block[i] if i < i_stop else nodes.grid_blocks
        at_j = nodes.block[j] if j < j_stop else nodes.grid_blocks
        p = load(nodes.values, i) if at_i <= at_j else zeros(nodes.values)
        q = load(nodes.values, j) if at_j <= at_i else zeros(nodes.values)
        # In this form the mean of two equal rows is exactly that row.
        store(nodes.values, top, multiply_add(q - p, share, p))
        nodes.block[top] = at_i if at_i < at_j else at_j
        i += at_i <= at_j
        j += at_j <= at_i
        top += 1
    nodes.stop[node] = top
    if nodes.kind[left] == nodes.kind[right]:
        nodes.kind[node] = nodes.kind[left]
    nodes.alone[node] = nodes.alone[left] and nodes.alone[right]
    nodes.alive[left] = nodes.alive[right] = False
    nodes.alive[node] = True
    nodes.made[0] = node + 1
    return node


@lean
def join_all(nodes: Nodes, merges: Ints) -> None:
    for i in range(len(merges)):
        join(nodes, merges[i, 0], merges[i, 1])
