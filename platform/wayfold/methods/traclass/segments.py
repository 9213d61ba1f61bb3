"""Directed segments, the distance between two of them, and their part in a rectangle."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wayfold.arrays import Bools, Floats, Ints
from wayfold.kernels import kernel
from wayfold.methods.traclass.parameters import SegmentParameters
from wayfold.tracks import Tracks

type Line = tuple[float, float, float, float, float]  # x0, y0, x1, y1, length
type Box = tuple[float, float, float, float]  # west, south, east, north


@dataclass(frozen=True)
class Segments:
    """Row i of `ends` is x0, y0, x1, y1, and belongs to trajectory `owners[i]`. They are in travel order."""

    ends: Floats
    owners: Ints

    def __len__(self) -> int:
        return len(self.owners)

    def __getitem__(self, rows: Ints | Bools) -> Segments:
        return Segments(self.ends[rows], self.owners[rows])

    @property
    def lengths(self) -> Floats:
        return lengths_of(self.ends)

    def as_tracks(self) -> Tracks:
        """Each segment as a trajectory of two fixes."""
        return Tracks(self.ends[:, ::2].ravel(), self.ends[:, 1::2].ravel(), np.arange(len(self) + 1) * 2)


class Metric(NamedTuple):
    """The weights of the three parts of the distance, and whether opposite directions are far apart."""

    perpendicular: float = 1.0
    parallel: float = 1.0
    angle: float = 1.0
    directed: bool = True

    @classmethod
    def of(cls, asked: SegmentParameters) -> Metric:
        return cls(
            float(asked.w_perpendicular), float(asked.w_parallel), float(asked.w_angle), asked.directed
        )


def lengths_of(ends: Floats) -> Floats:
    east, north = ends[:, 2] - ends[:, 0], ends[:, 3] - ends[:, 1]
    return np.sqrt(east * east + north * north)


def as_lines(ends: Floats) -> Floats:
    """(5, n): the form that the kernels read, with a row for each field of `Line`."""
    return np.ascontiguousarray(np.vstack([ends.T, lengths_of(ends)]))


@kernel(forceinline=True)
def line_at(lines: Floats, i: int) -> Line:
    return lines[0, i], lines[1, i], lines[2, i], lines[3, i], lines[4, i]


@kernel(forceinline=True)
def parts(a: Line, b: Line, directed: bool) -> tuple[float, float, float]:
    """The perpendicular, parallel and angle distances of b from a, each times the length of a."""
    east, north = a[2] - a[0], a[3] - a[1]
    x0, y0, x1, y1 = b[0] - a[0], b[1] - a[1], b[2] - a[0], b[3] - a[1]
    up0, up1 = east * y0 - north * x0, east * y1 - north * x1
    on0, on1, whole = east * x0 + north * y0, east * x1 + north * y1, east * east + north * north
    perpendicular = (up0 * up0 + up1 * up1) / (abs(up0) + abs(up1) + 1e-300)
    parallel = less(less(abs(on0), abs(on1)), less(abs(on0 - whole), abs(on1 - whole)))
    return perpendicular, parallel, a[4] * b[4] if directed & (on1 <= on0) else abs(up1 - up0)


@kernel(forceinline=True)
def less(a: float, b: float) -> float:
    return a if a < b else b  # Unlike min(), this is vectorised.


@kernel(forceinline=True)
def greater(a: float, b: float) -> float:
    return a if a > b else b


@kernel(forceinline=True)
def distance(a: Line, b: Line, metric: Metric) -> float:
    """TRACLUS's distance. It has no branches, so a loop over it is vectorised."""
    earlier = (a[2] < b[2]) | ((a[2] == b[2]) & (a[3] < b[3]))
    earlier = (a[1] < b[1]) | ((a[1] == b[1]) & earlier)
    earlier = (a[0] < b[0]) | ((a[0] == b[0]) & earlier)
    first = (a[4] > b[4]) | ((a[4] == b[4]) & earlier)
    longer, shorter = a if first else b, b if first else a
    across, along, turn = parts(longer, shorter, metric.directed)
    return (metric.perpendicular * across + metric.parallel * along + metric.angle * turn) / longer[4]


@kernel()
def clip(x0: float, y0: float, x1: float, y1: float, box: Box) -> tuple[float, float]:
    """The shares of a segment at which it enters and leaves a rectangle; both 0 if no length is inside.

    The east and north sides are outside, so that a segment along a shared side is in one rectangle only.
    """
    enters, leaves = 0.0, 1.0
    for start, stop, low, high in ((x0, x1, box[0], box[2]), (y0, y1, box[1], box[3])):
        if max(start, stop) < low or min(start, stop) >= high:
            return 0.0, 0.0
        if start != stop:
            one, other = (low - start) / (stop - start), (high - start) / (stop - start)
            enters, leaves = max(enters, min(one, other)), min(leaves, max(one, other))
    return (enters, leaves) if enters < leaves else (0.0, 0.0)


@kernel()
def inside(ends: Floats, box: Box) -> tuple[Ints, Floats, Floats]:
    """The segments that have some length in a rectangle, and the shares at which they enter and leave."""
    rows, enters, leaves = np.empty(len(ends), np.int64), np.empty(len(ends)), np.empty(len(ends))
    count = 0
    for i in range(len(ends)):
        start, stop = clip(ends[i, 0], ends[i, 1], ends[i, 2], ends[i, 3], box)
        rows[count], enters[count], leaves[count] = i, start, stop
        count += start < stop
    return rows[:count], enters[:count], leaves[:count]


def point_at(ends: Floats, shares: Floats) -> Floats:
    """(n, 2): the point at a share of each segment, exactly its end at 0 and at 1."""
    return ends[:, :2] * (1 - shares[:, None]) + ends[:, 2:] * shares[:, None]
