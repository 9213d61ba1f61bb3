"""The k most likely movements between two sets of cells that differ enough from each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from wayfold.arrays import Bools, Floats, Ints
from wayfold.kernels import kernel
from wayfold.methods.movements.graph import Graph
from wayfold.methods.movements.trips import ROW, Trips, columns_and_rows

Ends = Literal["stop", "pass"]
Alternatives = Literal["detours", "blocking"]

STEP_COST = 1e-9  # Of equally likely paths the shorter wins.
LOOP_ODDS = 20  # A detour that comes back to a cell must be within these odds of the best movement.
TOLERANCE, MOST_SWEEPS = 1e-4, 5000


@dataclass(frozen=True)
class Found:
    cells: Ints  # Their keys.
    log_likelihood: float
    support: int | None  # If the whole movement is a frequent route.
    stretches: list[tuple[int, int, int]]  # The frequent routes in it: first index, last index and support.


class Search:
    """Between `origin` and `destination`, which mark cells of the graph's routes."""

    def __init__(self, graph: Graph, origin: Bools, destination: Bools, ends: Ends = "stop") -> None:
        self.graph, self.origin, self.destination, self.stopping = graph, origin, destination, ends == "stop"
        routes, nodes = graph.routes, len(graph.stop)
        arrived = destination[routes.cell]
        self._finish = np.where(arrived, graph.stop if self.stopping else 1.0, 0.0)
        self._onward = graph.probability if self.stopping else graph.probability * ~arrived[graph.source]
        cells, steps = np.nonzero((graph.opening > 0) & origin[:, None])
        chances, entries = graph.opening[cells, steps], graph.entry[cells, steps]
        self._entering = np.bincount(entries, chances, nodes).astype(np.float64)
        order = np.argsort(-chances, kind="stable")
        best = order[np.unique(entries[order], return_index=True)[1]]
        self._begin, self._first = np.zeros(nodes), np.zeros(nodes, np.int64)
        self._begin[entries[best]], self._first[entries[best]] = chances[best], cells[best]
        self._edges = csr_array((_costs(self._onward), graph.target, graph.offsets), (nodes, nodes))
        self._left, self._after = _tree(self._edges.T.tocsr(), self._finish)

    def movements(
        self, k: int = 5, max_overlap: float = 0.8, alternatives: Alternatives = "detours"
    ) -> list[Found]:
        """The likeliest first."""
        routes = self.graph.routes
        marks = np.zeros((len(routes.keys), 4), np.int64)
        rule = (routes.neighbours, self.origin + 2 * self.destination, marks, max_overlap)
        paths = self._detours(k, rule) if alternatives == "detours" else self._blocking(k, rule)
        return sorted(map(self._found, paths), key=lambda found: -found.log_likelihood)

    def total(self) -> float:
        """The probability that a trip leads from the origin to the destination, by any way."""
        graph, order = self.graph, np.argsort(self._left)[: np.isfinite(self._left).sum()]
        return _absorbed(order, graph.offsets, graph.target, self._onward, self._finish, self._entering)

    def _detours(self, k: int, rule: tuple[Ints, Ints, Ints, float]) -> Iterator[Ints]:
        """The best path through each node, from two trees of shortest paths, best first."""
        spent, before = _tree(self._edges, self._begin)
        cost, after = spent + self._left, self._after
        # Where both trees use an edge, its two nodes have the same path.
        vias = np.flatnonzero(np.isfinite(cost) & ((before < 0) | (after[before] != np.arange(len(cost)))))
        vias = vias[np.argsort(cost[vias], kind="stable")]
        trees = (before, after, self._first, self.graph.routes.cell)
        for via in _choose(vias, cost, *trees, k, *rule):
            yield np.concatenate([_climb(before, via)[::-1], _climb(after, via)[1:]])

    def _blocking(self, k: int, rule: tuple[Ints, Ints, Ints, float]) -> Iterator[Ints]:
        """The best path, again and again, each time without the closed routes of those before."""
        routes, edges, found = self.graph.routes, self._edges.copy(), 0
        needed = self.origin[routes.cell] | self.destination[routes.first_cell]
        blocked = np.zeros(len(routes), bool)
        for _ in range(10 * k):
            shut = blocked[routes.closure]
            edges.data[shut[edges.indices]] = np.inf
            spent, before = _tree(edges, self._begin * ~shut)
            cost = spent + _costs(self._finish)
            if found == k or not np.isfinite(cost).any():
                return
            nodes = _climb(before, int(cost.argmin()))[::-1]
            used = routes.closure[nodes]
            blocked[used[-1] if needed[used].all() else used[~needed[used]]] = True
            if admit(self._cells(nodes), found, *rule):
                found += 1
                yield nodes

    def _cells(self, nodes: Ints) -> Ints:
        return np.concatenate([self._first[nodes[:1]], self.graph.routes.cell[nodes]])

    def _found(self, nodes: Ints) -> Found:
        routes = self.graph.routes
        cells = routes.keys[self._cells(nodes)]
        trip = Trips.from_cells([np.column_stack(columns_and_rows(cells))])
        lasts = np.arange(1, len(cells))
        firsts = np.maximum.accumulate(np.maximum(lasts + 1 - routes.length[nodes], 0))
        whole = (np.diff(firsts, append=ROW) > 0) & (firsts < lasts)
        stretches = zip(*(one[whole].tolist() for one in (firsts, lasts, routes.support[nodes])), strict=True)
        likelihood = float(self.graph.log_likelihoods(trip, self.stopping)[0])
        return Found(cells, likelihood, routes.support_of(trip), list(stretches))


