"""Lengths and speeds, in metres and seconds or in a planar dataset's own unit."""

import numpy as np

from wayfold.arrays import Floats
from wayfold.tracks.ragged import Tracks

EQUATOR_RADIUS = 6_378_137.0
MEAN_RADIUS = 6_371_008.8
ECCENTRICITY_SQUARED = 6.69437999014e-3


def earth_centred(lon: Floats, lat: Floats) -> Floats:
    """(3, n) Earth-centred coordinates on WGS 84, in metres. They have no seam and no pole."""
    lam, sine = np.radians(lon), np.sin(np.radians(lat))
    normal = EQUATOR_RADIUS / np.sqrt(1 - ECCENTRICITY_SQUARED * sine**2)
    ring = normal * np.sqrt(1 - sine**2)
    return np.stack([ring * np.cos(lam), ring * np.sin(lam), normal * (1 - ECCENTRICITY_SQUARED) * sine])


def step_lengths(tracks: Tracks) -> Floats:
    """For each fix, the distance from the fix before it; 0 at the start of a trajectory."""
    steps = np.empty(len(tracks.x))
    if tracks.geographic:
        chords = np.linalg.norm(np.diff(earth_centred(tracks.x, tracks.y)), axis=0)
        steps[1:] = 2 * MEAN_RADIUS * np.arcsin(np.minimum(chords / (2 * MEAN_RADIUS), 1))
    else:
        steps[1:] = np.hypot(np.diff(tracks.x), np.diff(tracks.y))
    steps[tracks.offsets[:-1]] = 0
    return steps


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
