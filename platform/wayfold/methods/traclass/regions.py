"""Rectangles that one class has nearly to itself."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from wayfold.arrays import Bools, Ints
from wayfold.methods.traclass.quantising import grid_lines
from wayfold.methods.traclass.segments import Box, Segments, inside, point_at
from wayfold.progress import Progress, silent

MAJORITY = 0.8
DEEPEST = 6


@dataclass(frozen=True)
class Region:
    box: Box
    label: int
    visitors: Ints  # The trajectories, of any class, that have some length in it.


def default_psi(labels: Ints) -> int:
    return max(3, math.ceil(np.bincount(labels).min() / 10))


def find_regions(
    segments: Segments, labels: Ints, psi: int, eps: float, progress: Progress = silent
) -> list[Region]:
    """Quantise, merge, and shrink each region to its class's segments. `labels` are those of trajectories."""
    points = segments.ends.reshape(-1, 2)
    low, high = points.min(axis=0), points.max(axis=0)
    padding = np.where(low == high, eps, 0)
    (west, south), (east, north) = (low - padding).tolist(), np.nextafter(high + padding, np.inf).tolist()
    cells = list(_homogeneous(segments, labels, psi, (west, south, east, north), 1, progress))
    return [_shrunk(region, segments, labels, eps) for region in merged(cells, labels, psi)]


def covered(segments: Segments, labels: Ints, regions: list[Region]) -> Bools:
    """Whether at least half of each segment lies in regions of its own class."""
    shares = np.zeros(len(segments))
    for region in regions:
        rows, enters, leaves = inside(segments.ends, region.box)
        shares[rows] += (leaves - enters) * (labels[segments.owners[rows]] == region.label)
    return shares >= 0.5


def _major(visitors: Ints, labels: Ints, psi: int) -> int | None:
    counts = np.bincount(labels[visitors])
    alone = np.count_nonzero(counts >= psi) == 1 and counts.max() >= MAJORITY * len(visitors)
    return int(counts.argmax()) if alone else None


def _homogeneous(
    segments: Segments, labels: Ints, psi: int, box: Box, depth: int, progress: Progress
) -> Iterator[Region]:
    progress("regions")
    xs, ys = grid_lines(segments.ends, labels[segments.owners], int(labels.max()) + 1, box)
    for west, east in pairwise(xs.tolist()):
        column = segments[inside(segments.ends, (west, box[1], east, box[3]))[0]]
        for south, north in pairwise(ys.tolist()):
            cell = west, south, east, north
            within = column[inside(column.ends, cell)[0]]
            visitors = within.owners[np.diff(within.owners, prepend=-1) != 0]
            if (label := _major(visitors, labels, psi)) is not None:
                yield Region(cell, label, visitors)
            elif cell != box and depth < DEEPEST and (np.bincount(labels[visitors]) >= psi).any():
                yield from _homogeneous(within, labels, psi, cell, depth + 1, progress)


def merged(cells: list[Region], labels: Ints, psi: int) -> list[Region]:
    """Join regions of one class that share a whole side, the largest union first, while it stays homogeneous."""
    regions: list[Region] = []
    alive: set[int] = set()
    sides: dict[tuple[float, ...], int] = {}
    unions: list[tuple[float, int, int, Box]] = []

    def add(region: Region) -> None:
        number, (west, south, east, north) = len(regions), region.box
        regions.append(region)
        alive.add(number)
        own = (west, south, north), (east, south, north), (south, west, east), (north, west, east)
        for facing, side in enumerate(own):
            sides[(facing, region.label, *side)] = number
            if (other := sides.get((facing ^ 1, region.label, *side), -1)) in alive:
                w, s, e, n = regions[other].box
                w, s, e, n = min(w, west), min(s, south), max(e, east), max(n, north)
                heapq.heappush(unions, (-(e - w) * (n - s), other, number, (w, s, e, n)))

    for cell in cells:
        add(cell)
    while unions:
        _, a, b, box = heapq.heappop(unions)
        if {a, b} <= alive:
            visitors = np.union1d(regions[a].visitors, regions[b].visitors)
            if _major(visitors, labels, psi) == regions[a].label:
                alive -= {a, b}
                add(Region(box, regions[a].label, visitors))
    return [regions[number] for number in sorted(alive)]


def _shrunk(region: Region, segments: Segments, labels: Ints, eps: float) -> Region:
    rows, enters, leaves = inside(segments.ends, region.box)
    own = labels[segments.owners[rows]] == region.label
    points = np.vstack([point_at(segments.ends[rows[own]], shares[own]) for shares in (enters, leaves)])
    west, south = np.maximum(points.min(axis=0) - eps, region.box[:2]).tolist()
    east, north = np.minimum(points.max(axis=0) + eps, region.box[2:]).tolist()
    return Region((west, south, east, north), region.label, region.visitors)
