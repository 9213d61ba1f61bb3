"""Labelled scenes with any number of routes, for judging the defaults. All are about 1,000 units wide."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wayfold.arrays import Floats, Ints
from wayfold.tracks import Tracks

type Way = NDArray[np.complex128]  # Corners, as x + iy.
type Layout = Callable[[int, np.random.Generator], list[Way]]

SIDE = 1000.0


def curves(routes: int, rng: np.random.Generator) -> list[Way]:
    """Arcs between random places, which cross each other freely."""
    ways: list[Way] = []
    along = np.linspace(0, 1, 12)
    while len(ways) < routes:
        start, bend, end = rng.uniform(0, SIDE, (3, 2)) @ [1, 1j]
        if abs(end - start) > 0.4 * SIDE:
            ways.append((1 - along) ** 2 * start + 2 * along * (1 - along) * bend + along**2 * end)
    return ways


def streets(routes: int, rng: np.random.Generator) -> list[Way]:
    """Routes with one turn on a grid of streets, which share long stretches."""
    blocks = 2 + int(np.sqrt(routes) / 2)
    ways: dict[tuple[int, ...], Way] = {}
    while len(ways) < routes:
        (x0, x1), (y0, y1) = (rng.choice(blocks + 1, 2, replace=False) for _ in range(2))
        corner = (x0, y1) if rng.random() < 0.5 else (x1, y0)
        ways[x0, y0, *corner, x1, y1] = np.array([(x0, y0), corner, (x1, y1)]) @ [1, 1j] * SIDE / blocks
    return list(ways.values())


def lanes(routes: int, rng: np.random.Generator) -> list[Way]:
    """The parallel lanes of two carriageways as a camera sees them, closer together in the distance."""
    back = np.arange(routes) >= routes // 2
    across = np.cumsum(np.geomspace(1, 2.5, routes)) + 4 * back
    ways = np.array([0, SIDE + 30j]) + 1j * SIDE * across[:, None] / across[-1]
    return list(np.where(back[:, None], ways[:, ::-1], ways))


def avenues(routes: int, rng: np.random.Generator) -> list[Way]:
    """Streets on which every other route has a twin in the next lane, so there are groups within groups."""
    ways = streets(routes - routes // 3, rng)
    return ways + [way + 0.04 * SIDE * (1 + 1j) for way in ways[: routes // 3]]


@dataclass(frozen=True)
class Recipe:
    """`width` is the deviation of a trajectory from its route, and `noise` that of a fix from its trajectory.

    The busiest route has `skew` times the traffic of the quietest, and each has three trajectories or more.
    With `stops`, each trajectory halts once, anywhere, while its logger goes on.
    """

    layout: Layout
    routes: int
    count: int
    width: float
    noise: float = 3.0
    skew: float = 1.0
    stops: bool = False

    def __str__(self) -> str:
        return (
            f"{self.layout.__name__}, {self.routes} routes, {self.count:,} tracks, "
            f"width {self.width:g}, noise {self.noise:g}, skew {self.skew:g}{', stops' if self.stops else ''}"
        )

    def make(self, seed: int = 0) -> tuple[Tracks, Ints]:
        """The trajectories, with 8 to 60 unevenly spaced fixes each, and their routes."""
        rng = np.random.default_rng(seed)
        ways = self.layout(self.routes, rng)
        shares = rng.permutation(np.geomspace(1, self.skew, self.routes))
        sizes = np.maximum(np.round(self.count * shares / shares.sum()), 3).astype(int)
        labels = rng.permutation(np.repeat(np.arange(self.routes), sizes))
        widths = (self.width * rng.uniform(0.7, 1.3, self.routes)).tolist()
        paths = [_follow(ways[i], widths[i], self.noise, rng) for i in labels]
        return Tracks.from_arrays([_halt(p, self.noise, rng) for p in paths] if self.stops else paths), labels


def _follow(way: Way, width: float, noise: float, rng: np.random.Generator) -> Floats:
    fixes = int(rng.integers(8, 61))
    pace = np.cumsum(rng.gamma(2, size=fixes))
    shares = np.interp(pace, pace[[0, -1]], [rng.uniform(0, 0.06), rng.uniform(0.94, 1)])
    travelled = np.append(0, np.cumsum(np.abs(np.diff(way))))
    shift, drift = rng.normal(0, width, (2, 2)) @ [1, 1j]
    points = np.interp(shares * travelled[-1], travelled, way) + shift + drift * (shares - 0.5)
    return np.asarray(np.column_stack([points.real, points.imag]) + rng.normal(0, noise, (fixes, 2)))


def _halt(path: Floats, noise: float, rng: np.random.Generator) -> Floats:
    at = rng.integers(len(path))
    return np.insert(path, at, path[at] + rng.normal(0, noise, (int(rng.exponential(60)), 2)), axis=0)


def wanderers(count: int, low: Floats, high: Floats, seed: int = 0) -> list[Floats]:
    """Walks with a drifting heading that start anywhere in a box, and may leave it."""
    rng = np.random.default_rng(seed)
    headings = rng.uniform(0, 2 * np.pi, (count, 1)) + np.cumsum(rng.normal(0, 0.4, (count, 20)), axis=1)
    steps = np.stack([np.cos(headings), np.sin(headings)], axis=-1) * rng.uniform(0.02, 0.06, (count, 1, 1))
    return list(low + (high - low) * (rng.random((count, 1, 2)) + np.cumsum(steps, axis=1)))


def with_strays(tracks: Tracks, share: float, seed: int = 0) -> Tracks:
    """The trajectories without their times, then that share of wanderers over the same ground."""
    points = np.column_stack([tracks.x, tracks.y])
    strays = wanderers(round(share * len(tracks)), points.min(axis=0), points.max(axis=0), seed)
    return Tracks.from_arrays([*np.split(points, tracks.offsets[1:-1]), *strays])


RECIPES = (
    Recipe(curves, 2, 200, 30),
    Recipe(curves, 3, 600, 15, skew=10),
    Recipe(curves, 6, 150, 40, noise=10),
    Recipe(curves, 12, 400, 45, skew=3),
    Recipe(curves, 25, 1500, 20, noise=15, skew=10),
    Recipe(curves, 50, 1500, 12, skew=5),
    Recipe(curves, 100, 3000, 12, skew=3),
    Recipe(streets, 4, 400, 20, skew=4),
    Recipe(streets, 10, 300, 35, noise=8),
    Recipe(streets, 16, 250, 15, noise=8, skew=10),
    Recipe(streets, 40, 2000, 10, skew=8),
    Recipe(streets, 100, 3000, 6, skew=2),
    Recipe(streets, 14, 500, 12, noise=4, skew=4, stops=True),
    Recipe(streets, 12, 600, 20, noise=8, skew=50),
    Recipe(avenues, 9, 900, 7, skew=2),
    Recipe(avenues, 24, 1200, 6, noise=6, skew=3),
    Recipe(lanes, 2, 300, 60, skew=3),
    Recipe(lanes, 6, 600, 16, noise=10, skew=2),
    Recipe(lanes, 12, 1000, 8, skew=3),
    Recipe(lanes, 20, 1500, 5),
)
