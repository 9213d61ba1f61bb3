"""Generated trajectories whose parts matter more than their wholes. All are planar, in metres."""

import numpy as np
from numpy.typing import NDArray

from wayfold.tracks.ragged import Tracks
from wayfold.tracks.scenes import Scene

type Places = NDArray[np.complex128]  # x + iy
KINDS = ("cattle", "deer", "elk")
FIXES = 60
# The pasture where each kind grazes, then its trail. Deer and elk share one, in opposite directions.
PASTURES = np.array([600 + 2300j, 500 + 500j, 3500 + 2300j])
TRAILS = np.array([[1100 + 2600j, 2900 + 2900j], [1200 + 900j, 2900 + 1800j], [2900 + 1800j, 1200 + 900j]])
# The two passes that `migration` leads through.
PASSES = np.array([[1000 + 500j, 3000 + 900j], [1000 + 2500j, 3000 + 2100j]])


def herds(count: int = 90, seed: int = 0) -> Scene:
    """Labelled animals of three kinds. Each grazes in its kind's pasture, walks its trail, and strays off."""
    rng = np.random.default_rng(seed)
    kinds = np.arange(count) % len(KINDS)
    grazing = PASTURES[kinds, None] + _scatter(rng, 120, count, 1) + _wander(rng, 45, count, FIXES // 2)
    trail = _walk(rng, TRAILS[kinds], FIXES // 3)
    straying = trail[:, -1:] + _wander(rng, 90, count, FIXES // 6)
    return Scene(_tracks(np.hstack([grazing, trail, straying])), np.array(KINDS)[kinds])


def migration(count: int = 80, seed: int = 0) -> Scene:
    """Unlabelled animals that come from anywhere, share one of two passes, and go their own ways again."""
    rng = np.random.default_rng(seed)
    passes = PASSES[np.arange(count) % len(PASSES)]
    turns = np.exp(1j * rng.uniform(-1.9, 1.9, (count, 2))) * rng.uniform(400, 900, (count, 2))
    origins, goals = passes[:, 0] - turns[:, 0], passes[:, 1] + turns[:, 1]
    legs = np.column_stack([origins, passes[:, 0]]), passes, np.column_stack([passes[:, 1], goals])
    return Scene(_tracks(np.hstack([_walk(rng, leg, FIXES // 3) for leg in legs])))


def _scatter(rng: np.random.Generator, spread: float, count: int, fixes: int) -> Places:
    places: Places = rng.normal(0, spread, (count, fixes, 2)) @ np.array([1, 1j])
    return places


def _wander(rng: np.random.Generator, step: float, count: int, fixes: int) -> Places:
    return _scatter(rng, step, count, fixes).cumsum(axis=1)


def _walk(rng: np.random.Generator, ways: Places, fixes: int) -> Places:
    start, stop = (ways + _scatter(rng, 25, len(ways), 1)).T[..., None]
    line: Places = start + (stop - start) * np.arange(fixes) / fixes
    return line + _scatter(rng, 6, len(ways), fixes)


def _tracks(places: Places) -> Tracks:
    count, fixes = places.shape
    t = np.tile(600 * np.arange(fixes, dtype=np.float64), count)
    return Tracks(places.real.ravel(), places.imag.ravel(), np.arange(count + 1) * fixes, t)
