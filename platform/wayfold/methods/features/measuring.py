"""Measuring the features of every trajectory."""

from dataclasses import dataclass

import numpy as np
import pyproj

from wayfold.arrays import Floats, Ints
from wayfold.kernels import map_ranges
from wayfold.methods.features.catalogue import FEATURES
from wayfold.tracks import Tracks, thresholds
from wayfold.tracks.measure import in_space, step_lengths, step_seconds
from wayfold.tracks.ragged import offsets_of
from wayfold.tracks.resample import sample
from wayfold.tracks.stops import find_stops

type Table = dict[str, Floats]  # A column for each feature, a row for each trajectory.

BATCH_FIXES = 100_000
JUDGED_TRAJECTORIES = 2_000


@dataclass(frozen=True)
class StopRule:
    """To stop is to stay within `radius` for `duration`."""

    radius: float
    duration: float

    @classmethod
    def suiting(cls, tracks: Tracks) -> StopRule:
        """The rule that `prepare` would choose, from how the objects move and report."""
        usual = thresholds.choose(tracks.take(sample(len(tracks), JUDGED_TRAJECTORIES, seed=0)))
        return cls(usual.stop_radius, usual.stop_duration)


def measure(tracks: Tracks, rule: StopRule | None = None) -> Table:
    """Every feature of the catalogue, in its order. A value that is not defined is NaN, never infinite.

    Given the rule, a trajectory's row does not depend on the other trajectories.
    """
    rule = rule or StopRule.suiting(tracks)
    batch = max(1, BATCH_FIXES * len(tracks) // len(tracks.x))
    parts = map_ranges(lambda start, stop: _measure(tracks.between(start, stop), rule), len(tracks), batch)
    return {name: np.concatenate([part[name] for part in parts]) for name in FEATURES}


def _measure(tracks: Tracks, rule: StopRule) -> Table:
    steps = step_lengths(tracks)
    length = np.add.reduceat(steps, tracks.offsets[:-1])
    table = {name: np.full(len(tracks), np.nan) for name in FEATURES}
    table |= {"points": tracks.sizes.astype(np.float64), "length": length}
    table |= _end_to_end(tracks, length) | _winding(tracks, steps, length)
    if tracks.t is not None:
        table |= _pace(tracks, steps, length) | _stops(tracks, rule)
    return table


def _ratio(above: Floats | Ints, below: Floats | Ints) -> Floats:
    ratio: Floats = np.divide(above, below, out=np.full(len(above), np.nan), where=below > 0)
    return ratio


def _end_to_end(tracks: Tracks, length: Floats) -> Table:
    first, last = tracks.offsets[:-1], tracks.offsets[1:] - 1
    x, y = tracks.x, tracks.y
    if tracks.geographic:
        bearing, _, distance = pyproj.Geod(ellps="WGS84").inv(x[first], y[first], x[last], y[last])
    else:
        east, north = x[last] - x[first], y[last] - y[first]
        bearing, distance = np.degrees(np.arctan2(east, north)), np.hypot(east, north)
    distance = np.minimum(distance, length)  # The two are measured in ways that differ in the last digits.
    return {
        "displacement": distance,
        "direction": np.where(distance > 0, (bearing + 360) % 360, np.nan),
        "straightness": _ratio(distance, length),
        "sinuosity": _ratio(length, distance),
    }


def _winding(tracks: Tracks, steps: Floats, length: Floats) -> Table:
    count, owners, points = len(tracks), tracks.owners, in_space(tracks)
    moves = np.flatnonzero(steps > 0)
    follows = owners[moves[1:]] == owners[moves[:-1]]
    before, after = moves[:-1][follows], moves[1:][follows]
    arriving, leaving = (points[:, fixes] - points[:, fixes - 1] for fixes in (before, after))
    if tracks.geographic:  # Following the curve of the Earth is no turn.
        up = points[:, before] / np.linalg.norm(points[:, before], axis=0)
        arriving, leaving = (step - up * (step * up).sum(axis=0) for step in (arriving, leaving))
    sines = np.linalg.norm(np.cross(arriving, leaving, axis=0), axis=0)
    turns, turners = np.arctan2(sines, (arriving * leaving).sum(axis=0)), owners[before]

    cosine = _ratio(np.bincount(turners, np.cos(turns), count), np.bincount(turners, minlength=count))
    mean_step = _ratio(length, tracks.sizes - 1)
    deviations = np.where(tracks.positions > 0, steps - mean_step[owners], 0)
    variation = _ratio(_ratio(np.bincount(owners, deviations**2), tracks.sizes - 2), mean_step**2)
    # Benhamou's formula, multiplied through by 1 - cosine, so that a straight line gives 0.
    squared_half = _ratio(1 - cosine, mean_step * (1 + cosine + variation * (1 - cosine)))
    return {
        "tortuosity": _ratio(np.bincount(turners, turns, count), length),
        "benhamou": 2 * np.sqrt(squared_half),
    }


def _pace(tracks: Tracks, steps: Floats, length: Floats) -> Table:
    """A step that takes no time has no speed."""
    seconds, t = step_seconds(tracks), tracks.measures
    duration = t[tracks.offsets[1:] - 1] - t[tracks.offsets[:-1]]
    timed = seconds > 0
    speeds, owners = steps[timed] / seconds[timed], tracks.owners[timed]
    ranked = np.append(speeds[np.lexsort((speeds, owners))], np.nan)
    counts = np.bincount(owners, minlength=len(tracks))
    starts = offsets_of(counts)[:-1]

    def at(rank: Ints) -> Floats:
        return ranked[np.where(counts > 0, starts + rank, -1)]

    return {
        "duration": duration,
        "mean_speed": _ratio(length, duration),
        "median_speed": (at((counts - 1) // 2) + at(counts // 2)) / 2,
        "max_speed": at(counts - 1),
    }


def _stops(tracks: Tracks, rule: StopRule) -> Table:
    """Waiting to set off, and staying on at the end, are not stops on the way."""
    opens = tracks.positions == 0
    found = find_stops(tracks, opens, rule.radius, rule.duration)
    inner = ~opens[found.first] & ~np.append(opens, True)[found.last + 1]
    first, last, t = found.first[inner], found.last[inner], tracks.measures
    owners, seconds, longest = tracks.owners[first], t[last] - t[first], np.zeros(len(tracks))
    np.maximum.at(longest, owners, seconds)
    return {
        "stops": np.bincount(owners, minlength=len(tracks)).astype(np.float64),
        "stop_duration": np.bincount(owners, seconds, len(tracks)).astype(np.float64),
        "longest_stop": longest,
    }
