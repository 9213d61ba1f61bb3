"""Datasets in shapes that nothing was tuned to. Each has about 30 fixes for each of `size` usual trajectories."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl

from wayfold.tracks import Tracks
from wayfold.tracks.ragged import offsets_of
from wayfold.tracks.scenes import city_trips

START, METRES_PER_DEGREE = 1_741_564_800, 111_000


def usual(size: int) -> Tracks:
    return city_trips(size, seed=7).tracks


def long(size: int) -> Tracks:
    """Twenty animals that roam, however many fixes there are."""
    return _walks(20, 30 * size // 20, spread=3000, step=60)


def short(size: int) -> Tracks:
    """One to three fixes each, and so three times as many trajectories."""
    tracks = _walks(3 * size, 3, spread=3000, step=200)
    kept = tracks.positions <= tracks.owners % 3
    return tracks.at(np.flatnonzero(kept), offsets_of(kept)[tracks.offsets])


def duplicates(size: int) -> Tracks:
    """Ten trips, each repeated exactly, times and all."""
    return usual(10).take(np.arange(size) % 10)


def blob(size: int) -> Tracks:
    """Everyone mills about on one square at once."""
    return _walks(size, 30, spread=20, step=5)


def worldwide(size: int) -> Tracks:
    """Voyages of thousands of kilometres, some over the antimeridian."""
    tracks = usual(size)
    return replace(tracks, x=tracks.x * 3000, y=tracks.y * 700, t=tracks.measures * 1000)


SHAPES: dict[str, Callable[[int], Tracks]] = {
    shape.__name__: shape for shape in (usual, long, short, duplicates, blob, worldwide)
}


def frame(tracks: Tracks) -> pl.DataFrame:
    """As a file would hold them: in degrees, with dates, and labelled by the side that they start on."""
    starts = tracks.x[tracks.offsets[:-1]]
    return pl.DataFrame(
        {
            "id": tracks.owners,
            "label": pl.Series(np.where(starts > np.median(starts), "east", "west")).gather(tracks.owners),
            "time": START + tracks.measures,
            "lon": (tracks.x / METRES_PER_DEGREE + 180) % 360 - 180,
            "lat": np.clip(tracks.y / METRES_PER_DEGREE, -85, 85),
        }
    )


def _walks(count: int, fixes: int, spread: float, step: float) -> Tracks:
    rng = np.random.default_rng(7)
    paths = rng.normal(0, spread, (2, count, 1)) + rng.normal(0, step, (2, count, fixes)).cumsum(axis=2)
    times = np.tile(15.0 * np.arange(fixes), count)
    return Tracks(paths[0].ravel(), paths[1].ravel(), np.arange(count + 1) * fixes, times)
