"""Choosing among a dataset's trajectories, and turning them into trips on the workers."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Engine

from wayfold.arrays import Bools, Ints
from wayfold.errors import WayfoldError
from wayfold.methods.movements.cells import Cells
from wayfold.methods.movements.clock import Clock
from wayfold.methods.movements.grid import Grid, Gridded
from wayfold.methods.movements.trips import Trips
from wayfold.queueing.attempt import Attempt
from wayfold.queueing.fanout import spread
from wayfold.store import datasets, movements, trajectories
from wayfold.store.datasets import Dataset

PART_CELLS, MOST_CELLS = 1_000_000, 500_000_000
SAMPLE_FIXES, MOST_HELD_OUT_FIXES = 500_000, 250_000


@dataclass(frozen=True)
class Census:
    """A dataset's trajectories in order of their keys. Their ids and objects are hashes, which shuffle them."""

    keys: Ints
    points: Ints
    names: Ints
    objects: Ints

    @classmethod
    def of(cls, connection: Connection, dataset: Dataset, seed: int) -> Census:
        rows = np.frombuffer(movements.census(connection, dataset, seed), ">i8").reshape(-1, 4)
        return cls(*rows[rows[:, 0].argsort(kind="stable")].T.astype(np.int64, order="C"))

    def only(self, rows: Bools) -> Census:
        return Census(*(column[rows] for column in vars(self).values()))

    def without(self, other: Census) -> Census:
        return self.only(~np.isin(self.keys, other.keys))

    def sample(self) -> Census:
        return self.only(self._leading(self.names, SAMPLE_FIXES))

    def held_out(self, share: float) -> Census:
        """Whole objects, or single trajectories where objects are too few to come near the share. Never all."""
        wanted = min(share * self.points.sum(), MOST_HELD_OUT_FIXES)
        chosen = self._leading(self.objects, wanted)
        if self.points[chosen].sum() > 1.5 * wanted:
            chosen = self._leading(self.names, wanted)
        return self.only(chosen & (share > 0) & ~chosen.all())

    def parts(self, fixes: float) -> list[Ints]:
        if not len(self.keys):
            return []
        return np.split(self.keys, np.flatnonzero(np.diff(np.cumsum(self.points) // fixes)) + 1)

    def _leading(self, hashes: Ints, points: float) -> Bools:
        """The rows of the lowest hashes that have so many points between them."""
        order = np.argsort(hashes)
        last = min(int(np.searchsorted(np.cumsum(self.points[order]), points)), len(order) - 1)
        return np.asarray(hashes <= hashes[order[last]])


def gridded(
    attempt: Attempt, stage: str, dataset: Dataset, census: Census, grid: Grid, clock: Clock
) -> Gridded:
    """Equal trips of different parts are still apart."""
    if grid.cells_per_fix > 2 and census.points.sum() * grid.cells_per_fix > MOST_CELLS:
        raise WayfoldError(
            f"With a cell of {grid.cell:g}, the trips would visit over {MOST_CELLS:,} cells. Use a larger one."
        )
    parts = census.parts(PART_CELLS / grid.cells_per_fix)
    same = {"dataset": [dataset.name, dataset.version], "grid": asdict(grid), "clock": asdict(clock)}
    results = spread(attempt, stage, grid_part, [same | {"keys": keys} for keys in parts])
    return Gridded.total(
        [Gridded(Trips.unpacked(one), Cells(*one["cells"]), int(one["dropped"][0])) for one in results]
    )


def grid_part(engine: Engine, part: dict[str, Any]) -> dict[str, NDArray[Any]]:
    with engine.connect() as connection:
        name, version = part["dataset"]
        dataset = datasets.find(connection, name, version, even_deleted=True)
        tracks = trajectories.read_tracks(connection, dataset, np.array(part["keys"]))
    made = Grid(**part["grid"]).trips(tracks, Clock(**part["clock"]))
    return made.trips.packed() | {
        "cells": np.array([*vars(made.cells).values()]),
        "dropped": np.array([made.dropped]),
    }
