"""The pairs that lie within a limit, found without a matrix: bounds first, then kernels that give up early."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wayfold.arrays import Bools, Floats, Ints, Ints32
from wayfold.kernels import kernel, map_ranges
from wayfold.methods.distances.alignment import LANES
from wayfold.methods.distances.blocks import CELLS_PER_TASK, in_blocks, measure
from wayfold.methods.distances.bounds import shortlist, side_by_side, summaries
from wayfold.methods.distances.paths import Paths
from wayfold.tracks.ragged import offsets_of

PAIRS_PER_TASK = 1 << 19
FARTHEST = np.finfo(np.float64).max / 4  # As a limit, it leaves out the infinite distances alone.

Pairs = tuple[Ints32, Ints32, Floats]  # Rows, columns and their distances.
Done = Callable[[float], None]


@dataclass(frozen=True)
class Graph:
    """Row i has the neighbours `columns[starts[i]:starts[i + 1]]`, in no order. A distance of 0 is an edge."""

    starts: Ints
    columns: Ints32
    distances: Floats

    def __len__(self) -> int:
        return len(self.starts) - 1

    def keeping(self, edges: Bools) -> Graph:
        kept = np.flatnonzero(edges)
        return Graph(np.searchsorted(kept, self.starts), self.columns[kept], self.distances[kept])

    def nearest(self, count: int) -> tuple[Ints, Floats]:
        """Each row's nearest columns and their distances, ties by index; then -1 and infinity."""
        columns, distances = np.full((len(self), count), -1), np.full((len(self), count), np.inf)
        if count:
            _keep_nearest(self.starts, self.columns, self.distances, columns, distances)
        return columns, distances


def neighbour_graph(
    paths: Paths, limit: float, threads: int | None = None, done: Done | None = None
) -> Graph:
    """For each path, the other paths within the limit. Each pair is measured once."""
    report = done and (lambda share: done(share**2))
    return _graph(_search(paths, None, np.full(len(paths), limit), threads, report), len(paths), True)


def within(
    paths: Paths, others: Paths, limits: Floats | float, threads: int | None = None, done: Done | None = None
) -> Graph:
    """For each path, those of the others within its limit."""
    return _graph(_search(paths, others, np.full(len(paths), limits), threads, done), len(paths), False)


def _search(
    paths: Paths, others: Paths | None, limits: Floats, threads: int | None, done: Done | None
) -> list[Pairs]:
    """With no others, each path is searched against those that come before it in order of size."""
    targets = paths if others is None else others
    if not len(paths) or not len(targets):
        return []
    order = np.argsort(targets.sizes, kind="stable")
    rows = order if others is None else np.arange(len(paths))
    counts = np.arange(len(paths)) if others is None else np.full(len(paths), len(targets))
    own = paths.points, paths.offsets, summaries(paths)
    theirs = own if others is None else (others.points, others.offsets, summaries(others))
    columns, limits = side_by_side(theirs[2], in_blocks(order)), np.minimum(limits[rows], FARTHEST)

    def work(start: int, stop: int) -> Pairs:
        some, most = rows[start:stop], limits[start:stop]
        owners = np.empty((stop - start) * (len(targets) // LANES + 1), np.int64)
        blocks = np.empty((len(owners), LANES), np.int64)
        search = counts[start:stop], theirs, order, columns, paths.kind, paths.setting
        used = shortlist(own, some, most, *search, blocks.reshape(-1), owners)
        blocks, owners = blocks[:used], owners[:used]
        found = measure(paths, some, most, targets, blocks, np.column_stack([owners, owners + 1]))
        kept = found <= most[owners, None]
        kept[:, 1:] &= blocks[:, 1:] != blocks[:, :-1]
        places = np.flatnonzero(kept)
        return (
            some.astype(np.int32)[owners[places // LANES]],
            blocks.take(places).astype(np.int32),
            found.take(places),
        )

    cells = paths.sizes.mean() * len(targets.points)
    size = int(max(1, min(PAIRS_PER_TASK // len(targets), CELLS_PER_TASK // cells, len(paths) // 8)))
    return map_ranges(work, len(paths), size, threads, done and (lambda count: done(count / len(paths))))


def _graph(parts: list[Pairs], count: int, mirrored: bool) -> Graph:
    sizes = np.zeros(count, np.int64)
    for rows, columns, _ in parts:
        for ends in (rows, columns) if mirrored else (rows,):
            sizes += np.bincount(ends, minlength=count)
    starts = offsets_of(sizes)
    graph, free = Graph(starts, np.empty(starts[-1], np.int32), np.empty(starts[-1])), starts[:-1].copy()
    while parts:
        rows, columns, distances = parts.pop()
        _file(rows, columns, distances, free, graph.columns, graph.distances)
        if mirrored:
            _file(columns, rows, distances, free, graph.columns, graph.distances)
    return graph


@kernel()
def _file(
    rows: Ints32, columns: Ints32, distances: Floats, free: Ints, to_columns: Ints32, to_distances: Floats
) -> None:
    for k in range(len(rows)):
        to_columns[free[rows[k]]], to_distances[free[rows[k]]] = columns[k], distances[k]
        free[rows[k]] += 1


@kernel()
def _keep_nearest(starts: Ints, columns: Ints32, distances: Floats, best: Ints, least: Floats) -> None:
    last = best.shape[1] - 1
    for row in range(len(best)):
        for k in range(starts[row], starts[row + 1]):
            place, column, distance = last + 1, columns[k], distances[k]
            while place and (
                distance < least[row, place - 1]
                or (distance == least[row, place - 1] and column < best[row, place - 1])
            ):
                place -= 1
                if place < last:
                    best[row, place + 1], least[row, place + 1] = best[row, place], least[row, place]
            if place <= last:
                best[row, place], least[row, place] = column, distance
