"""Finding where objects stay."""

from dataclasses import dataclass

import numpy as np

from wayfold.arrays import Bools, Floats, Ints
from wayfold.kernels import kernel
from wayfold.tracks.measure import in_space
from wayfold.tracks.ragged import Tracks


@dataclass(frozen=True)
class Stops:
    """Stop i holds the fixes from `first[i]` to `last[i]`, both included."""

    first: Ints
    last: Ints
    centres: Floats  # (3, stops), as `in_space` gives them.


def find_stops(tracks: Tracks, opens: Bools, radius: float, duration: float) -> Stops:
    """Runs of fixes that stay within `radius` of their first for at least `duration`.

    `opens` marks the fixes that begin a trajectory or follow a gap. No stop spans one, so a stop ends at its
    own last fix. A stop that begins where the one before it ended is part of it: a ship swings at anchor.
    """
    points = in_space(tracks)
    first, last = _stays(points, tracks.measures, opens, float(radius), float(duration))
    if not len(first):
        return Stops(first, last, np.zeros((3, 0)))
    edges = np.column_stack([first, last + 1]).ravel()
    sums = np.add.reduceat(points, edges[edges < len(opens)], axis=1)[:, ::2]
    return Stops(first, last, sums / (last - first + 1))


@kernel()
def _apart(points: Floats, i: int, j: int) -> float:
    x, y, z = points[0, i] - points[0, j], points[1, i] - points[1, j], points[2, i] - points[2, j]
    return float(np.sqrt(x * x + y * y + z * z))


@kernel()
def _stays(points: Floats, t: Floats, opens: Bools, radius: float, duration: float) -> tuple[Ints, Ints]:
    first, last = np.empty(len(t) // 2, np.int64), np.empty(len(t) // 2, np.int64)
    found = i = due = 0
    while i < len(t):
        # A stop from i must hold the first fix that is `duration` later, which rules out most i at once.
        due = max(due, i)
        while t[due] - t[i] < duration and due + 1 < len(t) and not opens[due + 1]:
            due += 1
        j = i
        if t[due] - t[i] >= duration and _apart(points, i, due) <= radius:
            while j + 1 < len(t) and not opens[j + 1] and _apart(points, i, j + 1) <= radius:
                j += 1
        if t[j] - t[i] < duration:
            i += 1
            continue
        if found and last[found - 1] == i - 1 and not opens[i] and _apart(points, i, i - 1) <= 2 * radius:
            last[found - 1] = j
        else:
            first[found], last[found] = i, j
            found += 1
        i = j + 1
    return first[:found].copy(), last[:found].copy()
