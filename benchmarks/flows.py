"""Times flow maps against MovingPandas' aggregator, and on 5 million points.

    python -m benchmarks.flows [peer] [large]

With WAYFOLD_TEST_DATA naming the folder of public datasets, the comparison is on the Porto taxis.
WAYFOLD_BENCH_SCALE=0.1 makes both parts that much smaller, and then the targets say little.
"""

import json
import os
import warnings
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.machine import SCALE
from benchmarks.measuring import Line, report, timed, within
from tests.conftest import load, scratch_home
from wayfold import connect
from wayfold.methods.flows.summary import FlowMap, summarise
from wayfold.tracks import Tracks
from wayfold.tracks.projection import flatten
from wayfold.tracks.scenes import city_trips

TIMES_AS_FAST, SECONDS = 200, 5


def taxis() -> tuple[str, Tracks]:
    """Trips of two fixes or more, as the peer needs."""
    if not (data := os.environ.get("WAYFOLD_TEST_DATA")):
        return "generated trips", city_trips(round(2400 * SCALE)).tracks
    rows = pl.read_csv(Path(data, "gps/porto_taxis.csv")).head(round(1500 * SCALE))
    trips = zip(map(json.loads, rows["POLYLINE"]), rows["TIMESTAMP"], strict=True)
    arrays = [np.column_stack([line, start + 15 * np.arange(len(line))]) for line, start in trips if line[1:]]
    return "Porto taxis", Tracks.from_arrays(arrays, geographic=True)


def is_balanced(found: FlowMap, trajectories: int) -> bool:
    """Whether all that starts in a cell or enters it also ends there or leaves it."""

    def total(frame: pl.DataFrame, cell: str, count: str) -> np.ndarray:
        return np.bincount(frame[cell], frame[count], len(found.places))

    starts, ends = (total(found.visits, "cell", count) for count in ("starts", "ends"))
    arrivals, departures = (total(found.moves, cell, "moves") for cell in ("destination", "origin"))
    return bool(starts.sum() == trajectories and (starts + arrivals == ends + departures).all())


def peer() -> Iterator[Line]:
    """From trajectories in memory to cells and flows, with the same radius, angle and stop duration."""
    with warnings.catch_warnings(action="ignore"):
        import movingpandas
        import pandas as pd

    name, tracks = taxis()
    summarise(tracks)
    found, ours = timed(partial(summarise, tracks), 9)
    yield (
        f"Wayfold, {name}, {len(tracks.x):,} points: {ours:.3f} s for {len(found.places)} cells, "
        f"{len(found.moves):,} flows and {found.moves['moves'].sum():,} moves",
        is_balanced(found, len(tracks)),
    )
    # The peer gets metres, on which it is faster than on degrees. Neither that nor building its objects is timed.
    flat, chosen = flatten(tracks)[0], found.parameters
    frame = pd.DataFrame({"id": flat.owners, "t": pd.to_datetime(flat.t, unit="s"), "x": flat.x, "y": flat.y})
    collection = movingpandas.TrajectoryCollection(frame, "id", t="t", x="x", y="y", crs="EPSG:3857")
    settings = chosen.radius, chosen.radius / 10, timedelta(seconds=chosen.stop_duration), chosen.angle
    summary, theirs = timed(partial(movingpandas.TrajectoryCollectionAggregator, collection, *settings))
    yield (
        f"MovingPandas {movingpandas.__version__}: {theirs:.1f} s for {len(summary.clusters)} cells, "
        f"{len(summary.flows):,} flows and {sum(flow['weight'] for flow in summary.flows):,} moves",
        True,
    )
    yield f"{theirs / ours:.0f} times as fast (target {TIMES_AS_FAST})", theirs / ours >= TIMES_AS_FAST


def large() -> Iterator[Line]:
    """Generated city trips with default parameters: in memory, and as a run from queue to stored result."""
    scene = city_trips(round(167_000 * SCALE))
    summarise(scene.tracks.between(0, 10))
    found, seconds = timed(partial(summarise, scene.tracks), 3)
    yield within(f"{len(scene.tracks.x):,} points in memory", seconds, SECONDS)
    yield f"{found.moves['moves'].sum():,} moves that balance", is_balanced(found, len(scene.tracks))
    with scratch_home() as home:
        db = connect(home)
        db.flows(load(db, city_trips(10)))
        run, seconds = timed(partial(db.flows, load(db, scene)), 3)
        yield within("the same as a run", seconds, SECONDS)
        yield f"{run.metrics['moves']:,.0f} moves stored", run.metrics["moves"] == found.moves["moves"].sum()


if __name__ == "__main__":
    report({"peer": peer, "large": large}, __doc__)
