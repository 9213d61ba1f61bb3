"""A generated town whose traffic changes with the time of day. It is planar, in metres, with absolute times."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from wayfold.arrays import Floats, Ints
from wayfold.tracks.ragged import Tracks, offsets_of
from wayfold.tracks.resample import along
from wayfold.tracks.scenes import Scene

MONDAY = 1_740_960_000  # Midnight of 3 March 2025, UTC.
BLOCK, SPEED, INTERVAL, NOISE = 600.0, 9.0, 30.0, 12.0
HABITS = 8  # Kinds of driver, each with its own idea of how quick each street is.
TRAFFIC = np.array([2, 1, 1, 1, 1, 2, 5, 10, 12, 9, 6, 6, 6, 6, 6, 7, 10, 12, 10, 7, 5, 4, 3, 2])
MORNING = range(6, 11)


class Town:
    """Crooked streets on both sides of a river that runs north along x = 0, under three bridges.

    Most people live in the west and work in the east. The middle bridge is jammed in the morning.
    """

    def __init__(self, side: int = 14) -> None:
        rng, junctions = np.random.default_rng(side), np.arange(side * side)
        row, column = np.divmod(junctions, side)
        self.points = (
            np.column_stack([column, row]) - (side - 1) / 2 + rng.normal(0, 0.1, (side**2, 2))
        ) * BLOCK
        bank, bridges = column == side // 2 - 1, [side // 2 - side // 4, side // 2, side // 2 + side // 4]
        eastwards = junctions[(column < side - 1) & (~bank | np.isin(row, bridges))]
        northwards = junctions[row < side - 1]
        ends = np.append(eastwards, northwards), np.append(eastwards + 1, northwards + side)
        lengths = np.hypot(*(self.points[ends[0]] - self.points[ends[1]]).T)
        avenues = np.append(np.isin(row[eastwards], bridges), column[northwards] % 4 == 1)
        jammed = np.append(bank[eastwards] & (row[eastwards] == bridges[1]), np.zeros(len(northwards), bool))
        costs = lengths * np.where(avenues, 0.6, 1) * rng.lognormal(0, 0.25, (HABITS, len(lengths)))
        streets = (
            csr_array((cost, ends), (side**2,) * 2) for cost in [*costs, *(costs + jammed * BLOCK * side / 4)]
        )
        # By habit, destination and junction: the next junction on the way.
        self._towards = np.stack(
            [dijkstra(one, directed=False, return_predecessors=True)[1] for one in streets]
        )
        spots = rng.normal([[[-0.3, 0]], [[0.3, 0]]], 0.14, (2, side // 4, 2)) * side * BLOCK
        apart = np.linalg.norm(self.points - spots[:, :, None], axis=-1) / (BLOCK * side / 25)
        draw = np.exp(-(apart**2) / 2).sum(axis=1) + 0.004
        self._homes, self._jobs = draw / draw.sum(axis=1, keepdims=True)

    def trips(self, count: int, days: int, rng: np.random.Generator) -> Tracks:
        hour = rng.choice(24, count, p=TRAFFIC / TRAFFIC.sum())
        home, job = (rng.choice(len(share), count, p=share) for share in (self._homes, self._jobs))
        job = np.where(home == job, (job + 1) % len(self.points), job)
        to_work = rng.random(count) < np.where(hour < 12, 0.7, 0.35)
        habit = rng.integers(0, HABITS, count) + HABITS * np.isin(hour, MORNING)
        corners = self._ways(np.where(to_work, home, job), np.where(to_work, job, home), habit)
        ways = Tracks(
            corners[..., 0].ravel(), corners[..., 1].ravel(), np.arange(count + 1) * corners.shape[1]
        )
        lengths = np.linalg.norm(np.diff(corners, axis=1), axis=2).sum(axis=1)
        sizes = np.ceil(lengths / (SPEED * INTERVAL * rng.uniform(0.8, 1.25, count))).astype(np.int64) + 1
        fix = np.arange(sizes.max())
        kept = fix < sizes[:, None]
        x, y = along(ways, np.minimum(fix / (sizes[:, None] - 1), 1))[kept].T + rng.normal(
            0, NOISE, (2, sizes.sum())
        )
        start = MONDAY + (rng.integers(0, days, count) * 24 + hour) * 3600 + rng.integers(0, 3600, count)
        return Tracks(x.copy(), y.copy(), offsets_of(sizes), (start[:, None] + INTERVAL * fix)[kept])

    def _ways(self, origin: Ints, destination: Ints, habit: Ints) -> Floats:
        """(trips, corners, 2), with each trip's last corner repeated to fill its row."""
        way = [origin]
        while (way[-1] != destination).any():
            way.append(
                np.where(way[-1] == destination, destination, self._towards[habit, destination, way[-1]])
            )
        return np.asarray(self.points[np.column_stack(way)])


def commutes(count: int = 3000, seed: int = 0, days: int = 7) -> Scene:
    """Trips across a small town, from a Monday on. Mornings avoid the middle of its three bridges."""
    return Scene(Town().trips(count, days, np.random.default_rng(seed)))
