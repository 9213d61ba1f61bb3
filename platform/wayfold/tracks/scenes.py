"""Generated trajectories, for the demo, the tests and the benchmarks. All are planar, in metres."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wayfold.arrays import Floats, Ints
from wayfold.tracks.ragged import Tracks, offsets_of
from wayfold.tracks.resample import along

ARMS = ("south", "east", "north", "west")
# Ways through the junction for traffic from the south that keeps right, and the arms turned past.
TURNS = (
    (1, [(9, -100), (9, -22), (12, -12), (22, -9), (100, -9)]),
    (2, [(6, -100), (6, -20), (6, 0), (6, 20), (6, 100)]),
    (3, [(3, -100), (3, -12), (-2, -2), (-12, 3), (-100, 3)]),
)


@dataclass(frozen=True)
class Scene:
    tracks: Tracks
    labels: NDArray[np.str_] | None = None


def crossroads(count: int = 600, seed: int = 0) -> Scene:
    """Cars that cross a four-way junction by twelve labelled routes, with 12 to 40 fixes each."""
    rng = np.random.default_rng(seed)
    arm, turn = np.divmod(rng.permutation(count) % 12, 3)
    ways = np.array([way for _, way in TURNS]) @ [1, 1j]
    lane = rng.normal(0, 1.0, (count, 2)) @ [1, 1j]
    corners = (ways[turn] + lane[:, None]) * (1j**arm)[:, None]
    names = np.array([[f"{ARMS[a]} to {ARMS[(a + past) % 4]}" for past, _ in TURNS] for a in range(4)])
    return Scene(_drive(corners, rng.integers(12, 41, count), 0.5, 0.35, rng), names[arm, turn])


def lone_outlier(seed: int = 0) -> Scene:
    """A road with two lanes, a side road, and one car that leaves the side road for a field.

    Equal-sized clusters lose least, so the greedy merges hide that car before they join the two lanes.
    """
    rng = np.random.default_rng(seed)
    road, side, field = np.array([[0, 100, 200], [100j, 100 + 70j, 200 + 100j], [100j, 100 + 70j, 200 + 35j]])
    corners = np.repeat([road, road + 4j, side, field], [20, 20, 20, 1], axis=0)
    corners += 1j * rng.normal(0, 0.4, (len(corners), 1))
    labels = np.repeat(["road", "side road", "outlier"], [40, 20, 1])
    return Scene(_drive(corners, rng.integers(20, 31, len(corners)), 0.5, 0.3, rng), labels)


def city_trips(count: int = 2000, seed: int = 0) -> Scene:
    """Unlabelled taxi trips of 10 to 50 fixes between busy places, along a grid of streets."""
    rng = np.random.default_rng(seed)
    places = rng.normal(0, 2500, (40, 2))
    popularity = rng.dirichlet(np.full(len(places), 0.8))
    ends = places[rng.choice(len(places), (2, count), p=popularity)] + rng.normal(0, 500, (2, count, 2))
    (x0, y0), (x1, y1) = (np.round(ends / 100) * 100).transpose(0, 2, 1)
    avenue = np.round((x0 + rng.random(count) * (x1 - x0)) / 800) * 800
    street = np.round((y0 + rng.random(count) * (y1 - y0)) / 800) * 800
    corners = np.stack([x0, avenue, avenue, x1, x1], 1) + 1j * np.stack([y0, y0, street, street, y1], 1)
    return Scene(_drive(corners, rng.integers(10, 51, count), 15.0, 10.0, rng))


def _drive(
    corners: NDArray[np.complex128], sizes: Ints, interval: float, noise: float, rng: np.random.Generator
) -> Tracks:
    """Noisy fixes at an uneven pace along each row of corners, which are given as x + iy."""
    count, width = corners.shape
    ways = Tracks(corners.real.ravel(), corners.imag.ravel(), np.arange(count + 1) * width)
    pace = np.cumsum(rng.uniform(0.6, 1.4, (count, sizes.max())), axis=1)
    pace -= pace[:, :1]
    shares = np.minimum(pace / pace[np.arange(count), sizes - 1, None], 1)
    kept = np.arange(sizes.max()) < sizes[:, None]
    x, y = along(ways, shares)[kept].T + rng.normal(0, noise, (2, sizes.sum()))
    t: Floats = (rng.integers(0, 3600, (count, 1)) + interval * np.arange(sizes.max()))[kept]
    return Tracks(np.ascontiguousarray(x), np.ascontiguousarray(y), offsets_of(sizes), t)