def _costs(probabilities: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return STEP_COST - np.log(probabilities)


def _tree(edges: csr_array, entering: Floats) -> tuple[Floats, Ints]:
    """The least cost of reaching each node from outside, and the node before it or -1."""
    nodes, entries = len(entering), np.flatnonzero(entering)
    data, targets = np.append(edges.data, _costs(entering[entries])), np.append(edges.indices, entries)
    offsets = np.append(edges.indptr, len(data))
    widened = csr_array((data, targets.astype(np.int32), offsets.astype(np.int32)), (nodes + 1, nodes + 1))
    cost, before = dijkstra(widened, indices=nodes, return_predecessors=True)
    return cost[:-1], np.where((before < 0) | (before == nodes), -1, before)[:-1].astype(np.int64)


def _climb(tree: Ints, node: int) -> Ints:
    nodes = [node]
    while tree[nodes[-1]] >= 0:
        nodes.append(tree[nodes[-1]])
    return np.array(nodes)


@kernel()
def admit(cells: Ints, found: int, neighbours: Ints, regions: Ints, marks: Ints, max_overlap: float) -> bool:
    """Mark a path's steps as those of the next result, unless too many of them are in one earlier result.

    Steps inside one of the `regions` do not make a path different, so they count only if it has no others. Nor
    does rounding a corner by the other cell, as trips along one diagonal street do.
    """
    steps, counts = np.zeros(len(cells) - 1, np.int64), np.zeros(len(cells) - 1, np.int64)
    outside = 0
    for i in range(len(steps)):
        while neighbours[cells[i], steps[i]] != cells[i + 1]:
            steps[i] += 1
        counts[i] = regions[cells[i]] & regions[cells[i + 1]] == 0
        outside += counts[i]
    for result in range(found):
        shared = 0
        for i in range(len(steps)):
            shared += (marks[cells[i], steps[i]] >> result) & (counts[i] if outside else 1)
        if shared > max_overlap * (outside or len(steps)):
            return False
    for i in range(len(steps)):
        marks[cells[i], steps[i]] |= 1 << found
    for i in range(len(steps) - 1):
        other = neighbours[cells[i], steps[i + 1]]
        if (steps[i] + steps[i + 1]) % 2 == 1 and other >= 0:
            marks[cells[i], steps[i + 1]] |= 1 << found
            marks[other, steps[i]] |= 1 << found
    return True


@kernel()
def _choose(
    vias: Ints,
    cost: Floats,
    before: Ints,
    after: Ints,
    first: Ints,
    cell: Ints,
    k: int,
    neighbours: Ints,
    regions: Ints,
    marks: Ints,
    max_overlap: float,
) -> Ints:
    chosen, path = np.empty(k, np.int64), np.empty(2 * len(cell) + 1, np.int64)
    seen, found = np.full(len(neighbours), -1), np.int64(0)
    for via in vias:
        start = stop = len(cell)
        node = via
        while node >= 0:
            path[start], path[start - 1], start, node = cell[node], first[node], start - 1, before[node]
        node = after[via]
        while node >= 0:
            path[stop + 1], stop, node = cell[node], stop + 1, after[node]
        loops = False
        for i in range(start, stop + 1):
            loops |= seen[path[i]] == via
            seen[path[i]] = via
        if loops and cost[via] - cost[vias[0]] > np.log(LOOP_ODDS):
            continue
        if admit(path[start : stop + 1], int(found), neighbours, regions, marks, max_overlap):
            chosen[found], found = via, found + 1
            if found == k:
                break
    return chosen[:found]


@kernel()
def _absorbed(
    order: Ints, offsets: Ints, target: Ints, onward: Floats, finish: Floats, entering: Floats
) -> float:
    """Solve x = finish + T x by Gauss-Seidel, from the destination outwards, and weigh x by `entering`.

    The gains of successive sweeps fall geometrically, which bounds what is left.
    """
    x, total, gain = np.zeros(len(finish)), 0.0, 0.0
    for _ in range(MOST_SWEEPS):
        reached = 0.0
        for node in order:
            value = finish[node]
            for edge in range(offsets[node], offsets[node + 1]):
                value += onward[edge] * x[target[edge]]
            x[node] = value
            reached += entering[node] * value
        earlier, gain, total = gain, reached - total, reached
        if gain <= 0 or (gain < earlier and gain * earlier / (earlier - gain) < TOLERANCE * total):
            break
    return total
