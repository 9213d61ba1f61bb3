"""Every distance within one set of trajectories, or between two."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wayfold.arrays import Floats, Ints
from wayfold.errors import WayfoldError
from wayfold.kernels import kernel, map_ranges
from wayfold.methods.distances.alignment import LANES
from wayfold.methods.distances.blocks import CELLS_PER_TASK, in_blocks, measure
from wayfold.methods.distances.parameters import DistanceParameters
from wayfold.methods.distances.paths import Paths, prepared, resolved
from wayfold.progress import Progress, silent
from wayfold.tracks import Tracks
from wayfold.validation import validated

type Trajectories = Tracks | Sequence[ArrayLike]

STAGE = "measuring"
TASKS = 32
PAIRS_PER_TASK = 1 << 18


def pairwise(
    trajectories: Trajectories,
    distance: str | DistanceParameters = "dtw",
    *,
    geographic: bool = False,
    threads: int | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Floats:
    """The distance of every pair, condensed as by SciPy's `pdist`.

    `trajectories` is `Tracks`, or one array for each with the columns x, y and perhaps seconds. Those are
    planar unless `geographic` is set. `settings` are fields of `DistanceParameters`.
    """
    tracks, parameters = checked_tracks(trajectories, geographic), _parameters(distance, settings)
    if not len(tracks):
        return np.empty(0)
    return all_pairs(prepared(tracks, resolved(parameters, tracks)), threads, progress)


def all_pairs(paths: Paths, threads: int | None = None, progress: Progress = silent) -> Floats:
    """`pairwise` for paths that are prepared."""
    out = np.empty(len(paths) * (len(paths) - 1) // 2)
    _fill(paths, paths, True, out, threads, progress)
    return out


def crosswise(
    trajectories: Trajectories,
    others: Trajectories,
    distance: str | DistanceParameters = "dtw",
    *,
    geographic: bool = False,
    threads: int | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Floats:
    """The distance from each trajectory (a row) to each of the others (a column), as by SciPy's `cdist`.

    Unset settings are chosen from the others alone, so a row does not depend on which rows come with it.
    """
    rows, columns = checked_tracks(trajectories, geographic), checked_tracks(others, geographic)
    parameters, out = _parameters(distance, settings), np.empty((len(rows), len(columns)))
    if out.size:
        if rows.geographic != columns.geographic:
            raise WayfoldError(
                "One set is in longitude and latitude and the other is planar. Give both alike."
            )
        parameters = resolved(parameters, columns)
        sides = prepared(rows, parameters), prepared(columns, parameters)
        _fill(*sides, False, out.reshape(-1), threads, progress)
    return out


def _parameters(distance: str | DistanceParameters, settings: dict[str, Any]) -> DistanceParameters:
    if isinstance(distance, DistanceParameters):
        settings = distance.model_dump(include=set(DistanceParameters.model_fields)) | settings
        return validated(DistanceParameters, settings)
    return validated(DistanceParameters, {"distance": distance} | settings)


def checked_tracks(trajectories: Trajectories, geographic: bool) -> Tracks:
    """The kernels check no index and no value, so everything that they rely on is checked here."""
    if isinstance(trajectories, Tracks):
        tracks = trajectories
    elif not len(trajectories):
        return Tracks(np.empty(0), np.empty(0), np.zeros(1, np.int64))
    else:
        shapes = [np.shape(array) for array in trajectories]
        for index, shape in enumerate(shapes):
            if len(shape) != 2 or not shape[0] or shape[1] not in (2, 3) or shape[1] != shapes[0][1]:
                raise WayfoldError(
                    f"Trajectory {index} has the shape {shape}. Give each at least one row, "
                    "and all the same columns: x and y, or x, y and seconds."
                )
        tracks = Tracks.from_arrays(trajectories, geographic)
    if tracks.offsets[0] != 0 or tracks.offsets[-1] != len(tracks.x):
        raise WayfoldError("The offsets of these Tracks do not run from 0 to the count of their fixes.")
    if (tracks.sizes < 1).any():
        raise WayfoldError(f"Trajectory {np.argmin(tracks.sizes)} has no fix. Leave it out.")
    faults = {"a value that is not finite. Drop that fix": ~np.isfinite(tracks.x + tracks.y)}
    if tracks.geographic:
        faults["a latitude beyond 90 degrees. Give the longitude first"] = np.abs(tracks.y) > 90
    if tracks.t is not None:
        disorder = ~np.isfinite(tracks.t) | (np.diff(tracks.t, prepend=0) < 0) & (tracks.positions > 0)
        faults["a time that is missing or earlier than the one before. Sort its fixes by time"] = disorder
    for fault, fixes in faults.items():
        if fixes.any():
            raise WayfoldError(f"Trajectory {tracks.owners[fixes.argmax()]} has {fault}.")
    return tracks


def _fill(
    paths: Paths,
    others: Paths,
    condensed: bool,
    out: Floats,
    threads: int | None,
    progress: Progress,
) -> None:
    """Paths of like size share a block, so that little is padding. The longest go first."""
    order = np.argsort(others.sizes, kind="stable")
    blocks = in_blocks(order)
    rows = order if condensed else np.arange(len(paths))
    stops = np.full(len(blocks), len(rows))
    if condensed:
        stops = np.minimum(np.arange(1, len(blocks) + 1) * LANES, stops) - 1
    # Tasks are short, so that the threads end together and a cancellation is soon noticed.
    cells = LANES * paths.sizes.mean() * others.sizes.mean()
    per_task = int(max(1, min(stops.sum() / TASKS, PAIRS_PER_TASK / LANES, CELLS_PER_TASK / cells)))
    height = min(per_task, len(rows))
    owners, starts = np.nonzero(np.arange(0, len(rows), height) < stops[:, None])
    spans = np.column_stack([starts * height, np.minimum((starts + 1) * height, stops[owners])])
    blocks, spans, limits = blocks[owners[::-1]], spans[::-1].copy(), np.full(len(rows), np.inf)
    shares = np.cumsum(np.diff(spans)) / max(stops.sum(), 1)

    def work(start: int, stop: int) -> None:
        some = blocks[start:stop], spans[start:stop]
        _scatter(measure(paths, rows, limits, others, *some), rows, *some, len(others), condensed, out)

    map_ranges(
        work,
        len(blocks),
        per_task // height,
        threads,
        lambda count: progress(STAGE, float(shares[count - 1])),
    )


@kernel()
def _scatter(
    found: Floats, rows: Ints, blocks: Ints, spans: Ints, columns: int, condensed: bool, out: Floats
) -> None:
    done = 0
    for b in range(len(blocks)):
        for r in range(spans[b, 0], spans[b, 1]):
            for lane in range(LANES):
                i, j = rows[r], blocks[b, lane]
                if not condensed:
                    out[i * columns + j] = found[done, lane]
                elif i != j:
                    i, j = min(i, j), max(i, j)
                    out[i * (2 * columns - i - 3) // 2 + j - 1] = found[done, lane]
            done += 1
