"""Moving trajectories along the time axis, so that like ones come together."""

from dataclasses import dataclass, replace

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.errors import WayfoldError
from wayfold.methods.cube.calendar import cycle_starts
from wayfold.methods.cube.parameters import CYCLES, CubeParameters
from wayfold.tracks import Tracks
from wayfold.tracks.antimeridian import wrapped
from wayfold.tracks.ragged import offsets_of, spans
from wayfold.tracks.thresholds import DAY, HOUR

# No cycle is shorter, whatever the clocks do.
SHORTEST = {"hour": HOUR / 2, "day": DAY / 2, "week": 5 * DAY, "month": 25 * DAY, "season": 80 * DAY}
SHORTEST["year"] = 300 * DAY
MOST_PROBES = 2_000_000


@dataclass(frozen=True)
class Cube:
    pieces: Tracks  # The trajectories, or with `wrap` their parts in each cycle. Their times are as recorded.
    owners: Ints  # The trajectory of each piece.
    heights: Floats  # The transformed time of each fix: seconds or, aligned at both ends, a share.


def transform(tracks: Tracks, parameters: CubeParameters) -> Cube:
    time, owners = parameters.time, np.arange(len(tracks))
    if parameters.wrap and time in CYCLES:
        tracks, owners = _split(tracks, _boundaries(tracks, time, parameters.timezone))
    t = tracks.measures
    first, last = t[tracks.offsets[:-1]], t[tracks.offsets[1:] - 1]
    if time == "recorded":
        return Cube(tracks, owners, t)
    zero = (
        cycle_starts(first, time, parameters.timezone) if time in CYCLES else last if time == "end" else first
    )
    heights = t - np.repeat(zero, tracks.sizes)
    if time == "both":
        heights /= np.repeat(np.where(last > first, last - first, 1), tracks.sizes)
    return Cube(tracks, owners, heights)


def _boundaries(tracks: Tracks, cycle: str, zone: str) -> Floats:
    """The start of every cycle that some trajectory has a part in, ascending."""
    first, last = tracks.measures[tracks.offsets[:-1]], tracks.measures[tracks.offsets[1:] - 1]
    counts = ((last - first) // SHORTEST[cycle]).astype(np.int64)
    if counts.sum() > MOST_PROBES:
        raise WayfoldError(
            f"The trajectories last too long to be split at every {cycle}. Choose a longer cycle, or do not wrap."
        )
    probes = np.repeat(first, counts) + SHORTEST[cycle] * spans(1, counts)
    return np.unique(cycle_starts(np.concatenate([first, probes, last]), cycle, zone))


def _split(tracks: Tracks, boundaries: Floats) -> tuple[Tracks, Ints]:
    """At each boundary, an interpolated fix ends one piece and begins the next."""
    t = tracks.measures
    cycles = np.searchsorted(boundaries, t, side="right")
    crossed = np.where(tracks.positions > 0, np.diff(cycles, prepend=0), 0)
    after = np.repeat(np.arange(len(t)), crossed)
    when = boundaries[cycles[after - 1] + spans(0, crossed)]
    share = (when - t[after - 1]) / (t[after] - t[after - 1])
    east = tracks.x[after] - tracks.x[after - 1]
    x = tracks.x[after - 1] + share * (wrapped(east) if tracks.geographic else east)
    y = tracks.y[after - 1] + share * (tracks.y[after] - tracks.y[after - 1])

    copies = 1 + (when < t[after])  # A fix on the boundary begins its piece itself.
    places = np.repeat(after, copies)
    x, y, t = (
        np.insert(old, places, np.repeat(new, copies))
        for old, new in ((tracks.x, wrapped(x) if tracks.geographic else x), (tracks.y, y), (t, when))
    )
    starts = tracks.offsets + np.searchsorted(places, tracks.offsets)
    offsets = np.sort(np.concatenate([starts, after + offsets_of(copies)[:-1] + 1]))
    owners = np.searchsorted(starts, offsets[:-1], side="right") - 1
    return replace(tracks, x=x, y=y, t=t, offsets=offsets), owners
