"""Longitudes across 180: bringing them into range, and cutting trajectories there."""

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.tracks.ragged import Tracks


def wrapped(degrees: Floats) -> Floats:
    """Longitudes, or differences of them, within -180 to 180."""
    return degrees - 360 * np.round(degrees / 360)


def crossings(tracks: Tracks) -> Ints:
    """The fixes that are reached across the antimeridian, which is the short way from the fix before."""
    jumps = np.abs(np.diff(tracks.x, prepend=0)) > 180
    jumps[tracks.offsets[:-1]] = False
    return np.flatnonzero(jumps & tracks.geographic)


def split(tracks: Tracks) -> tuple[Tracks, Ints]:
    """Pieces that each stay on one side, with M as their times, and the trajectory that owns each piece."""
    after = crossings(tracks)
    x, y, m = tracks.x, tracks.y, tracks.measures
    edge = np.copysign(180, x[after - 1])
    width = x[after] + 2 * edge - x[after - 1]
    share = np.divide(edge - x[after - 1], width, out=np.zeros(len(after)), where=width != 0)
    twice = np.repeat(after, 2)
    y, m = (
        np.insert(v, twice, np.repeat(v[after - 1] + share * (v[after] - v[after - 1]), 2)) for v in (y, m)
    )
    x = np.insert(x, twice, np.column_stack([edge, -edge]).ravel())
    starts = tracks.offsets + 2 * np.searchsorted(after, tracks.offsets)
    offsets = np.sort(np.concatenate([starts, after + 2 * np.arange(len(after)) + 1]))
    return Tracks(x, y, offsets, m, tracks.geographic), np.searchsorted(
        starts, offsets[:-1], side="right"
    ) - 1
