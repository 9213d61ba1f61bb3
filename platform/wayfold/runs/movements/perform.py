"""Building a model of frequent routes on a worker, afresh or from the one before an append."""

from dataclasses import asdict

import numpy as np
from sqlalchemy import Connection

from wayfold.methods.movements.automaton import Indexed
from wayfold.methods.movements.clock import Clock
from wayfold.methods.movements.grid import Grid, Gridded
from wayfold.methods.movements.mining import mine
from wayfold.methods.movements.model import Model
from wayfold.methods.movements.parameters import MovementParameters
from wayfold.methods.movements.questions import Question
from wayfold.methods.movements.recount import recount
from wayfold.methods.movements.regions import Ground
from wayfold.methods.movements.trips import Trips, columns_and_rows
from wayfold.methods.movements.validation import validate
from wayfold.queueing.attempt import Attempt
from wayfold.runs.movements.reading import Census, gridded
from wayfold.runs.movements.slices import WHOLE, Mined, mine_slices, packed, read_trips
from wayfold.runs.movements.stored import Stored
from wayfold.runs.subject import Subject
from wayfold.store import datasets, movements, runs, trajectories, versions
from wayfold.store.datasets import Dataset
from wayfold.store.ewkb import FIX_BYTES
from wayfold.store.movements import Slice
from wayfold.store.runs import RunRecord
from wayfold.tracks import Tracks
from wayfold.tracks.projection import scale_error

CELL_BYTES = 4  # What a cell of a trip would take as a plain number.
# An earlier grid is given up once the cell that suits the data is this many times larger or smaller.
OUTGROWN = 2


def perform(attempt: Attempt, run: RunRecord) -> None:
    subject, asked = Subject.load(attempt, run), MovementParameters.among(run.parameters)
    dataset, parent = subject.dataset, None if run.within else subject.parent
    with attempt.engine.connect() as connection:
        census = Census.of(connection, dataset, run.seed)
        held_out = census.held_out(asked.holdout)
        sample = trajectories.read_tracks(connection, dataset, census.without(held_out).sample().keys)
        clock = Clock(
            dataset.times, 60 * asked.slice_minutes, asked.timezone or _timezone(connection, dataset)
        )
        earlier = Stored.read(connection, parent.id) if parent else None
    grid = Grid.fitted(sample, asked.cell, asked.max_gap)

    if parent and earlier and _suits(earlier, grid, clock):
        grid = earlier.ground.grid
        whole, shared = _updated(subject, census, parent, earlier)
    else:
        whole, shared = gridded(attempt, "making trips", dataset, census, grid, clock), []
    trips = whole.trips.distinct()
    fresh = (
        trips.take(np.flatnonzero(~np.isin(trips.slices, [one.slice for one in shared]))) if shared else trips
    )
    mined = mine_slices(attempt, fresh, clock, asked.min_sup)
    counts = {"slices": len(mined) + len(shared), "slices_mined": len(mined)}
    if clock.times != "absent" or not len(trips):
        attempt.progress("merging slices")
        mined.append(Mined.of(WHOLE, clock, trips, packed(mine(trips, asked.min_sup, whole.cells.key))))
    listed = sorted([*shared, *(one.listed for one in mined)])

    test = gridded(attempt, "validating", dataset, held_out, grid, clock).trips
    training = Trips.joined([trips, -test]).timeless().distinct() if len(test) else trips
    scores = validate(
        training, test, asked.min_sup, asked.transitions, whole.cells.key, run.seed, attempt.progress
    )

    chosen = {
        "cell": grid.cell,
        "max_gap": grid.max_gap,
        "timezone": clock.timezone if clock.times == "absolute" else None,
    }
    with subject.finishing(
        counts | _sizes(listed, whole, grid, dataset.points) | scores, chosen
    ) as connection:
        x, y = Ground(grid, whole.cells).points.T
        model = {"asked": asked.model_dump(), "grid": asdict(grid), "clock": asdict(clock)}
        movements.write_model(connection, run.id, vars(whole.cells) | {"x": x, "y": y}, **model)
        movements.write_slices(connection, run.id, listed, [one.contents for one in mined])


def _timezone(connection: Connection, dataset: Dataset) -> str:
    """The zone that the dataset was loaded with, or the dataset that it was prepared from."""
    while dataset.parent:
        dataset = datasets.find(connection, dataset.parent, even_deleted=True)
    return str(versions.source_of(connection, dataset).get("options", {}).get("timezone") or "UTC")


def _suits(earlier: Stored, fresh: Grid, clock: Clock) -> bool:
    return earlier.clock == clock and 1 / OUTGROWN <= earlier.ground.grid.cell / fresh.cell <= OUTGROWN


def _updated(
    subject: Subject, census: Census, parent: RunRecord, earlier: Stored
) -> tuple[Gridded, list[Slice]]:
    """All trips, from the parent's and the trajectories that changed since; and the slices that are as they were.

    A trajectory that grew is taken back and added again, so its old trips cancel and leave their slices alone.
    """
    attempt, grid, clock = subject.attempt, earlier.ground.grid, earlier.clock
    with attempt.engine.connect() as connection:
        before = Census.of(connection, runs.dataset_of(connection, parent), subject.run.seed)
        trips = read_trips(connection, parent.id, earlier.numbers.tolist())
    added, gone = (
        gridded(attempt, "making trips", subject.dataset, rows, grid, clock)
        for rows in (census.without(before), before.without(census))
    )
    changed = set(Trips.joined([added.trips, -gone.trips]).distinct().slices.tolist())
    kept = [
        one._replace(source_id=one.source_id or parent.id)
        for one in earlier.slices
        if one.slice not in changed
    ]
    old = Gridded(trips, earlier.ground.cells, int(parent.metrics["dropped_trips"]))
    return Gridded.total([old, added, -gone]), kept


def _sizes(listed: list[Slice], whole: Gridded, grid: Grid, points: int) -> dict[str, float]:
    """The first of the slices is the one that has all trips."""
    stored, everything = sum(one.bytes for one in listed), listed[0]
    metrics: dict[str, float] = {
        "trips": everything.trips,
        "dropped_trips": whole.dropped,
        "cells": len(whole.cells.key),
        "routes": everything.routes,
        "min_sup": everything.min_sup,
        "stored_bytes": stored,
    }
    if stored:
        metrics["compression"] = CELL_BYTES * everything.visits / stored
        metrics["compression_of_fixes"] = FIX_BYTES * points / stored
    if stored and grid.projection:
        columns, rows = columns_and_rows(whole.cells.key)
        radius = np.hypot(grid.x + columns * grid.cell, grid.y + rows * grid.cell).max()
        metrics["scale_error"] = scale_error(float(radius))
    return metrics


def warm_up() -> None:
    """Compile every kernel, also those that only questions need, which other processes then find cached."""
    way = np.column_stack([np.arange(9.0), np.zeros(9), np.arange(9.0)])
    tracks = Tracks.from_arrays([way] * 3)
    grid = Grid.fitted(tracks, cell=1)
    made = grid.trips(tracks, Clock("relative"))
    model = Model(Ground(grid, made.cells), made.trips)
    model.likely(Question(origin="0,0", destination="8,0"))
    packed(model.routes)
    recount(Indexed.of(made.trips, made.cells.key), model.routes, 3)
