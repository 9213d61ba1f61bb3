"""Each trajectory as a probability distribution over a grid, by kernel density estimation."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from wayfold.arrays import Bools, Floats, Floats32, Ints, Ints32
from wayfold.kernels import kernel, map_ranges
from wayfold.methods.ib.grid import Grid
from wayfold.methods.ib.parameters import DensityParameters
from wayfold.tracks import Tracks
from wayfold.tracks.measure import speeds
from wayfold.tracks.ragged import offsets_of

REVISION = 3  # Raise it when the same input would give other densities, so that stored ones are not reused.
REACH = 3.0  # The Gaussian is cut off this many bandwidths from its centre.
HEADING_CONCENTRATION = 2.0
SMALLEST_PROBABILITY = 1e-4  # Or a twentieth of an even spread, where that is less.
NARROWEST_IN_A_PRODUCT = 0.5  # In speed bins. A narrower kernel would make their edges felt.
STRIDES_ACROSS = 32  # Progress is counted in strides of this fraction of the grid, and of a cell at most,
RESOLUTION = 2.0  # or of this many bandwidths if that is more: nearer places blur into one.
BINS_PER_CHUNK = 2**21
BY_DISTANCE, BY_TIME, BY_FIX = range(3)
WEIGHTINGS = {"progress": BY_DISTANCE, "distance": BY_DISTANCE, "time": BY_TIME, "fix": BY_FIX}


@dataclass(frozen=True)
class Densities:
    """One sparse float32 row for each trajectory, which sums to 1."""

    matrix: csr_array
    grid: Grid


def estimate(
    tracks: Tracks,
    parameters: DensityParameters,
    grid: Grid | None = None,
    *,
    threads: int | None = None,
    progress: Callable[[int], None] | None = None,
) -> Densities:
    """Estimate the densities, on a grid fitted to the tracks unless one is given.

    The time is linear in the fixes and in the cells crossed. `progress` gets the trajectories done.
    """
    bandwidth = parameters.bandwidth
    if bandwidth is None:
        raise ValueError("The bandwidth is not set. Pass the parameters through `bandwidth.settled` first.")
    on = grid or Grid.fit(tracks, parameters)
    shape = (on.rows, on.columns, on.directions, on.speeds)
    cell = ((on.x[1] - on.x[0]) / parameters.bins, (on.y[1] - on.y[0]) / parameters.bins)
    stride = min(parameters.bins / STRIDES_ACROSS, 1.0)
    if on.rows > 1 and on.speeds == 1:  # A speed is read at each stride, so it needs short ones.
        stride = max(stride, RESOLUTION * bandwidth)

    def chunk(start: int, stop: int) -> tuple[Floats32, Ints32, Ints]:
        part = tracks.between(start, stop)
        flat = on.projection.project(part) if on.projection else part
        speed = speeds(part) if on.speeds > 1 else np.zeros(len(part.x))
        x, y = _in_cells(flat.x, on.x, parameters.bins), _in_cells(flat.y, on.y, parameters.bins)
        kept = np.ones(len(x), np.bool_)
        if parameters.weighting == "progress":
            kept = _strides(x, y, part.offsets, stride)
        return _estimate(
            x[kept],
            y[kept],
            _in_cells(speed[kept], on.speed, on.speeds),
            part.measures[kept],
            offsets_of(kept)[part.offsets],
            shape,
            cell,
            bandwidth,
            _speed_bandwidth(bandwidth, parameters, on),
            "angle" in parameters.factors,
            WEIGHTINGS[parameters.weighting],
        )

    size = min(max(BINS_PER_CHUNK // on.size, 1), 512)
    values, bins, counts = map(
        np.concatenate, zip(*map_ranges(chunk, len(tracks), size, threads, progress), strict=True)
    )
    starts = offsets_of(counts).astype(np.int32 if len(bins) < 2**31 else np.int64)
    return Densities(csr_array((values, bins, starts), shape=(len(tracks), on.size)), on)


def shares_outside(tracks: Tracks, parameters: DensityParameters, grid: Grid) -> Floats:
    """The share of each trajectory's fixes that lie too far beyond the grid to pass for its border cells."""
    assert parameters.bandwidth is not None
    flat = grid.projection.project(tracks) if grid.projection else tracks
    axes = [
        (flat.x, grid.x, grid.columns, parameters.bandwidth),
        (flat.y, grid.y, grid.rows, parameters.bandwidth),
    ]
    if grid.speeds > 1:
        axes.append(
            (
                speeds(tracks),
                grid.speed,
                grid.speeds,
                _speed_bandwidth(parameters.bandwidth, parameters, grid),
            )
        )
    outside = np.zeros(len(tracks.x), np.bool_)
    for values, (low, high), bins, bandwidth in axes:
        if bins > 1:
            margin = RESOLUTION * bandwidth * (high - low) / bins
            outside |= (values < low - margin) | (values > high + margin)
    return np.bincount(tracks.owners, outside) / tracks.sizes


