"""From trajectories to cells, and to the moves between them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from wayfold.arrays import Floats, Ints
from wayfold.kernels import map_ranges
from wayfold.methods import cells
from wayfold.methods.cube.calendar import time_bins
from wayfold.methods.features.measuring import StopRule
from wayfold.methods.flows.parameters import FlowParameters
from wayfold.methods.flows.waypoints import characteristic, subdivided
from wayfold.progress import Progress, silent
from wayfold.tracks import Tracks
from wayfold.tracks.measure import in_space, on_surface, step_lengths
from wayfold.tracks.projection import flatten

CELLS_ACROSS = 30
WIDEST_ON_EARTH = 1e6
MEASURED_FIXES = 20_000
BATCH_POINTS = 50_000
REACH = 2  # In radii: how far from its centre a cell is drawn.
LEAP = 2  # In diagonals. A longer step comes of a wild fix, and is not followed through the cells between.
MOST_PARTS = 4_000
FLAT_STEP = 50_000  # The middle of a chord of this many metres is 50 m under the ground.


@dataclass(frozen=True)
class FlowMap:
    """Cells are numbered from 0, the most visited first."""

    parameters: FlowParameters  # With the automatic choices filled in.
    geographic: bool
    centres: Floats  # (3, cells), as `in_space` gives them.
    visits: pl.DataFrame  # cluster, cell, visits, trajectories, starts, ends
    moves: pl.DataFrame  # cluster, bin, origin, destination, moves, trajectories, seconds

    @property
    def places(self) -> Floats:
        """(cells, 2): the centres in the coordinates of the data."""
        return np.column_stack(on_surface(self.centres, self.geographic))

    def outlines(self) -> list[Floats]:
        assert self.parameters.radius
        return cells.outlines(self.centres, REACH * self.parameters.radius, self.geographic)


def summarise(
    tracks: Tracks,
    parameters: FlowParameters | None = None,
    clusters: Ints | None = None,
    progress: Progress = silent,
) -> FlowMap:
    """One set of cells for all the tracks, and the moves of each cluster among them. With no clusters, that is null."""
    parameters = parameters or FlowParameters()
    across, steps = diagonal(tracks), step_lengths(tracks)
    steps[steps > LEAP * across] = 0
    pause = parameters.stop_duration or (None if tracks.t is None else StopRule.suiting(tracks).duration)
    radius = parameters.radius or float(f"{across / CELLS_ACROSS:.2g}")
    if tracks.geographic and not parameters.radius:
        radius = min(radius, WIDEST_ON_EARTH)
    while True:
        settled = parameters.model_copy(update={"radius": radius, "stop_duration": pause})
        walk = _Walk(tracks, steps, radius, progress)
        try:
            centres = cells.gather(walk.waypoints(settled.angle, pause or np.inf), radius)
            break
        except cells.TooManyCellsError:
            if parameters.radius:
                raise
            radius *= 2
    centres = cells.lifted(centres) if tracks.geographic else centres
    owners, visited, t = walk.visits(cells.Locator(centres))
    counts = np.bincount(visited)
    order = np.argsort(-counts, kind="stable")
    visits = pl.DataFrame({"owner": owners, "cell": np.argsort(order)[visited]}).with_columns(
        cluster=pl.lit(None, pl.Int64) if clusters is None else clusters[owners]
    )
    moves = _moves(visits, None if tracks.t is None else t, settled)
    return FlowMap(settled, tracks.geographic, centres[:, order[counts[order] > 0]], _totals(visits), moves)


def diagonal(tracks: Tracks) -> float:
    """That of the box from the 1st to the 99th percentile; of the whole box if nearly all fixes coincide."""
    for stride, trim in ((len(tracks.x) // MEASURED_FIXES + 1, 0.01), (1, 0)):
        x, y = tracks.x[::stride], tracks.y[::stride]
        flat, _ = flatten(Tracks(x, y, np.array([0, len(x)]), geographic=tracks.geographic))
        low, high = np.quantile([flat.x, flat.y], [trim, 1 - trim], axis=1, method="nearest")
        if (length := float(np.linalg.norm(high - low))) > 1e-4:
            return length
    return float(CELLS_ACROSS)


@dataclass(frozen=True)
class _Walk:
    """Passes over the tracks, in batches that stay small once long steps are subdivided."""

    tracks: Tracks
    steps: Floats
    radius: float
    progress: Progress

    def waypoints(self, angle: float, pause: float) -> Floats:
        """The characteristic points, and points along long steps so that no cell is far from its path."""

        def find(tracks: Tracks, steps: Floats, first: int) -> Floats:
            points, near = in_space(tracks), self.radius / 10
            kept = characteristic(
                points, tracks.measures, tracks.offsets, near, float(self.radius), float(angle), float(pause)
            )
            parts = _parts(steps, REACH * self.radius)
            wanted = np.ones(parts.sum(), bool)
            wanted[np.cumsum(parts) - 1] = kept
            return self._grounded(subdivided(points, parts)[:, wanted], steps)

        return np.concatenate(self._each("placing cells", find), axis=1)

    def visits(self, locate: cells.Locator) -> tuple[Ints, Ints, Floats]:
        """For each stay in a cell: whose it is, the cell, and when it came nearest to the centre."""

        def find(tracks: Tracks, steps: Floats, first: int) -> tuple[Ints, Ints, Floats]:
            parts = _parts(steps, self.radius / 2)
            dense = subdivided(np.vstack([in_space(tracks), tracks.measures]), parts)
            cell, squared = locate(self._grounded(dense[:3], steps))
            owners = np.repeat(tracks.owners, parts)
            enters = np.append(True, (cell[1:] != cell[:-1]) | (owners[1:] != owners[:-1]))
            entries = np.flatnonzero(enters)
            nearest = np.flatnonzero(squared == np.minimum.reduceat(squared, entries)[np.cumsum(enters) - 1])
            return (
                first + owners[entries],
                cell[entries],
                dense[3, nearest[np.searchsorted(nearest, entries)]],
            )

        owners, visited, t = map(np.concatenate, zip(*self._each("counting moves", find), strict=True))
        return owners, visited, t

    def _grounded(self, points: Floats, steps: Floats) -> Floats:
        return cells.lifted(points) if self.tracks.geographic and steps.max() > FLAT_STEP else points

    def _each[T](self, stage: str, work: Callable[[Tracks, Floats, int], T]) -> list[T]:
        offsets = self.tracks.offsets
        load = np.cumsum(np.add.reduceat(_parts(self.steps, self.radius / 2), offsets[:-1]))
        edges = np.append(np.unique(load // BATCH_POINTS, return_index=True)[1], len(load)).tolist()

        def batch(number: int, _: int) -> T:
            start, stop = edges[number : number + 2]
            return work(self.tracks.between(start, stop), self.steps[offsets[start] : offsets[stop]], start)

        count = len(edges) - 1
        return map_ranges(batch, count, 1, progress=lambda done: self.progress(stage, done / count))


def _parts(steps: Floats, longest: float) -> Ints:
    parts: Ints = np.ceil(steps / longest).clip(1, MOST_PARTS).astype(np.int64)
    return parts


def _totals(visits: pl.DataFrame) -> pl.DataFrame:
    owner, keys = pl.col("owner"), ["cluster", "cell"]
    ends = visits.with_columns(starts=owner.ne_missing(owner.shift()), ends=owner.ne_missing(owner.shift(-1)))
    totals = ends.group_by(keys).agg(
        pl.len().alias("visits"), owner.n_unique().alias("trajectories"), pl.col("starts", "ends").sum()
    )
    return totals.cast(pl.Int64).sort(keys)


def _moves(visits: pl.DataFrame, t: Floats | None, parameters: FlowParameters) -> pl.DataFrame:
    owners, visited = visits["owner"].to_numpy(), visits["cell"].to_numpy()
    at, keys = np.flatnonzero(owners[1:] == owners[:-1]), ["cluster", "bin", "origin", "destination"]
    moves = visits[at].with_columns(
        origin="cell",
        destination=visited[at + 1],
        bin=pl.lit(None, pl.Int64)
        if t is None or parameters.by == "none"
        else time_bins(t[at], parameters.by, parameters.timezone),
        # Whole numbers add up to the same in any order, so the result does not depend on the threads.
        milliseconds=pl.lit(None, pl.Int64) if t is None else np.rint(1e3 * np.diff(t)[at]).astype(np.int64),
    )
    totals = moves.group_by(keys).agg(
        moves=pl.len().cast(pl.Int64),
        trajectories=pl.col("owner").n_unique().cast(pl.Int64),
        seconds=pl.when(t is not None).then(pl.col("milliseconds").sum() / pl.len() / 1e3),
    )
    return totals.sort(keys)
