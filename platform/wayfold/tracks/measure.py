"""Lengths and speeds, in metres and seconds or in a planar dataset's own unit."""

import numpy as np

from wayfold.arrays import Floats
from wayfold.tracks.ragged import Tracks

EQUATOR_RADIUS = 6_378_137.0
MEAN_RADIUS = 6_371_008.8
ECCENTRICITY_SQUARED = 6.69437999014e-3
SHORT_STEP_DEGREES = 0.1  # Up to here the plane is right to one part in a million.
CACHED_FIXES = 1 << 15


def earth_centred(lon: Floats, lat: Floats) -> Floats:
    """(3, n) Earth-centred coordinates on WGS 84, in metres. They have no seam and no pole."""
    lam, sine = np.radians(lon), np.sin(np.radians(lat))
    normal = EQUATOR_RADIUS / np.sqrt(1 - ECCENTRICITY_SQUARED * sine**2)
    ring = normal * np.sqrt(1 - sine**2)
    return np.stack([ring * np.cos(lam), ring * np.sin(lam), normal * (1 - ECCENTRICITY_SQUARED) * sine])


def in_space(tracks: Tracks) -> Floats:
    """(3, n) coordinates in which a short straight line has its true length."""
    if tracks.geographic:
        return earth_centred(tracks.x, tracks.y)
    return np.stack([tracks.x, tracks.y, np.zeros(len(tracks.x))])


def on_surface(points: Floats, geographic: bool) -> tuple[Floats, Floats]:
    """The inverse of `in_space`, also for a mean of points, which lies just under the surface."""
    x, y, z = points
    if not geographic:
        return x, y
    return np.degrees(np.arctan2(y, x)), np.degrees(
        np.arctan2(z, (1 - ECCENTRICITY_SQUARED) * np.hypot(x, y))
    )


def step_lengths(tracks: Tracks) -> Floats:
    """For each fix, the distance from the fix before it; 0 at the start of a trajectory."""
    steps = np.empty(len(tracks.x))
    for start in range(0, len(steps) - 1, CACHED_FIXES):
        fixes = slice(start, start + CACHED_FIXES + 1)
        x, y = tracks.x[fixes], tracks.y[fixes]
        steps[fixes][1:] = _on_earth(x, y) if tracks.geographic else np.hypot(np.diff(x), np.diff(y))
    steps[tracks.offsets[:-1]] = 0
    return steps


def _on_earth(lon: Floats, lat: Floats) -> Floats:
    """A short step is measured on the plane that touches its middle, which takes one cosine and not five."""
    east, north = np.diff(lon), np.diff(lat)
    ring = np.cos((lat[1:] + lat[:-1]) * (np.pi / 360)) ** 2
    flat = 1 / (1 - ECCENTRICITY_SQUARED * (1 - ring))
    squared = flat * (ring * east**2 + ((1 - ECCENTRICITY_SQUARED) * flat * north) ** 2)
    steps: Floats = np.sqrt(squared) * np.radians(EQUATOR_RADIUS)
    far = np.flatnonzero(np.abs(east) + np.abs(north) > SHORT_STEP_DEGREES)
    ends = earth_centred(lon[far + 1], lat[far + 1]) - earth_centred(lon[far], lat[far])
    steps[far] = 2 * MEAN_RADIUS * np.arcsin(np.minimum(np.linalg.norm(ends, axis=0) / (2 * MEAN_RADIUS), 1))
    return steps


def step_seconds(tracks: Tracks) -> Floats:
    """For each fix, the time since the fix before it; 0 at the start of a trajectory."""
    seconds = np.diff(tracks.measures, prepend=0)
    seconds[tracks.offsets[:-1]] = 0
    return seconds


def lengths(tracks: Tracks) -> Floats:
    """The distance that each trajectory travels."""
    return np.add.reduceat(step_lengths(tracks), tracks.offsets[:-1])


def speeds(tracks: Tracks) -> Floats:
    """For each fix, the speed of the step that ends there; without times, that step's length.

    A trajectory's first fix takes the speed of its first step. A step that takes no time has speed 0.
    """
    speed = step_lengths(tracks)
    if tracks.t is not None:
        seconds = np.diff(tracks.t, prepend=np.inf)
        speed = np.divide(speed, seconds, out=np.zeros_like(speed), where=seconds > 0)
    firsts = tracks.offsets[:-1][tracks.sizes > 1]
    speed[firsts] = speed[firsts + 1]
    return speed