def _speed_bandwidth(bandwidth: float, parameters: DensityParameters, grid: Grid) -> float:
    """In a product, it covers the same share of a coarser axis."""
    if len(parameters.factors) == 1:
        return bandwidth
    return max(bandwidth * grid.speeds / parameters.bins, NARROWEST_IN_A_PRODUCT)


def _in_cells(values: Floats, limits: tuple[float, float], bins: int) -> Floats:
    """Positions along an axis, with the centre of bin i at i + 0.5, held within the grid."""
    return np.clip((values - limits[0]) * (bins / (limits[1] - limits[0])), 0, bins)


@kernel()
def _strides(x: Floats, y: Floats, offsets: Ints, stride: float) -> Bools:
    """Each trajectory's ends, and every fix a stride from the last one kept. A short one takes shorter strides."""
    kept = np.zeros(len(x), np.bool_)
    for i in range(len(offsets) - 1):
        last, stop = offsets[i], offsets[i + 1]
        least = min(stride, math.hypot(np.ptp(x[last:stop]), np.ptp(y[last:stop])) / 8)
        kept[last] = kept[stop - 1] = True
        for fix in range(last + 1, stop):
            if (x[fix] - x[last]) ** 2 + (y[fix] - y[last]) ** 2 >= least**2:
                kept[fix], last = True, fix
    return kept


@kernel()
def _estimate(
    x: Floats,
    y: Floats,
    speed: Floats,
    t: Floats,
    offsets: Ints,
    shape: tuple[int, int, int, int],
    cell: tuple[float, float],
    bandwidth: float,
    speed_bandwidth: float,
    by_angle: bool,
    weighting: int,
) -> tuple[Floats32, Ints32, Ints]:
    """The values, bins and count of each trajectory's non-zero probabilities."""
    size = shape[0] * shape[1] * shape[2] * shape[3]
    counts = np.zeros(len(offsets) - 1, np.int64)
    values, bins = np.empty(len(counts) * size, np.float32), np.empty(len(counts) * size, np.int32)
    total = np.zeros(size)
    smallest = min(SMALLEST_PROBABILITY, 0.05 / size)
    used = 0
    for i in range(len(counts)):
        a, b = offsets[i], offsets[i + 1]
        _spread(
            _samples(x[a:b], y[a:b], speed[a:b], t[a:b], cell, bandwidth, weighting),
            shape,
            bandwidth,
            speed_bandwidth,
            by_angle,
            total,
        )
        first, kept = used, 0.0
        for j in range(size):
            if total[j] >= smallest:
                bins[used] = j
                kept += total[j]
                used += 1
        for k in range(first, used):
            values[k] = total[bins[k]] / kept
        counts[i] = used - first
        total[:] = 0
    return values[:used].copy(), bins[:used].copy(), counts


@kernel()
def _samples(
    x: Floats,
    y: Floats,
    speed: Floats,
    t: Floats,
    cell: tuple[float, float],
    bandwidth: float,
    weighting: int,
) -> Floats:
    """Rows of x, y, speed, the heading's two components, and a weight. The weights sum to 1.

    Each step is sampled every half bandwidth, so the result does not depend on how often fixes were
    taken. A heading is that of the chord over a cell of the path on either side, which steadies it.
    """
    count = len(x)
    cells = np.zeros(count)  # The path's length up to each fix, in cells.
    weights = np.zeros(count)
    for i in range(1, count):
        dx, dy = x[i] - x[i - 1], y[i] - y[i - 1]
        cells[i] = cells[i - 1] + math.sqrt(dx * dx + dy * dy)
        distance = math.sqrt((dx * cell[0]) ** 2 + (dy * cell[1]) ** 2)
        weights[i] = t[i] - t[i - 1] if weighting == BY_TIME else distance
    at_fixes = weighting == BY_FIX or weights.sum() == 0
    if at_fixes:
        weights[:] = 1
    weights /= weights.sum()
    window = min(1.0, cells[-1] / 8)

    samples = np.empty((count + int(cells[-1] * 2 / bandwidth) + 1, 6))
    used = behind = ahead = 0
    for i in range(count):
        if weights[i] == 0:
            continue
        start = i if at_fixes else i - 1
        pieces = int((cells[i] - cells[start]) * 2 / bandwidth) + 1
        for piece in range(pieces):
            share = (piece + 0.5) / pieces
            here = cells[start] + share * (cells[i] - cells[start])
            behind, x0, y0 = _walk(x, y, cells, behind, here - window)
            ahead, x1, y1 = _walk(x, y, cells, ahead, here + window)
            samples[used, 0] = x[start] + share * (x[i] - x[start])
            samples[used, 1] = y[start] + share * (y[i] - y[start])
            samples[used, 2] = speed[i]
            samples[used, 3] = (x1 - x0) * cell[0]
            samples[used, 4] = (y1 - y0) * cell[1]
            samples[used, 5] = weights[i] / pieces
            used += 1
    return samples[:used]


