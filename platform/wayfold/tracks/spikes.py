"""Dropping the fixes that an object cannot have reached."""

import numpy as np

from wayfold.arrays import Bools, Floats, Ints
from wayfold.kernels import kernel
from wayfold.tracks.measure import MEAN_RADIUS, in_space
from wayfold.tracks.ragged import Tracks

LOOK_BACK = 64
CURVED_FROM = 100_000  # Under this many metres, a chord is its arc to one part in 100,000.


def plausible(tracks: Tracks, max_speed: float) -> Bools:
    """The most fixes that can be kept with no step faster than `max_speed`; of equals, the shortest way.

    Comparing each fix with the last one kept would trust a bad first fix and drop all the rest. This is the
    longest chain instead. It is exact unless more than LOOK_BACK fixes in a row are bad; the chain then
    resumes from the best one so far.
    """
    kept = np.zeros(len(tracks.x), bool)
    _longest_chains(in_space(tracks), tracks.measures, tracks.offsets, max_speed, tracks.geographic, kept)
    return kept


@kernel()
def _longest_chains(
    points: Floats, t: Floats, offsets: Ints, limit: float, curved: bool, kept: Bools
) -> None:
    # For each fix: the best chain that ends there, and the end of the best chain up to there.
    count, length = np.ones(len(t), np.int64), np.zeros(len(t))
    before, best = np.full(len(t), -1), np.arange(len(t))
    for track in range(len(offsets) - 1):
        first, stop = offsets[track], offsets[track + 1]
        for i in range(first + 1, stop):
            for back in range(1, min(i - first, LOOK_BACK + 1) + 1):
                if count[best[i - back]] + 1 < count[i]:
                    break  # No earlier chain is long enough.
                j = i - back if back <= LOOK_BACK else best[i - back]
                step = np.sqrt(
                    (points[0, i] - points[0, j]) ** 2
                    + (points[1, i] - points[1, j]) ** 2
                    + (points[2, i] - points[2, j]) ** 2
                )
                if curved and step > CURVED_FROM:
                    step = 2 * MEAN_RADIUS * np.arcsin(min(step / (2 * MEAN_RADIUS), 1.0))
                better = count[j] + 1 > count[i] or (
                    count[j] + 1 == count[i] and length[j] + step < length[i]
                )
                if better and step <= limit * (t[i] - t[j]):
                    count[i], length[i], before[i] = count[j] + 1, length[j] + step, j
            rival = best[i - 1]
            if count[rival] > count[i] or (count[rival] == count[i] and length[rival] <= length[i]):
                best[i] = rival
        i = best[stop - 1]
        while i >= 0:
            kept[i] = True
            i = before[i]
