"""Lower bounds on the distances, from a few numbers about each path, and the pairs that they cannot rule out.

All use straight lines, which are never longer than arcs. The distance to a box is convex, so its mean over a
path's points is at least its value at their centroid.
"""

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.kernels import kernel
from wayfold.methods.distances import kinds
from wayfold.methods.distances.alignment import LANES
from wayfold.methods.distances.paths import Paths
from wayfold.methods.distances.surface import point, squared_chord
from wayfold.methods.lanes import (
    Lanes,
    at_most,
    inlined,
    lean,
    load,
    lowest_bit,
    maximum,
    minimum,
    multiply_add,
    root,
    where,
    zeros,
)
from wayfold.tracks.measure import MEAN_RADIUS

# The columns of a summary. The first five are x, y and z. For lockstep, HEAD and TAIL are the sums over each
# half of the points, divided by the size. FROM and TO are the first and last times; for ERP, TO is the total.
LOW, HIGH, HEAD, TAIL, CENTRE = range(0, 15, 3)
SIZE, FROM, TO, MARGIN, COLUMNS = range(15, 20)
WORTH_COUNTING = 48  # With fewer fixes, an alignment is quicker than the count of those that may match.
SLACK = 1e-6  # Arcs are right to 1e-7, and a bound must not lose a pair to that.


def summaries(paths: Paths) -> Floats:
    out = np.zeros((len(paths), COLUMNS))
    _summarise(paths.points, paths.offsets, paths.kind, paths.geographic, out)
    return out


def side_by_side(summary: Floats, blocks: Ints) -> Floats:
    """For each block of eight paths, a vector for each column."""
    return np.ascontiguousarray(summary[blocks].transpose(0, 2, 1)).reshape(-1)


@kernel()
def _summarise(points: Floats, offsets: Ints, kind: int, geographic: bool, out: Floats) -> None:
    for path in range(len(out)):
        first, stop = offsets[path], offsets[path + 1]
        size, bulge, reach = stop - first, 0.0, 0.0
        for i in range(first, stop):
            reach = max(reach, abs(points[i, 0]) + abs(points[i, 1]) + abs(points[i, 2]))
            if (
                geographic
                and i > first
                and kind in (kinds.SSPD, kinds.DYNAMICS, kinds.COINCIDENCE, kinds.HAUSDORFF)
            ):
                bulge = max(bulge, squared_chord(point(points, i - 1), point(points, i)) / (4 * MEAN_RADIUS))
            out[path, TO] = points[i, 3] + (out[path, TO] if kind == kinds.ERP else 0.0)
        for axis in range(3):
            low, high, head, tail = np.inf, -np.inf, 0.0, 0.0
            for i in range(first, stop):
                value = points[i, axis]
                low, high = min(low, value), max(high, value)
                head, tail = (head + value, tail) if i - first < size // 2 else (head, tail + value)
            out[path, LOW + axis], out[path, HIGH + axis] = low, high
            out[path, CENTRE + axis] = min(max((head + tail) / size, low), high)
            out[path, HEAD + axis] = head / size if kind == kinds.LOCKSTEP else points[first, axis]
            out[path, TAIL + axis] = tail / size if kind == kinds.LOCKSTEP else points[stop - 1, axis]
        out[path, SIZE], out[path, FROM] = size, points[first, 3]
        out[path, MARGIN] = bulge + reach * 1e-13


@inlined
def _between(
    own: Floats, low: int, high: int, others: Floats, at: int, other_low: int, other_high: int
) -> Lanes:
    """The distance between two boxes, given by the columns of their corners. A point is its own two corners."""
    squared = zeros(others)
    for axis in range(3):
        below, above = (
            load(others, at + other_low + axis) - own[high + axis],
            own[low + axis] - load(others, at + other_high + axis),
        )
        gap = maximum(maximum(below, above), 0.0)
        squared = multiply_add(gap, gap, squared)
    return root(squared)


@inlined
def _size(value: Lanes) -> Lanes:
    return maximum(value, 0.0 - value)