@kernel(inline="always")
def _walk(x: Floats, y: Floats, cells: Floats, fix: int, wanted: float) -> tuple[int, float, float]:
    """Go on from `fix` to the point `wanted` cells along the path: the last fix passed, and that point."""
    while fix + 1 < len(x) and cells[fix + 1] <= wanted:
        fix += 1
    if fix + 1 == len(x) or wanted <= cells[fix]:
        return fix, x[fix], y[fix]
    share = (wanted - cells[fix]) / (cells[fix + 1] - cells[fix])
    return fix, x[fix] + share * (x[fix + 1] - x[fix]), y[fix] + share * (y[fix + 1] - y[fix])


@kernel(fastmath={"contract"})
def _spread(
    samples: Floats,
    shape: tuple[int, int, int, int],
    bandwidth: float,
    speed_bandwidth: float,
    by_angle: bool,
    total: Floats,
) -> None:
    """Add each sample's kernel to `total`. The kernel is a product of one factor for each axis."""
    rows, columns, directions, speed_bins = shape
    depth = directions * speed_bins
    in_y, in_x, in_direction, in_speed = (
        np.ones(rows),
        np.ones(columns),
        np.ones(directions),
        np.ones(speed_bins),
    )
    line = np.empty(columns * depth)
    for s in range(len(samples)):
        y0, y1 = _gaussian(samples[s, 1], bandwidth, in_y)
        x0, x1 = _gaussian(samples[s, 0], bandwidth, in_x)
        if speed_bins > 1:
            in_speed[:] = 0
            _gaussian(samples[s, 2], speed_bandwidth, in_speed)
        if directions > 1:
            _around(samples[s, 3], samples[s, 4], bandwidth, by_angle, in_direction)
        used = 0
        for column in range(x0, x1):
            for direction in range(directions):
                for k in range(speed_bins):
                    line[used] = in_x[column] * in_direction[direction] * in_speed[k]
                    used += 1
        for row in range(y0, y1):
            weight = samples[s, 5] * in_y[row]
            start = np.uint64((row * columns + x0) * depth)
            for j in range(np.uint64(used)):
                total[start + np.uint64(j)] += weight * line[j]


@kernel(inline="always")
def _gaussian(centre: float, bandwidth: float, out: Floats) -> tuple[int, int]:
    """Write a cut-off Gaussian that sums to 1 within the axis; return the range of bins written."""
    if len(out) == 1:
        return 0, 1
    first = max(math.ceil(centre - 0.5 - REACH * bandwidth), 0)
    stop = min(math.floor(centre - 0.5 + REACH * bandwidth) + 1, len(out))
    # From one bin to the next, the ratio of a Gaussian's values shrinks by a constant factor.
    ratio = math.exp((centre - first - 1) / bandwidth**2)
    shrink = math.exp(-1 / bandwidth**2)
    value, mass = 1.0, 0.0
    for i in range(first, stop):
        out[i] = value
        mass += value
        value *= ratio
        ratio *= shrink
    for i in range(first, stop):
        out[i] *= 1 / mass
    return first, stop


@kernel(inline="always")
def _around(dx: float, dy: float, bandwidth: float, by_angle: bool, out: Floats) -> None:
    """Write a kernel around the circle that sums to 1. Without a heading it is even."""
    length, count = math.sqrt(dx * dx + dy * dy), len(out)
    if length == 0:
        out[:] = 1
    elif by_angle:
        centre = math.atan2(dy, dx) * count / (2 * math.pi)
        out[:] = 0
        for i in range(math.ceil(centre - REACH * bandwidth), math.floor(centre + REACH * bandwidth) + 1):
            out[i % count] += math.exp(-0.5 * ((i - centre) / bandwidth) ** 2)
    else:  # A von Mises kernel at east, north, west and south.
        out[0] = math.exp(HEADING_CONCENTRATION * dx / length)
        out[1] = math.exp(HEADING_CONCENTRATION * dy / length)
        out[2], out[3] = 1 / out[0], 1 / out[1]
    scale = 1 / out.sum()
    for i in range(count):
        out[i] *= scale
