"""The grid of a model: how it is chosen, and how trajectories become trips on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.errors import WayfoldError
from wayfold.methods.movements.cells import Cells
from wayfold.methods.movements.clock import Clock
from wayfold.methods.movements.trips import Trips, columns_and_rows
from wayfold.methods.movements.walking import walk
from wayfold.tracks import Tracks, splitting, thresholds
from wayfold.tracks.measure import lengths, step_lengths, step_seconds
from wayfold.tracks.projection import Projection, flatten
from wayfold.tracks.stops import find_stops

LEAST_GAP, LEAST_GPS_CELL = 600, 50
CELLS_PER_TRIP, LEAST_CELLS_PER_TRIP = 20, 5
JUMP = 100  # A step of this many cells or usual steps is a fault in the data, and ends the trip.
MOST_CELLS_PER_STEP = 200
FARTHEST_CELL = 1 << 29
PHASES = 16


@dataclass(frozen=True)
class Gridded:
    """Trips and the cells that they visit. It all adds up, so it can be made in parts and taken back."""

    trips: Trips
    cells: Cells
    dropped: int  # The trips that stay in one cell.

    @classmethod
    def total(cls, parts: Sequence[Gridded]) -> Gridded:
        trips, cells = (
            Trips.joined([part.trips for part in parts]),
            Cells.total([part.cells for part in parts]),
        )
        return cls(trips, cells, sum(part.dropped for part in parts))

    def __neg__(self) -> Gridded:
        return Gridded(-self.trips, -self.cells, -self.dropped)


@dataclass(frozen=True)
class Grid:
    """Cell (0, 0) has its south-west corner at (x, y), on the plane of the projection centred on (lon, lat)."""

    cell: float
    x: float = 0
    y: float = 0
    lon: float | None = None
    lat: float | None = None
    max_gap: float | None = None
    stop_radius: float = 0
    jump: float | None = None

    @classmethod
    def fitted(cls, sample: Tracks, cell: float | None = None, max_gap: float | None = None) -> Grid:
        flat, projection = flatten(sample)
        radius = 0.0
        if flat.t is not None:
            usual = thresholds.choose(sample)
            max_gap, radius = max_gap or max(LEAST_GAP, round(10 * usual.interval)), usual.stop_radius
        trips = _split(flat, max_gap, radius, None)
        steps, spans = step_lengths(trips), np.minimum(lengths(trips), 2 * _diagonals(trips))
        step, span = (float(np.median(sizes[sizes > 0])) if sizes.any() else 0.0 for sizes in (steps, spans))
        chosen = max(
            min(step, span / LEAST_CELLS_PER_TRIP), span / CELLS_PER_TRIP, LEAST_GPS_CELL * sample.geographic
        )
        chosen = float(f"{chosen or 1:.2g}")
        cell = cell or chosen
        if step > MOST_CELLS_PER_STEP * cell and cell < chosen:
            unit = " m" if sample.geographic else ""
            raise WayfoldError(
                f"A cell of {cell:g}{unit} is too small for fixes that are {step:.3g}{unit} apart. "
                f"Leave cell unset, or try {chosen:g}."
            )
        # Planar coordinates can be so large that cells counted from 0 would not fit in a key.
        x, y = (
            cell * (np.floor(np.median(values) / cell) + _quietest(values / cell))
            for values in (trips.x, trips.y)
        )
        lon, lat = (projection.lon, projection.lat) if projection else (None, None)
        return cls(cell, float(x), float(y), lon, lat, max_gap, radius, JUMP * max(cell, step))

    @cached_property
    def projection(self) -> Projection | None:
        return None if self.lon is None or self.lat is None else Projection(self.lon, self.lat)

    @property
    def cells_per_fix(self) -> float:
        """Roughly, and at least 1."""
        return self.jump / JUMP / self.cell if self.jump else 1

    def trips(self, tracks: Tracks, clock: Clock) -> Gridded:
        flat = self.projection.project(tracks) if self.projection else tracks
        pieces = _split(flat, self.max_gap, self.stop_radius, self.jump)
        x, y = (
            np.clip((values - origin) / self.cell, -FARTHEST_CELL, FARTHEST_CELL)
            for values, origin in ((pieces.x, self.x), (pieces.y, self.y))
        )
        trips, middles = walk(replace(pieces, x=x, y=y), clock.slices(pieces.measures[pieces.offsets[:-1]]))
        return Gridded(trips.distinct(), Cells.visited(trips.keys()[0], middles), len(pieces) - len(trips))

    def place(self, keys: Ints, east: Floats | float, north: Floats | float) -> tuple[Floats, Floats]:
        """Points at given shares of cells' sides, in the dataset's coordinates."""
        columns, rows = columns_and_rows(keys)
        x, y = self.x + (columns + east) * self.cell, self.y + (rows + north) * self.cell
        return self.projection.degrees(x, y) if self.projection else (x, y)


def _split(tracks: Tracks, max_gap: float | None, stop_radius: float, jump: float | None) -> Tracks:
    """A trip ends at the first fix of a stop, and the next begins at its last."""
    opens = splitting.starts(tracks) | (step_lengths(tracks) > (jump or np.inf))
    inside = np.zeros(len(opens), np.int64)
    if max_gap and tracks.t is not None:
        opens |= step_seconds(tracks) > max_gap
        stops = find_stops(tracks, opens, stop_radius, max_gap)
        opens[stops.last] = True
        inside[stops.first + 1] += 1
        inside[stops.last] -= 1
    return splitting.cut(tracks, np.cumsum(inside) == 0, opens)[0]


def _diagonals(tracks: Tracks) -> Floats:
    firsts = tracks.offsets[:-1]
    width, height = (
        np.maximum.reduceat(v, firsts) - np.minimum.reduceat(v, firsts) for v in (tracks.x, tracks.y)
    )
    return np.asarray(np.hypot(width, height))


def _quietest(values: Floats) -> float:
    """Where between whole numbers to draw the borders, so that the fewest values lie near one."""
    counts = np.bincount((values % 1 * PHASES).astype(np.int64) % PHASES, minlength=PHASES)
    apart = (np.arange(PHASES) + 0.5 - np.arange(PHASES)[:, None]) / PHASES
    return float((np.cos(np.pi * apart) ** 4 @ counts).argmin() / PHASES)
