"""Following planar trajectories from cell to cell."""

import numpy as np

from wayfold.arrays import Bytes, Floats, Ints
from wayfold.kernels import kernel
from wayfold.methods.movements.trips import ROW, Trips
from wayfold.tracks import Tracks
from wayfold.tracks.ragged import offsets_of

MARGIN = 0.25  # Of a cell.


def walk(tracks: Tracks, slices: Ints) -> tuple[Trips, Floats]:
    """The trips of those trajectories that leave their first cell. Coordinates are in cells.

    Also (cells of the trips, 2): the point halfway between where a trip enters each cell and where it leaves.
    """
    crossed = np.abs(np.diff(np.floor(tracks.x))) + np.abs(np.diff(np.floor(tracks.y)))
    crossed[tracks.offsets[1:-1] - 1] = 0
    room = int(crossed.sum()) + 1
    steps, middles = np.empty(room, np.uint8), np.empty((room + len(tracks), 2))
    sizes = _walk(tracks.x, tracks.y, tracks.offsets, steps, middles)
    moved = np.flatnonzero(sizes)
    column, row = (
        np.floor(values[tracks.offsets[moved]]).astype(np.int64) for values in (tracks.x, tracks.y)
    )
    offsets = offsets_of(sizes[moved])
    trips = Trips(
        row * ROW + column, steps[: offsets[-1]], offsets, np.ones(len(moved), np.int64), slices[moved]
    )
    return trips, middles[: offsets[-1] + len(moved)]


@kernel()
def _exit(start: float, end: float, low: float, margin: float) -> float:
    """The share of a step at which it is more than `margin` outside the cell from `low`; infinite if it never is."""
    if low - margin <= end < low + 1 + margin:
        return np.inf
    border = low - margin if end < low else low + 1 + margin
    return min(max((border - start) / (end - start), 0.0), 1.0) if end != start else 1.0


@kernel()
def _walk(x: Floats, y: Floats, offsets: Ints, steps: Bytes, middles: Floats) -> Ints:
    """A trajectory leaves a cell only once it is `MARGIN` beyond it, so jitter along a border makes no steps.

    After its last fix, one that has moved at all steps into the cell that truly holds that fix.
    """
    sizes = np.zeros(len(offsets) - 1, np.int64)
    taken = visits = 0
    for track in range(len(sizes)):
        first, last = offsets[track], offsets[track + 1] - 1
        column, row, entered_x, entered_y = np.floor(x[first]), np.floor(y[first]), x[first], y[first]
        for i in range(first, last + 1):
            j = min(i + 1, last)
            margin = 0.0 if i == last and sizes[track] else MARGIN
            while True:
                across, up = _exit(x[i], x[j], column, margin), _exit(y[i], y[j], row, margin)
                share = min(across, up)
                if share > 1:
                    break
                left_x, left_y = x[i] + share * (x[j] - x[i]), y[i] + share * (y[j] - y[i])
                middles[visits, 0], middles[visits, 1] = (entered_x + left_x) / 2, (entered_y + left_y) / 2
                if across <= up:
                    steps[taken], column = (2, column - 1) if x[j] < column else (0, column + 1)
                else:
                    steps[taken], row = (3, row - 1) if y[j] < row else (1, row + 1)
                entered_x, entered_y, taken, visits = left_x, left_y, taken + 1, visits + 1
                sizes[track] += 1
        if sizes[track]:
            middles[visits, 0], middles[visits, 1] = (entered_x + x[last]) / 2, (entered_y + y[last]) / 2
            visits += 1
    return sizes
