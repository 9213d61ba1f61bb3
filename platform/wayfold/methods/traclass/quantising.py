"""The grid over a rectangle that describes the classes of its segments in the fewest bits."""

import math

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.kernels import kernel
from wayfold.methods.traclass.segments import Box, inside, point_at

LATTICE = 128
GAIN = 1e-9  # Bits. Less than this is rounding.


def grid_lines(ends: Floats, classes: Ints, class_count: int, box: Box) -> tuple[Floats, Floats]:
    """The x and the y of the grid's lines, with the rectangle's own sides."""
    across, up = best_cuts(lattice_sums(ends, classes, class_count, box))
    return np.linspace(box[0], box[2], LATTICE + 1)[across], np.linspace(box[1], box[3], LATTICE + 1)[up]


def lattice_sums(ends: Floats, classes: Ints, class_count: int, box: Box) -> Floats:
    """(x, y, class): the weight south-west of each lattice point. A whole segment weighs 1."""
    rows, enters, leaves = inside(ends, box)
    clipped = np.stack([point_at(ends[rows], enters), point_at(ends[rows], leaves)], axis=1)
    cells = (clipped - box[:2]) * (LATTICE / np.subtract(box[2:], box[:2]))
    sums = np.zeros((LATTICE + 1, LATTICE + 1, class_count))
    _spread(cells.reshape(-1, 4), leaves - enters, classes[rows], sums)
    return sums


@kernel()
def _spread(ends: Floats, weights: Floats, classes: Ints, sums: Floats) -> None:
    """Share each weight among the cells that its segment crosses, then accumulate along both axes."""
    for row in range(len(ends)):
        x, y = ends[row, 0], ends[row, 1]
        east, north, done = ends[row, 2] - x, ends[row, 3] - y, 0.0
        next_x, next_y = np.floor(x) + (east > 0), np.floor(y) + (north > 0)
        while done < 1:
            to_x, to_y = (next_x - x) / east if east else 2.0, (next_y - y) / north if north else 2.0
            reached = min(to_x, to_y, 1.0)
            middle = (done + reached) / 2
            i, j = min(int(x + middle * east), LATTICE - 1), min(int(y + middle * north), LATTICE - 1)
            sums[i + 1, j + 1, classes[row]] += weights[row] * (reached - done)
            if to_x <= to_y:
                next_x += math.copysign(1.0, east)
            else:
                next_y += math.copysign(1.0, north)
            done = reached
    for i in range(1, LATTICE + 1):
        for j in range(1, LATTICE + 1):
            for c in range(sums.shape[2]):
                sums[i, j, c] += sums[i - 1, j, c] + sums[i, j - 1, c] - sums[i - 1, j - 1, c]


def grid_bits(cuts_x: int, cuts_y: int) -> float:
    return math.log2((1 + cuts_x) * (1 + cuts_y)) + (cuts_x + cuts_y) * math.log2(LATTICE - 1)


def best_cuts(sums: Floats) -> tuple[Ints, Ints]:
    """Cut each axis in turn, in its costliest strip that can gain, until neither can."""
    views = sums, np.ascontiguousarray(sums.transpose(1, 0, 2))
    edges = [np.array([0, LATTICE]), np.array([0, LATTICE])]
    axis, failures = 0, 0
    while True:
        own, other = edges[axis], edges[1 - axis]
        price = grid_bits(len(own) - 1, len(other) - 2) - grid_bits(len(own) - 2, len(other) - 2)
        if cut := _next_cut(views[axis], own, other, price):
            edges[axis], failures = np.insert(own, own.searchsorted(cut), cut), 0
        elif (failures := failures + 1) == 2:
            if len(own) + len(other) > 4:
                return edges[0], edges[1]
            i, j = _best_cross(sums, grid_bits(1, 1))  # No single cut helps on a checkerboard.
            if not i:
                return edges[0], edges[1]
            edges, failures = [np.array([0, i, LATTICE]), np.array([0, j, LATTICE])], 0
        axis = 1 - axis


@kernel()
def cell_bits(sums: Floats, west: int, east: int, south: int, north: int) -> float:
    total, bits = 0.0, 0.0
    for c in range(sums.shape[2]):
        weight = sums[east, north, c] - sums[west, north, c] - sums[east, south, c] + sums[west, south, c]
        if weight > 1e-9:
            total, bits = total + weight, bits - weight * math.log2(weight)
    if total == 0:
        return 0.0
    return bits + total * math.log2(total) + (len(sums[0, 0]) - 1) / 2 * math.log2(1 + total)


@kernel()
def _strip_bits(sums: Floats, west: int, east: int, other: Ints) -> float:
    bits = 0.0
    for j in range(len(other) - 1):
        bits += cell_bits(sums, west, east, other[j], other[j + 1])
    return bits


@kernel()
def _next_cut(sums: Floats, own: Ints, other: Ints, price: float) -> int:
    """The best cut of the costliest strip in which one saves more than `price`; 0 if there is none."""
    costs = np.empty(len(own) - 1)
    for strip in range(len(costs)):
        costs[strip] = _strip_bits(sums, own[strip], own[strip + 1], other)
    for _ in range(len(costs)):
        strip = int(costs.argmax())
        west, east, least, best = own[strip], own[strip + 1], costs[strip] - price, 0
        for cut in range(west + 1, east):
            bits = _strip_bits(sums, west, cut, other) + _strip_bits(sums, cut, east, other)
            if bits < least - GAIN:
                least, best = bits, cut
        if best:
            return best
        costs[strip] = -1.0
    return 0


@kernel()
def _best_cross(sums: Floats, price: float) -> tuple[int, int]:
    """The best pair of one cut on each axis, if it saves more than `price`; else 0, 0."""
    low, high = (
        len(sums) - 1 - LATTICE,
        len(sums) - 1,
    )  # Constants would compile `cell_bits` anew for each mix.
    least, best = cell_bits(sums, low, high, low, high) - price, (0, 0)
    for i in range(1, LATTICE if least > 0 else 0):
        for j in range(1, LATTICE):
            bits = cell_bits(sums, low, i, low, j) + cell_bits(sums, i, high, j, high)
            if bits < least:
                bits += cell_bits(sums, low, i, j, high) + cell_bits(sums, i, high, low, j)
            if bits < least - GAIN:
                least, best = bits, (i, j)
    return best
