"""Origins and destinations as users give them, and the cells that they touch."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from wayfold.arrays import Bools, Floats, Ints
from wayfold.errors import WayfoldError
from wayfold.methods.movements.cells import Cells
from wayfold.methods.movements.grid import Grid


@dataclass(frozen=True)
class Region:
    """A box, or a shape inside one. With west beyond east, it spans the antimeridian."""

    box: tuple[float, float, float, float]
    shape: shapely.Geometry | None = None

    @classmethod
    def parse(cls, text: str, name: str, geographic: bool) -> Region:
        """From `W,S,E,N`, a point `X,Y` or well-known text."""
        shape = None
        try:
            numbers = [float(part) for part in text.split(",")]
        except ValueError:
            shape = shapely.from_wkt(text, on_invalid="ignore") if "(" in text else None
            numbers = [] if shape is None else list(shape.bounds)
        if len(numbers) not in (2, 4) or not np.isfinite(numbers).all():
            raise WayfoldError(
                f"The {name} cannot be {text[:80]!r}. Give a box as west,south,east,north, a point as x,y, "
                "or a polygon as well-known text."
            )
        west, south, east, north = (numbers * 2)[:4]
        if south > north or (west > east and not (geographic and west > 0 > east)):
            raise WayfoldError(f"The {name} {text[:80]} has its sides swapped. Give west,south,east,north.")
        if geographic and (max(abs(south), abs(north)) > 90 or max(abs(west), abs(east)) > 360):
            raise WayfoldError(f"The {name} {text[:80]} is not on the Earth. Give longitudes and latitudes.")
        return cls((west, south, east, north), shape)


@dataclass(frozen=True)
class Ground:
    """A model's cells in the dataset's own coordinates."""

    grid: Grid
    cells: Cells

    @property
    def geographic(self) -> bool:
        return self.grid.projection is not None

    @cached_property
    def points(self) -> Floats:
        """(cells, 2): where trips pass through each cell. The map's rim can cut a cell, hence the finite values."""
        return np.nan_to_num(np.column_stack(self.grid.place(self.cells.key, *self.cells.middles)), posinf=0)

    @cached_property
    def corners(self) -> Floats:
        """(cells, 4, 2), anticlockwise. Longitudes go beyond 180 rather than leap."""
        places = [self.grid.place(self.cells.key, *corner) for corner in ((0, 0), (1, 0), (1, 1), (0, 1))]
        corners, middles = np.transpose(places, (2, 0, 1)), self.points[:, None]
        corners = np.where(np.isfinite(corners), corners, middles)
        if self.geographic:
            corners[..., 0] -= 360 * np.round((corners[..., 0] - middles[..., 0]) / 360)
        return corners

    @cached_property
    def _bounds(self) -> Floats:
        return np.vstack([self.corners.min(axis=1).T, self.corners.max(axis=1).T])

    def path(self, keys: Ints) -> list[list[float]]:
        points = self.points[np.searchsorted(self.cells.key, keys)]
        return list((points.round(6) if self.geographic else points).tolist())

    def touching(self, region: Region) -> Ints:
        """The keys of the cells that a region touches."""
        west, south, east, north = region.box
        east += 360 * (west > east)
        left, bottom, right, top = self._bounds
        touched: Bools = np.zeros(len(left), bool)
        for turn in (0, 360, -360) if self.geographic else (0,):
            near = np.flatnonzero(
                (left + turn <= east) & (right + turn > west) & (bottom <= north) & (top > south)
            )
            if region.shape is not None or (west, south) == (east, north):
                shape = shapely.Point(west, south) if region.shape is None else region.shape
                near = near[
                    shapely.intersects(shapely.polygons(self.corners[near] + np.array([turn, 0])), shape)
                ]
            touched[near] = True
        return self.cells.key[touched]

    def extent_in_words(self) -> str:
        return ",".join(f"{side:.7g}" for side in (*self.points.min(axis=0), *self.points.max(axis=0)))
