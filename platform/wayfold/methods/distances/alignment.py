"""DTW, discrete Fréchet, LCSS, EDR and ERP: one loop over the table of fix pairs, and five recurrences.

One path is compared with a block of eight, one in each lane. A short path in the block repeats its last
fix. A cell depends only on cells above it and to its left, so the padding cannot change a lane's result.
"""

import numpy as np

from wayfold.arrays import Floats
from wayfold.methods.distances.kinds import DTW, EDR, ERP, FRECHET, LCSS
from wayfold.methods.distances.surface import PLANE, Point, arcs, point
from wayfold.methods.lanes import (
    BYTES,
    Lanes,
    at_most,
    inlined,
    load,
    maximum,
    minimum,
    multiply_add,
    store,
    where,
    zeros,
)

# Vector j of each array holds one value of fix j of the eight paths: x, y, z, and the fourth.
type Block = tuple[Floats, Floats, Floats, Floats]

LANES = BYTES // 8
ROUNDING = 1 + 1e-12  # Squaring a tolerance must not turn a tie into a miss.


@inlined
def squared_chords(p: Point, block: Block, j: int, surface: int) -> Lanes:
    x, y = load(block[0], j) - p[0], load(block[1], j) - p[1]
    squared = multiply_add(x, x, y * y)
    if surface != PLANE:
        z = load(block[2], j) - p[2]
        squared = multiply_add(z, z, squared)
    return squared


@inlined
def _skip(kind: int, gaps: Lanes) -> Lanes:
    """What it costs to leave a fix unpaired, which is also how the table's borders grow."""
    if kind == ERP:
        return gaps
    return minimum(maximum(gaps, 1.0), 1.0) * (1.0 if kind == EDR else 0.0 if kind == LCSS else np.inf)


@inlined
def _cell(
    kind: int,
    squared: Lanes,
    before: tuple[Lanes, Lanes, Lanes],
    gaps: tuple[Lanes, Lanes],
    match: float,
    surface: int,
) -> Lanes:
    """The recurrences. Fréchet's table holds squared chords, and LCSS's holds the matches, negated."""
    diagonal, above, left = before
    if kind == DTW:
        return minimum(minimum(diagonal, above), left) + arcs(squared, surface)
    if kind == FRECHET:
        return maximum(minimum(minimum(diagonal, above), left), squared)
    if kind == LCSS:
        return minimum(where(match < squared, above, diagonal - 1.0), left)
    if kind == EDR:
        return minimum(where(match < squared, diagonal + 1.0, diagonal), minimum(above, left) + 1.0)
    return minimum(minimum(diagonal + arcs(squared, surface), above + gaps[0]), left + gaps[1])


@inlined
def _distances(kind: int, cells: Lanes, fixes: int, sizes: Lanes, surface: int) -> Lanes:
    """From the last cells to the distances."""
    if kind == FRECHET:
        return arcs(cells, surface)
    if kind == LCSS:
        return 1.0 + cells / minimum(sizes, fixes)
    return cells / maximum(sizes, fixes) if kind == EDR else cells


@inlined
def _dearest(kind: int, limit: float, fixes: int, sizes: Lanes) -> Lanes:
    """The inverse: a last cell above this gives a distance above the limit."""
    if kind == LCSS:
        return minimum(sizes, fixes) * (limit - 1)
    if kind == EDR:
        return maximum(sizes, fixes) * limit
    return sizes * 0.0 + (limit * limit if kind == FRECHET else limit)


@inlined
def align(
    kind: int,
    path: Floats,
    block: Block,
    width: int,
    sizes: Floats,
    row: Floats,
    tolerance: float,
    limit: float,
    surface: int,
    out: Floats,
) -> None:
    """Write the eight distances to `out`. One that exceeds `limit` comes out as any greater value.

    No step lowers an alignment's cost, except by LCSS's one match a row. So a cell that is too dear in every
    lane leads only to others that are, whatever its exact value, and only the columns from the first to the
    last hopeful cell are filled. Two rows are filled at once, so that the processor need not wait for each
    cell's left neighbour.
    """
    fixes, match, zero = len(path), tolerance * tolerance * ROUNDING, zeros(row)
    dearest = _dearest(kind, limit, fixes, load(sizes, 0))
    store(row, 0, zero)
    for j in range(width):
        store(row, j + 1, load(row, j) + _skip(kind, load(block[3], j)))
    low, high = 0, width
    for i in range(0, fixes, 2):
        most = dearest + (fixes - i) if kind == LCSS else dearest
        if limit < np.inf:
            while low <= high and not at_most(load(row, high) - most, 0.0):
                high -= 1
            while low <= high and not at_most(load(row, low) - most, 0.0):
                low += 1
            if low > high:
                store(out, 0, zero + np.inf)
                return
        k = min(i + 1, fixes - 1)
        p, q, p_gap, q_gap = point(path, i), point(path, k), path[i, 3] - zero, path[k, 3] - zero
        diagonal = load(row, 0)
        upper = diagonal + _skip(kind, p_gap)
        lower = upper + _skip(kind, q_gap)
        store(row, 0, lower)
        if k == i:
            for j in range(max(low - 1, 0), width):
                above, gaps = load(row, j + 1), (p_gap, load(block[3], j))
                squared = squared_chords(p, block, j, surface)
                upper = _cell(kind, squared, (diagonal, above, upper), gaps, match, surface)
                diagonal = above
                store(row, j + 1, upper)
            break
        reached = width
        for j in range(max(low - 1, 0), width):
            above, gap, left = load(row, j + 1), load(block[3], j), upper
            squared = squared_chords(p, block, j, surface)
            upper = _cell(kind, squared, (diagonal, above, left), (p_gap, gap), match, surface)
            squared = squared_chords(q, block, j, surface)
            lower = _cell(kind, squared, (left, upper, lower), (q_gap, gap), match, surface)
            diagonal = above
            store(row, j + 1, lower)
            if j >= high and not at_most(minimum(upper, lower) - most, 0.0):
                reached = j
                break
        high = reached
    for lane in range(LANES):
        out[lane] = row[int(sizes[lane]) * LANES + lane]
    store(out, 0, _distances(kind, load(out, 0), fixes, load(sizes, 0), surface))


@inlined
def lockstep(path: Floats, block: Block, surface: int) -> Lanes:
    """The mean distance between the points of the same index, for paths of one size."""
    total = zeros(path)
    for j in range(len(path)):
        total = total + arcs(squared_chords(point(path, j), block, j, surface), surface)
    return total / len(path)