@inlined
def _bounds(kind: int, tolerance: float, own: Floats, others: Floats, at: int) -> Lanes:
    """The margins cover rounding, and the steps that bulge out of their boxes on the sphere."""
    sizes, margin = load(others, at + SIZE), load(others, at + MARGIN) + float(own[MARGIN])
    size, first, last = float(own[SIZE]), float(own[FROM]), float(own[TO])
    if kind == kinds.ERP:
        totals = load(others, at + TO)
        return _size(totals - last) - (totals + last) * SLACK
    if kind in (kinds.LCSS, kinds.EDR, kinds.ROUTE, kinds.DYNAMICS, kinds.COINCIDENCE):
        gap = _between(own, LOW, HIGH, others, at, LOW, HIGH) - margin
        if kind == kinds.COINCIDENCE:
            shared = minimum(load(others, at + TO), last) - maximum(load(others, at + FROM), first)
            return where(shared < 0.0, gap + np.inf, gap)
        if kind in (kinds.LCSS, kinds.EDR):
            unpaired = _size(sizes - size) / maximum(sizes, size) * (kind == kinds.EDR)
            return where(tolerance * (1 + SLACK) < gap, zeros(others) + 1.0, unpaired)
        return gap
    ends = strays = zeros(others)
    if kind in (kinds.LOCKSTEP, kinds.DTW, kinds.FRECHET):
        head = _between(own, HEAD, HEAD, others, at, HEAD, HEAD)
        tail = _between(own, TAIL, TAIL, others, at, TAIL, TAIL)
        adds = kind == kinds.LOCKSTEP or (kind == kinds.DTW and size > 1)
        ends = head + tail if adds else maximum(head, tail)
    if kind in (kinds.DTW, kinds.SSPD):
        there = _between(own, CENTRE, CENTRE, others, at, LOW, HIGH) - margin
        back = _between(own, LOW, HIGH, others, at, CENTRE, CENTRE) - margin
        strays = (there + back) * 0.5 if kind == kinds.SSPD else maximum(there * size, back * sizes)
    elif kind != kinds.LOCKSTEP:
        for side in range(LOW, HIGH + 3):
            strays = maximum(strays, _size(load(others, at + side) - own[side]))
    return maximum(ends, strays) - margin


@lean
def _near_box(points: Floats, start: int, stop: int, summary: Floats, tolerance: float) -> int:
    """How many fixes are within the tolerance of a path's box. No others can be matched."""
    count = 0
    for i in range(start, stop):
        squared = 0.0
        for axis in range(3):
            squared += (
                max(summary[LOW + axis] - points[i, axis], points[i, axis] - summary[HIGH + axis], 0.0) ** 2
            )
        count += squared <= tolerance * tolerance * (1 + SLACK)
    return count


@lean
def shortlist(
    own: tuple[Floats, Ints, Floats],
    rows: Ints,
    limits: Floats,
    counts: Ints,
    theirs: tuple[Floats, Ints, Floats],
    order: Ints,
    columns: Floats,
    kind: int,
    tolerance: float,
    blocks: Ints,
    owners: Ints,
) -> int:
    """For each row, list in `blocks` those of the first `counts` of `order` that may be within its limit.

    `own` and `theirs` are points, offsets and summaries, and `columns` holds the latter side by side in that
    order. A row's last block repeats its last path. Gives the number of blocks, and notes each one's row.
    """
    (points, offsets, summary), (other_points, other_offsets, other_summary) = own, theirs
    used = 0
    for r in range(len(rows)):
        i, limit, first = rows[r], limits[r] * (1 + SLACK), used
        for b in range((counts[r] + LANES - 1) // LANES):
            bits = at_most(_bounds(kind, tolerance, summary[i], columns, b * COLUMNS), limit)
            while bits:
                place = b * LANES + lowest_bit(bits)
                bits &= bits - 1
                if place >= counts[r]:
                    break
                j = order[place]
                n, m = summary[i, SIZE], other_summary[j, SIZE]
                if kind in (kinds.LCSS, kinds.EDR) and min(n, m) > WORTH_COUNTING:
                    matches = min(
                        _near_box(points, offsets[i], offsets[i + 1], other_summary[j], tolerance),
                        _near_box(
                            other_points, other_offsets[j], other_offsets[j + 1], summary[i], tolerance
                        ),
                    )
                    if 1 - matches / (min(n, m) if kind == kinds.LCSS else max(n, m)) > limit:
                        continue
                blocks[used] = j
                used += 1
        while used % LANES:
            blocks[used] = blocks[used - 1]
            used += 1
        for b in range(first // LANES, used // LANES):
            owners[b] = r
    return used // LANES
