"""`Cells`: the cells that trips visit, and where in each cell they pass on average."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from wayfold.arrays import Floats, Ints
from wayfold.methods.movements.trips import columns_and_rows

GRAIN = 1024  # Positions are whole numbers of this part of a cell, so their sums do not depend on the order.


@dataclass(frozen=True)
class Cells:
    """Sorted by key. `east` and `north` are sums over the visits, from the cell's south-west corner."""

    key: Ints
    visits: Ints
    east: Ints
    north: Ints

    @classmethod
    def visited(cls, keys: Ints, points: Floats) -> Cells:
        """From one key and one point, in cells, for each visit."""
        east, north = (
            np.rint((values - corners) * GRAIN).astype(np.int64)
            for values, corners in zip(points.T, columns_and_rows(keys), strict=True)
        )
        return cls.total([cls(keys, np.ones(len(keys), np.int64), east, north)])

    @classmethod
    def total(cls, parts: Sequence[Cells]) -> Cells:
        parts = parts or [cls(*np.zeros((4, 0), np.int64))]
        table = pl.concat([pl.DataFrame(vars(part)) for part in parts]).group_by("key").sum()
        return cls(*(column.to_numpy().copy() for column in table.filter(pl.col("visits") != 0).sort("key")))

    def __neg__(self) -> Cells:
        return Cells(self.key, -self.visits, -self.east, -self.north)

    @property
    def middles(self) -> tuple[Floats, Floats]:
        """The mean position in each cell, as shares of its sides. Paths through these follow the roads."""
        east, north = (np.clip(sums / self.visits / GRAIN, 0, 1) for sums in (self.east, self.north))
        return east, north
