"""Runs that project trajectories onto a plane and tessellate it, on a worker."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sqlalchemy import Engine

from wayfold.arrays import Floats, Ints
from wayfold.methods.distances import crosswise, pairwise
from wayfold.methods.distances.paths import resolved
from wayfold.methods.sammon.parameters import SammonParameters
from wayfold.methods.sammon.projection import place, project
from wayfold.methods.sammon.tessellation import nearest, tessellate
from wayfold.queueing.attempt import Attempt
from wayfold.queueing.fanout import spread
from wayfold.runs import clustering
from wayfold.runs.subject import Subject
from wayfold.store import datasets, projections, runs, trajectories
from wayfold.store.projections import Plane
from wayfold.store.results import Assignments
from wayfold.store.runs import RunRecord
from wayfold.tracks import Tracks
from wayfold.tracks.resample import sample

PLACED_AT_ONCE = 2_000
FIXES_AT_ONCE = 100_000
STRESSES = ("stress", "stress_at_start")


def perform(attempt: Attempt, run: RunRecord) -> None:
    subject, parameters = Subject.load(attempt, run), SammonParameters.among(run.parameters)
    parent = subject.parent
    if parent and run.kind == "apply":
        _apply(subject, parent, parameters)
        return
    if parent and run.kind == "cut":
        with attempt.engine.connect() as connection:
            plane = projections.read(connection, parent.id)
        metrics = {name: parent.metrics[name] for name in STRESSES}
    else:
        plane, parameters, metrics = _project(subject, parameters)
    attempt.progress("tessellating")
    cells = tessellate(plane.points, parameters.radius)
    chosen = parameters.model_dump() | {"radius": cells.radius}
    with clustering.finishing(subject, Assignments.of(cells.clusters), metrics, chosen) as connection:
        projections.write_cells(connection, run.id, cells.centres, cells.colours)
        if parent and run.kind == "cut":
            projections.share(connection, run.id, parent.id)
        else:
            projections.write(connection, run.id, plane)


def warm_up() -> None:
    layout = project(np.ones(3))
    tessellate(place(np.ones((1, 3)), layout.points, layout.infinity))


def _project(subject: Subject, asked: SammonParameters) -> tuple[Plane, SammonParameters, dict[str, float]]:
    keys, progress = subject.roster.keys, subject.attempt.progress
    is_landmark = np.zeros(len(keys), bool)
    is_landmark[sample(len(keys), asked.landmarks, subject.run.seed)] = True
    landmarks = subject.tracks(np.flatnonzero(is_landmark))
    parameters = resolved(asked, landmarks)
    layout = project(pairwise(landmarks, parameters, progress=progress), subject.run.seed, progress)
    points = np.empty((len(keys), 2))
    points[is_landmark] = layout.points
    points[~is_landmark] = _placed(
        subject, keys[~is_landmark], parameters, landmarks, layout.points, layout.infinity
    )
    metrics = dict(zip(STRESSES, (layout.stress, layout.first_stress), strict=True))
    return Plane(points, is_landmark, layout.infinity), parameters, metrics


def _apply(subject: Subject, parent: RunRecord, parameters: SammonParameters) -> None:
    with subject.attempt.engine.connect() as connection:
        known, seen = projections.read(connection, parent.id), runs.dataset_of(connection, parent)
        keys = trajectories.roster(connection, seen).keys[known.landmarks]
        landmarks = trajectories.read_tracks(connection, seen, keys)
        centres, colours = projections.read_cells(connection, parent.id)
    points = _placed(
        subject, subject.roster.keys, parameters, landmarks, known.points[known.landmarks], known.infinity
    )
    with clustering.finishing(subject, Assignments.of(nearest(points, centres)), {}) as connection:
        projections.write(
            connection, subject.run.id, Plane(points, np.zeros(len(points), bool), known.infinity)
        )
        projections.write_cells(connection, subject.run.id, centres, colours)


def _placed(
    subject: Subject,
    keys: Ints,
    parameters: SammonParameters,
    landmarks: Tracks,
    points: Floats,
    infinity: float,
) -> Floats:
    """Where some trajectories lie among the landmarks. All free workers share the work."""
    if not len(keys):
        return np.zeros((0, 2))
    dataset = subject.dataset
    batch = min(dataset.holding(FIXES_AT_ONCE), PLACED_AT_ONCE)
    same = {"dataset": dataset.name, "parameters": parameters.model_dump(), "infinity": infinity}
    shared = {name: getattr(landmarks, name) for name in ("x", "y", "offsets", "t")} | {"points": points}
    parts = spread(
        subject.attempt,
        "placing",
        place_part,
        [same | {"keys": keys[start : start + batch].tolist()} for start in range(0, len(keys), batch)],
        shared={name: array for name, array in shared.items() if array is not None},
    )
    return np.concatenate([part["points"] for part in parts])


def place_part(engine: Engine, part: Mapping[str, Any], shared: Mapping[str, Any]) -> dict[str, Floats]:
    with engine.connect() as connection:
        dataset = datasets.find(connection, part["dataset"], even_deleted=True)
        tracks = trajectories.read_tracks(connection, dataset, np.array(part["keys"]))
    landmarks = Tracks(shared["x"], shared["y"], shared["offsets"], shared.get("t"), dataset.geographic)
    distances = crosswise(tracks, landmarks, SammonParameters(**part["parameters"]))
    return {"points": place(distances, shared["points"], part["infinity"])}
