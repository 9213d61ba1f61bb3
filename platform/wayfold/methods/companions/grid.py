"""The cells of one snapshot, such that neighbours share a cell or lie in two that touch.

The grid is flat, on the two axes along which the points spread most. Leaving an axis out never lengthens a
distance, so no neighbours are missed anywhere on the Earth. Cells are found by sorting, so empty ones cost nothing.
"""

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.kernels import kernel

MOST_CELLS = 2.0**30  # Along an axis. Up to here, rounding stays within the margin.
MARGIN = 1 + 1e-6
WIDEST_DIGIT = 13


@kernel()
def cells(points: Floats, reach: float) -> tuple[Ints, Ints, Ints]:
    """The points that are present, cell by cell; where each cell starts; and the pairs of cells that touch."""
    order, count = np.empty(len(points), np.int64), 0
    x0 = y0 = z0 = np.inf
    x1 = y1 = z1 = -np.inf
    for i in range(len(points)):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        if x == x:
            order[count] = i
            count += 1
            x0, y0, z0 = x if x < x0 else x0, y if y < y0 else y0, z if z < z0 else z0
            x1, y1, z1 = x if x > x1 else x1, y if y > y1 else y1, z if z > z1 else z1
    if not count:
        return order[:0], np.zeros(1, np.int64), np.empty((0, 2), np.int64)
    across, up, left, bottom, wide, high = 0, 1, x0, y0, x1 - x0, y1 - y0
    if wide <= high and wide < z1 - z0:
        across, left, wide = 2, z0, z1 - z0
    elif high < z1 - z0:
        up, bottom, high = 2, z0, z1 - z0
    scale = 1 / max(reach * MARGIN, max(wide, high) / MOST_CELLS)
    width = int(wide * scale) + 2  # A spare column keeps the ends of two rows apart.
    keys = np.empty(count, np.int64)
    for i in range(count):
        row, column = (points[order[i], up] - bottom) * scale, (points[order[i], across] - left) * scale
        keys[i] = int(row) * width + int(column)
    keys, order = _sorted(keys, order[:count], (int(high * scale) + 1) * width)
    edges, found, previous = np.empty(count + 1, np.int64), 0, -1
    for i in range(count):
        key = keys[i]
        edges[found], keys[found] = i, key
        found += key != previous
        previous = key
    edges[found] = count
    return order, edges[: found + 1], _touching(keys[:found], width)


@kernel()
def _sorted(keys: Ints, values: Ints, bound: int) -> tuple[Ints, Ints]:
    """A radix sort of keys below `bound`, which overwrites its input."""
    bits, digit = 1, 4
    while bound >> bits:
        bits += 1
    while digit < WIDEST_DIGIT and len(keys) >> digit:
        digit += 1
    passes = -(-bits // digit)
    digit = -(-bits // passes)
    mask = (1 << digit) - 1
    spare_keys, spare_values = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    for shift in range(0, bits, digit):
        places, total = np.zeros(mask + 1, np.int32), 0
        for key in keys:
            places[key >> shift & mask] += 1
        for bucket in range(mask + 1):
            places[bucket], total = total, total + places[bucket]
        for i, key in enumerate(keys):
            bucket = key >> shift & mask
            place = places[bucket]
            spare_keys[place], spare_values[place], places[bucket] = key, values[i], place + 1
        keys, values, spare_keys, spare_values = spare_keys, spare_values, keys, values
    return keys, values


@kernel()
def _touching(keys: Ints, width: int) -> Ints:
    """Each cell with the one to its right and the three above it."""
    pairs, found, above = np.empty((4 * len(keys) + 1, 2), np.int64), 0, 0
    for cell in range(len(keys) - 1):
        key = keys[cell]
        pairs[found, 0], pairs[found, 1] = cell, cell + 1
        found += keys[cell + 1] == key + 1
        while above < len(keys) and keys[above] < key + width - 1:
            above += 1
        other = above
        while other < len(keys) and keys[other] <= key + width + 1:
            pairs[found, 0], pairs[found, 1] = cell, other
            found += 1
            other += 1
    return pairs[:found]
