"""Finding the segments within a distance of others, without ever holding all the pairs.

The distance breaks the triangle inequality, so no metric tree is safe. Instead both ends of every segment are
indexed. Neighbours have a pair of ends within `Metric.reach`, and each is reported at the first such pair.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.kernels import kernel, map_ranges
from wayfold.methods.traclass.segments import Line, Metric, as_lines, distance, line_at
from wayfold.methods.traclass.strips import Strips, run_near, sort_into_strips, strips_near

T = TypeVar("T")
PAIRS_PER_BLOCK = 1 << 17
QUERIES_PER_TASK = 4096
CACHED_SEGMENTS = 10_000


class Block(NamedTuple):
    """The neighbours of query `rows[i]` are `found[offsets[i]:offsets[i + 1]]`, in no stated order."""

    rows: Ints
    offsets: Ints
    found: Ints
    distances: Floats

    @property
    def askers(self) -> Ints:
        """For each pair, its query."""
        return np.repeat(self.rows, np.diff(self.offsets))


class Index:
    """Segments, ready to be searched at any distance; it is fastest near `eps`."""

    def __init__(self, ends: Floats, metric: Metric, eps: float) -> None:
        self.metric, self.size = metric, len(ends)
        self.strips, order = sort_into_strips(
            ends[:, ::2].ravel(), ends[:, 1::2].ravel(), metric.reach(eps) / 2
        )
        self.entries = order  # Twice the segment, plus 1 for its second end.
        self.lines = np.ascontiguousarray(as_lines(ends)[:, order >> 1])

    def search(
        self,
        queries: Floats,
        eps: float,
        digest: Callable[[Block], T],
        progress: Callable[[float], None] | None = None,
    ) -> list[T]:
        """Call `digest`, from several threads, on blocks that cover the queries. It must copy what it keeps."""
        if not len(queries):
            return []
        order = np.arange(len(queries))
        if self.size > CACHED_SEGMENTS:  # Then it pays to ask in order of place.
            order = sort_into_strips(queries[:, 0], queries[:, 1], 4 * self.strips.height)[1]
            queries = queries[order]
        lines, limits = as_lines(queries), (float(eps), self.metric.reach(eps))

        def work(start: int, stop: int) -> list[T]:
            room = PAIRS_PER_BLOCK + 3 * self.size + 1
            found, distances, results = np.empty(room, np.int64), np.empty(room), []
            while start < stop:
                offsets = _search(
                    self.strips,
                    self.lines,
                    self.entries,
                    self.metric,
                    lines,
                    start,
                    stop,
                    *limits,
                    found,
                    distances,
                )
                rows, pairs = order[start : start + len(offsets) - 1], offsets[-1]
                results.append(digest(Block(rows, offsets, found[:pairs], distances[:pairs])))
                start += len(rows)
            return results

        report = progress and (lambda done: progress(done / len(queries)))
        return [
            each for part in map_ranges(work, len(queries), QUERIES_PER_TASK, None, report) for each in part
        ]


@kernel()
def _search(
    strips: Strips,
    lines: Floats,
    entries: Ints,
    metric: Metric,
    queries: Floats,
    start: int,
    stop: int,
    eps: float,
    reach: float,
    found: Ints,
    distances: Floats,
) -> Ints:
    """Answer queries from `start` until `stop` or until the block is full, and return their offsets."""
    offsets, count, row = np.zeros(stop - start + 1, np.int64), 0, start
    wide = reach * (1 + 1e-9)
    while row < stop and count < PAIRS_PER_BLOCK:
        query = line_at(queries, row)
        for end in range(2):
            x, y = queries[2 * end, row], queries[2 * end + 1, row]
            low, high = strips_near(strips, y, wide)
            for strip in range(low, high):
                first, last = run_near(strips, strip, x, wide)
                base = count
                _measure(lines, entries, first, last, query, 2 * end, metric, reach, distances[base:])
                for k in range(last - first):
                    gap = distances[np.uint64(base + k)]
                    distances[np.uint64(count)], found[np.uint64(count)] = (
                        gap,
                        entries[np.uint64(first + k)] >> 1,
                    )
                    count += gap <= eps
        row += 1
        offsets[row - start] = count
    return offsets[: row - start + 1]


@kernel(forceinline=True)
def _measure(
    lines: Floats,
    entries: Ints,
    first: int,
    last: int,
    a: Line,
    pair: int,
    metric: Metric,
    reach: float,
    out: Floats,
) -> None:
    """The distance to each entry of a run, or infinity where another pair of ends answers for it."""
    limit = reach * reach
    for k in range(last - first):
        i = np.uint64(first + k)
        b = lines[0, i], lines[1, i], lines[2, i], lines[3, i], lines[4, i]
        near = (
            np.int64((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 <= limit)
            | np.int64((a[0] - b[2]) ** 2 + (a[1] - b[3]) ** 2 <= limit) << 1
            | np.int64((a[2] - b[0]) ** 2 + (a[3] - b[1]) ** 2 <= limit) << 2
            | np.int64((a[2] - b[2]) ** 2 + (a[3] - b[3]) ** 2 <= limit) << 3
        )
        gap = distance(a, b, metric)
        out[np.uint64(k)] = gap if near & -near == 1 << (pair + (entries[i] & 1)) else np.inf
