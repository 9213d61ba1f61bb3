"""Points at even distances along each trajectory."""

import numpy as np

from wayfold.arrays import Floats
from wayfold.tracks.measure import step_lengths
from wayfold.tracks.ragged import Tracks


def along(tracks: Tracks, shares: Floats) -> Floats:
    """(trajectories, shares, 2): the point at each share of a planar trajectory's length.

    `shares` is one row for all trajectories, or a row for each.
    """
    steps = step_lengths(tracks)
    steps[tracks.offsets[:-1]] = 1  # Keeps one trajectory's end apart from the next one's start.
    travelled = np.cumsum(steps)
    start, end = travelled[tracks.offsets[:-1], None], travelled[tracks.offsets[1:] - 1, None]
    wanted = start + shares * (end - start)
    return np.stack([np.interp(wanted, travelled, tracks.x), np.interp(wanted, travelled, tracks.y)], axis=-1)


def evenly(tracks: Tracks, points: int) -> Floats:
    """(trajectories, points, 2): each planar trajectory from end to end in equal steps."""
    return along(tracks, np.linspace(0, 1, points))
