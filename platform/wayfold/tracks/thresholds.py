"""What counts as a gap, a stop or an impossible speed, judged from how the objects move and report."""

from dataclasses import dataclass

import numpy as np

from wayfold.arrays import Floats
from wayfold.tracks.measure import in_space, step_lengths, step_seconds
from wayfold.tracks.ragged import Tracks

MINUTE, HOUR, DAY = 60, 3_600, 86_400
ROUND_SECONDS = np.array(
    [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30]
    + [MINUTE * n for n in (1, 2, 3, 5, 10, 15, 20, 30)]
    + [HOUR * n for n in (1, 2, 3, 6, 12)]
    + [DAY * n for n in (1, 2, 3, 7, 14, 30, 90, 365)]
)
# On the Earth: a tunnel is no gap, a red light is no stop, and a receiver at rest wanders this far.
LEAST_PAUSE, LEAST_RADIUS = 5 * MINUTE, 30
FASTER_THAN_AIRLINERS = 400
LEAST_TRIP_FIXES = 5


@dataclass(frozen=True)
class Thresholds:
    interval: float  # The median time between fixes.
    cruise: float  # Half of all the distance is covered faster than this.
    gap: float
    stop_duration: float
    stop_radius: float


def round_seconds(seconds: float) -> float:
    return float(ROUND_SECONDS[np.abs(np.log(ROUND_SECONDS / seconds)).argmin()])


def round_number(value: float) -> float:
    """The nearest of 1, 2, 3, 5, 10, 20 and so on."""
    choices = np.array([1, 2, 3, 5, 10]) * 10 ** np.floor(np.log10(value))
    return float(f"{choices[np.abs(np.log(choices / value)).argmin()]:.1g}")


def choose(tracks: Tracks) -> Thresholds:
    """A gap is ten usual intervals, and twice what 95% of intervals stay under.

    A stop lasts five intervals, within the distance that a twentieth of the cruising speed covers meanwhile.
    """
    seconds, steps = step_seconds(tracks), step_lengths(tracks)
    seconds, steps = seconds[seconds > 0], steps[seconds > 0]
    interval, slow = np.quantile(seconds, [0.5, 0.95], method="lower") if len(seconds) else (1.0, 1.0)
    pause, radius = (LEAST_PAUSE, LEAST_RADIUS) if tracks.geographic else (0, 0)
    # Where trips are short, the pauses between them are themselves more than 5% of the intervals.
    gap = round_seconds(max(10 * interval, min(2 * slow, 100 * interval), pause))
    duration = round_seconds(max(5 * interval, pause))
    ordinary = (seconds <= gap) & (steps > 0)
    if tracks.geographic:
        ordinary &= steps < FASTER_THAN_AIRLINERS * seconds
    cruise = _cruise(steps[ordinary], seconds[ordinary])
    reach = max(cruise * duration / 20, radius)
    return Thresholds(float(interval), cruise, gap, duration, round_number(reach) if reach else 1.0)


def _cruise(steps: Floats, seconds: Floats) -> float:
    if not len(steps):
        return 0
    order = np.argsort(steps / seconds)
    travelled = np.cumsum(np.minimum(steps, np.quantile(steps, 0.98))[order])  # A few spikes must not decide.
    middle = order[np.searchsorted(travelled, travelled[-1] / 2)]
    return float(steps[middle] / seconds[middle])


def wildest_speed(tracks: Tracks, usual: Thresholds) -> float | None:
    """The speed of the fastest long step, if it is more than the objects can plausibly do."""
    seconds, steps = step_seconds(tracks), step_lengths(tracks)
    long = (seconds > 0) & (steps > 10 * usual.cruise * usual.interval)
    fastest = float((steps[long] / seconds[long]).max(initial=0))
    limit = 20 * usual.cruise or (FASTER_THAN_AIRLINERS if tracks.geographic else np.inf)
    return fastest if fastest > limit else None


def trips_each(tracks: Tracks, usual: Thresholds) -> float:
    """Roughly how many trips a trajectory that moves at all holds. It needs no compiled kernel."""
    seconds = step_seconds(tracks)
    breaks = seconds > usual.gap
    breaks[tracks.offsets[:-1]] = True
    stretch, clock = np.cumsum(breaks), np.cumsum(np.where(breaks, 0, seconds))
    later = np.minimum(np.searchsorted(clock, clock + usual.stop_duration), len(clock) - 1)
    points = in_space(tracks)
    moving = (stretch[later] == stretch) & (
        np.linalg.norm(points[:, later] - points, axis=0) > usual.stop_radius
    )
    runs = np.cumsum(breaks | ~moving)
    _, firsts, sizes = np.unique(runs, return_index=True, return_counts=True)
    owners = tracks.owners[firsts[sizes > LEAST_TRIP_FIXES]]
    return len(owners) / max(len(np.unique(owners)), 1)
