"""Questions about the segments near others. None lists the pairs, so a crowd costs little more than open ground."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from threading import get_ident
from typing import NamedTuple

import numpy as np

from wayfold.arrays import Bools, Floats, Ints
from wayfold.kernels import map_ranges
from wayfold.methods.lanes import lean
from wayfold.methods.traclass.segments import Metric, greater, less
from wayfold.methods.traclass.tree import (
    FAN,
    Tree,
    Walk,
    at_most,
    begin,
    descend,
    described,
    extremes,
    grow,
    measure,
    within,
)
from wayfold.progress import Progress, silent

QUERIES_PER_TASK = 4096
ALL = np.iinfo(np.int64).max


class Search(NamedTuple):
    tree: Tree
    metric: Metric
    queries: Floats
    walk: Walk


class Index:
    """Segments, ready to be searched at any distance. Queries are (n, 4) ends, as the segments are."""

    def __init__(self, ends: Floats, metric: Metric, progress: Progress = silent) -> None:
        self.ends, self.metric, self.progress = ends, metric, progress

    def __len__(self) -> int:
        return len(self.ends)

    @cached_property
    def tree(self) -> Tree:
        return grow(self.ends, self.metric)

    def ask[T](
        self, stage: str, queries: Floats, work: Callable[[Search, slice], T], threads: int | None = None
    ) -> list[T]:
        """Call `work` on ranges of the queries: with what a kernel needs for those, and with the range."""

        if not len(self):
            return []
        tree, metric, count = self.tree, self.metric, len(queries)

        def some(start: int, stop: int) -> T:
            return work(
                Search(tree, metric, described(queries[start:stop], metric), Walk.new()), slice(start, stop)
            )

        return map_ranges(
            some, count, QUERIES_PER_TASK, threads, lambda done: self.progress(stage, done / count)
        )

    def tally(self, queries: Floats, radii: Floats, enough: int = ALL, stage: str = "eps") -> Ints:
        """(queries, radii): the segments within each of some rising radii. Counting may stop at `enough`."""
        sizes = np.zeros((len(queries), len(radii)), np.int64)
        self.ask(
            stage,
            queries,
            lambda search, rows: _tally(search, radii, enough, sizes[rows]),
        )
        return sizes

    def count(self, queries: Floats, eps: float, enough: int = ALL) -> Ints:
        return self.tally(queries, np.array([eps], float), enough, "neighbours")[:, 0]

    def sizes(self, eps: float, enough: int = ALL) -> Ints:
        """Of the segments' own neighbourhoods. In the tree's order, each query finds its leaves in the cache."""
        sizes, ordered = np.empty(len(self), np.int64), self.ends[self.tree.rows]
        sizes[self.tree.rows] = (
            self._paired(ordered, eps) if enough == ALL else self.count(ordered, eps, enough)
        )
        return sizes

    def _paired(self, ordered: Floats, eps: float) -> Ints:
        """Each pair is measured once and counts for both, so each thread has counts of its own."""
        counts: dict[int, Ints] = defaultdict(lambda: np.zeros((2, FAN * len(self.tree.lines) + 1), np.int64))

        def work(search: Search, places: slice) -> None:
            _pair(search, places.start, float(eps), *counts[get_ident()])

        self.ask("neighbours", ordered, work)
        singly, steps = np.sum(list(counts.values()), axis=0)
        return np.asarray(singly + steps.cumsum())[: len(self)]

    def nearest(
        self, queries: Floats, radius: float, rank: int = 0, floor: float = -1.0, stage: str = "group"
    ) -> tuple[Ints, Floats, Floats]:
        """Within the radius: the nearest segment beyond `floor`, the lowest on a tie, or -1; its distance; and the
        distance of the one at `rank`, from 0, among all. A distance that does not exist is infinite.
        """
        found, (gaps, ranked) = np.full(len(queries), -1), np.full((2, len(queries)), np.inf)
        limits = float(radius), floor

        def work(search: Search, rows: slice) -> None:
            _nearest(search, *limits, np.empty(rank + 1), found[rows], gaps[rows], ranked[rows])

        self.ask(stage, queries, work)
        return found, gaps, ranked

    def meetings(self, queries: Floats, eps: float, groups: Ints) -> list[Ints]:
        """For each group of the segments, numbered from 0, the queries that are within `eps` of a member."""
        placed, count = groups[self.tree.rows], groups.max() + 1
        least, greatest = extremes(placed)

        def work(search: Search, rows: slice) -> list[Ints]:
            met = np.zeros((count, len(search.queries)), bool)
            _meet(search, float(eps), placed, least, greatest, met)
            return [rows.start + np.flatnonzero(row) for row in met]

        parts = self.ask("vectors", queries, work)
        return [np.concatenate([np.empty(0, np.int64), *(part[n] for part in parts)]) for n in range(count)]


@lean
def _tally(search: Search, radii: Floats, enough: int, sizes: Ints) -> None:
    """A node is counted whole if no radius lies between its bounds."""
    tree, metric, queries, walk = search
    for row in range(len(queries)):
        query, height = begin(tree, walk, queries, row)
        while height and sizes[row, 0] < enough:
            height -= 1
            node, first = walk.nodes[height], 0
            while radii[first] < walk.lows[height]:
                first += 1
            if node < len(tree.lines):
                measure(tree.lines, node, query, metric, walk.gaps)
                for r in range(len(radii) - 1, first - 1, -1):
                    near = 0
                    for k in range(FAN):
                        near += walk.gaps[k] <= radii[r]
                    if not near:
                        break
                    sizes[row, r] += near
            elif at_most(tree.boxes, node, query, metric) <= radii[first]:
                for r in range(first, len(radii)):
                    sizes[row, r] += tree.spans[node, 1] - tree.spans[node, 0]
            else:
                height = descend(tree, walk, height, query, metric, radii[-1])


@lean
def _pair(search: Search, first: int, eps: float, sizes: Ints, steps: Ints) -> None:
    """Pair each place from `first` on with the leaves before its own. `steps` adds to a range, at its two edges."""
    tree, metric, queries, walk = search
    for place in range(first, first + len(queries)):
        (query, height), size = begin(tree, walk, queries, place - first), 0
        while height:
            height -= 1
            node = walk.nodes[height]
            start, stop = tree.spans[node, 0], tree.spans[node, 1]
            if start > place:
                continue
            if node < len(tree.lines):
                measure(tree.lines, node, query, metric, walk.gaps)
                for k in range(FAN):
                    near = walk.gaps[k] <= eps
                    size += near
                    sizes[np.uint64(start + k)] += near & (stop <= place)
            elif stop <= place and at_most(tree.boxes, node, query, metric) <= eps:
                size += stop - start
                steps[start] += 1
                steps[stop] -= 1
            else:
                height = descend(tree, walk, height, query, metric, eps)
        sizes[place] += size


@lean
def _nearest(
    search: Search, radius: float, floor: float, least: Floats, found: Ints, nearest: Floats, ranked: Floats
) -> None:
    tree, metric, queries, walk = search
    rank = len(least) - 1
    for row in range(len(queries)):
        (query, height), reach = begin(tree, walk, queries, row), radius
        for i in range(rank + 1):
            least[i] = np.inf
        while height:
            height -= 1
            node = walk.nodes[height]
            if walk.lows[height] > reach:
                continue
            if node >= len(tree.lines):
                height = descend(tree, walk, height, query, metric, reach)
                continue
            measure(tree.lines, node, query, metric, walk.gaps)
            for k in range(FAN if within(walk.gaps, reach) else 0):
                if walk.gaps[k] <= reach:
                    gap, other, i = walk.gaps[k], tree.rows[FAN * node + k], rank
                    if floor < gap < nearest[row] or (gap == nearest[row] and other < found[row]):
                        nearest[row], found[row] = gap, other
                    if gap < least[i]:
                        while i and least[i - 1] > gap:
                            least[i] = least[i - 1]
                            i -= 1
                        least[i] = gap
                    reach = less(radius, greater(least[rank], nearest[row]))
        ranked[row] = least[rank]


@lean
def _meet(search: Search, eps: float, groups: Ints, least: Ints, greatest: Ints, met: Bools) -> None:
    """A node is passed over if all of it is in one group, which has been met."""
    tree, metric, queries, walk = search
    for row in range(len(queries)):
        query, height = begin(tree, walk, queries, row)
        while height:
            height -= 1
            node = walk.nodes[height]
            if least[node] == greatest[node] and met[least[node], row]:
                continue
            if node >= len(tree.lines):
                height = descend(tree, walk, height, query, metric, eps)
                continue
            measure(tree.lines, node, query, metric, walk.gaps)
            for k in range(FAN if within(walk.gaps, eps) else 0):
                if walk.gaps[k] <= eps:
                    met[groups[FAN * node + k], row] = True
