"""Counting the frequent routes of very many trips in one pass, given candidates from a sample.

The candidates form a trie with Aho and Corasick's failure links, so a step costs one look-up. The pass also
counts each candidate's extensions by one cell. A frequent route that is no candidate has a shortest beginning
that is none either, which is such an extension: so a miss is always seen, and any result is exact.
"""

import numpy as np

from wayfold.arrays import Bytes, Ints, Ints32
from wayfold.kernels import kernel, map_ranges, thread_count
from wayfold.methods.chains import roots_of
from wayfold.methods.movements.automaton import Indexed, assemble
from wayfold.methods.movements.routes import STOP, Routes
from wayfold.methods.movements.trips import find

MOST_CANDIDATES = 8_000_000
BEGINS = 5  # The column of the counts after the five outcomes.


def recount(indexed: Indexed, candidates: Routes, min_sup: int) -> Routes | None:
    """None if the candidates miss a frequent route, or if they are too many."""
    trips, cells = indexed.trips, len(indexed.keys)
    tails = np.where(candidates.shorter >= 0, candidates.length[candidates.shorter], 1)
    size = cells + int((candidates.length - tails).sum())
    if size > MOST_CANDIDATES:
        return None
    state, cell, length, shorter = (np.full(size, value, np.int64) for value in (-1, 0, 1, -1))
    state[:cells], cell[:cells] = find(candidates.keys, indexed.keys), np.arange(cells)
    moves = np.empty((size, 4), np.int32)
    _unfold(candidates.following, indexed.neighbours, state, cell, length, shorter, moves)

    def count(start: int, stop: int) -> Ints32:
        counts = np.zeros((size, 6), np.int32)
        offsets = trips.offsets[start : stop + 1]
        _scan(indexed.first[start:stop], trips.steps, offsets, trips.weights[start:stop], moves, counts)
        return counts

    share = -(-len(trips) // min(thread_count(), 4))
    counts = np.asarray(np.sum(map_ranges(count, len(trips), share), axis=0, dtype=np.int64))
    _pass_down(counts, shorter)
    outcomes, support = counts[:, :BEGINS], counts[:, :BEGINS].sum(axis=1)
    if ((outcomes[:, :STOP] >= min_sup) & (moves < 0)).any():
        return None

    # A route with the support of its tail takes that tail into its own state.
    nodes, frequent = np.arange(size), support >= min_sup
    absorbs = frequent & (shorter >= 0) & (support == support[shorter])
    longer, tail = nodes.copy(), np.where(absorbs, shorter, nodes)
    longer[shorter[absorbs]] = nodes[absorbs]
    kept = np.flatnonzero((longer == nodes) & (frequent | ((shorter < 0) & (support > 0))))
    following = roots_of(longer)[np.maximum(moves[kept], 0)]
    columns = (cell[kept], length[kept], shorter[roots_of(tail)[kept]], following, outcomes[kept])
    return assemble(indexed, min_sup, kept, *columns, counts[kept, BEGINS])


@kernel()
def _unfold(
    following: Ints, neighbours: Ints, state: Ints, cell: Ints, length: Ints, shorter: Ints, moves: Ints32
) -> None:
    """A node for each route of the automaton, shortest first. A move that drops cells is stored as ~node."""
    count = len(neighbours)
    for node in range(len(state)):
        for step in range(4):
            tail = moves[shorter[node], step] if shorter[node] >= 0 else max(neighbours[cell[node], step], 0)
            tail = ~tail if tail < 0 else tail
            moves[node, step] = ~tail
            if state[node] >= 0 and following[state[node], step] >= 0:
                state[count], cell[count] = following[state[node], step], cell[tail]
                length[count], shorter[count], moves[node, step] = length[node] + 1, tail, count
                count += 1


@kernel()
def _scan(first: Ints, steps: Bytes, offsets: Ints, weights: Ints, moves: Ints32, counts: Ints32) -> None:
    """Count each outcome at the longest candidate that leads up to it."""
    for trip in range(len(first)):
        node, weight, at, end = first[trip], weights[trip], offsets[trip], offsets[trip + 1]
        while node >= 0:
            counts[node, BEGINS] += weight
            if at == end:
                break
            counts[node, steps[at]] += weight
            node, at = moves[node, steps[at]], at + 1
        here = np.uint64(node ^ (node >> 63))
        for step in steps[at:end]:
            counts[here, step] += weight
            node = moves[here, step]
            here = np.uint64(node ^ (node >> 63))
        counts[here, STOP] += weight


@kernel()
def _pass_down(counts: Ints, shorter: Ints) -> None:
    for node in range(len(counts) - 1, -1, -1):
        if shorter[node] >= 0:
            for outcome in range(BEGINS):
                counts[shorter[node], outcome] += counts[node, outcome]
