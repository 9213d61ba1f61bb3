"""Fewer points: at even distances along each trajectory, every few fixes, or a sample of trajectories."""

from collections.abc import Iterable

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.tracks.measure import in_space, step_lengths
from wayfold.tracks.ragged import Tracks, offsets_of


def along(tracks: Tracks, shares: Floats) -> Floats:
    """(trajectories, shares, 2): the point at each share of a planar trajectory's length.

    `shares` is one row for all trajectories, or a row for each.
    """
    return _interpolated(tracks, shares, [tracks.x, tracks.y])


def evenly(tracks: Tracks, points: int) -> Floats:
    """(trajectories, points, 2): each planar trajectory from end to end in equal steps."""
    return along(tracks, np.linspace(0, 1, points))


def evenly_in_space(tracks: Tracks, points: int) -> Floats:
    """(trajectories, points, 3): the same for any trajectories, in the coordinates of `in_space`."""
    return _interpolated(tracks, np.linspace(0, 1, points), in_space(tracks))


def _interpolated(tracks: Tracks, shares: Floats, axes: Iterable[Floats]) -> Floats:
    steps = step_lengths(tracks)
    steps[tracks.offsets[:-1]] = 1  # Keeps one trajectory's end apart from the next one's start.
    travelled = np.cumsum(steps)
    start, end = travelled[tracks.offsets[:-1], None], travelled[tracks.offsets[1:] - 1, None]
    wanted = start + shares * (end - start)
    return np.stack([np.interp(wanted, travelled, axis) for axis in axes], axis=-1)


def thinned(tracks: Tracks, stride: int) -> Tracks:
    """Every `stride`-th fix of each trajectory, and its last."""
    kept = tracks.positions % stride == 0
    kept[tracks.offsets[1:] - 1] = True
    return tracks.at(np.flatnonzero(kept), offsets_of(kept)[tracks.offsets])


def sample(count: int, size: int, seed: int) -> Ints:
    """At most `size` of `count` indices, ascending."""
    return np.sort(np.random.default_rng(seed).permutation(count)[:size])
