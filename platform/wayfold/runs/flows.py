"""Flow maps: as runs on a worker, read back from those, or made at once and not stored."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field
from sqlalchemy import Connection

from wayfold.methods.flows.parameters import FlowParameters
from wayfold.methods.flows.summary import FlowMap, summarise
from wayfold.queueing.attempt import Attempt
from wayfold.records import Record
from wayfold.runs.methods.flows import check
from wayfold.runs.subject import Subject
from wayfold.runs.subsets import Subset
from wayfold.store import flows, results, runs
from wayfold.store.datasets import Dataset
from wayfold.store.runs import RunRecord
from wayfold.tracks import Tracks
from wayfold.tracks.measure import in_space
from wayfold.tracks.scenes import lone_outlier

MOST_FIXES_AT_ONCE = 1_000_000


class Cell(Record):
    cell: int
    x: float
    y: float
    outline: list[tuple[float, float]] = Field(description="Its longitudes run on past the antimeridian")


class Visits(Record):
    cluster: int | None
    cell: int
    visits: int
    trajectories: int
    starts: int
    ends: int


class Moves(Record):
    cluster: int | None
    bin: int | None
    origin: int
    destination: int
    moves: int
    trajectories: int
    seconds: float | None


class Flows(Record):
    """The columns of `visits` and `moves` are those of `analytics.flow_cells` and `analytics.flow_moves`."""

    run: str | None = Field(description="The run that stores it, if one does")
    parameters: FlowParameters
    dated: bool = Field(description="Whether the data has dates, which time bins need")
    trajectories: int
    counted: int = Field(description="Fewer than the trajectories where a preview took a sample")
    cells: list[Cell]
    visits: list[Visits]
    moves: list[Moves]


def perform(attempt: Attempt, run: RunRecord) -> None:
    subject, clusters = Subject.load(attempt, run), None
    if run.within:  # Its members are in the order in which the other run has them.
        with attempt.engine.connect() as connection:
            clusters = results.read_assignments(connection, run.within.run_id).clusters
        clusters = clusters[np.isin(clusters, run.within.clusters)]
    found = summarise(subject.tracks(), FlowParameters.among(run.parameters), clusters, attempt.progress)
    x, y = found.places[found.moves.select("origin", "destination").to_numpy().ravel()].T
    arrows = Tracks(x, y, 2 * np.arange(len(found.moves) + 1), geographic=found.geographic)
    metrics = {
        "cells": len(found.places),
        "flows": found.moves.n_unique(["origin", "destination"]),
        "moves": float(found.moves["moves"].sum()),
    }
    with subject.finishing(metrics, found.parameters.model_dump()) as connection:
        flows.write(connection, run.id, found.places, found.outlines(), found.visits, found.moves, arrows)


def warm_up() -> None:
    summarise(lone_outlier().tracks)


def stored(connection: Connection, run: RunRecord) -> Flows:
    places, visits, moves = flows.read(connection, run.id)
    dataset = runs.dataset_of(connection, run)
    geographic = dataset.geographic
    centres = in_space(Tracks(places[:, 0], places[:, 1], np.array([0, len(places)]), geographic=geographic))
    found = FlowMap(FlowParameters.among(run.parameters), geographic, centres, visits, moves)
    return _record(found, dataset, run.name, run.trajectories, run.trajectories)


def preview(
    connection: Connection,
    whole: Dataset | RunRecord,
    chosen: Sequence[int] | None,
    parameters: FlowParameters,
) -> Flows:
    """What a run would store; of a sample, where there are very many fixes."""
    subset = Subset.of(connection, whole, chosen)
    check(connection, subset.dataset, parameters)
    some = subset.sample(subset.dataset.holding(MOST_FIXES_AT_ONCE))
    return _record(
        summarise(some.tracks(connection), parameters, some.clusters),
        subset.dataset,
        None,
        len(subset),
        len(some),
    )


def _record(found: FlowMap, dataset: Dataset, run: str | None, trajectories: int, counted: int) -> Flows:
    shapes = enumerate(zip(found.places.tolist(), found.outlines(), strict=True))
    return Flows.model_validate(
        {
            "run": run,
            "parameters": found.parameters,
            "dated": dataset.times == "absolute",
            "trajectories": trajectories,
            "counted": counted,
            "cells": [Cell(cell=cell, x=x, y=y, outline=ring.tolist()) for cell, ((x, y), ring) in shapes],
            "visits": found.visits.to_dicts(),
            "moves": found.moves.to_dicts(),
        }
    )
