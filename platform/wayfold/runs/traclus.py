"""Performing a TRACLUS run."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection

from wayfold.arrays import Floats, Ints
from wayfold.methods.traclass.geography import distortion, restored
from wayfold.methods.traclass.parameters import TraclusParameters
from wayfold.methods.traclass.representatives import length_of
from wayfold.methods.traclass.segments import Segments
from wayfold.methods.traclass.traclus import traclus
from wayfold.queueing.attempt import Attempt
from wayfold.runs import clustering
from wayfold.runs.subject import Subject
from wayfold.store import segments as stored
from wayfold.store.results import Assignments
from wayfold.store.runs import RunRecord
from wayfold.tracks import Tracks
from wayfold.tracks.projection import Projection, flatten
from wayfold.tracks.scenes import city_trips


def perform(attempt: Attempt, run: RunRecord) -> None:
    subject = Subject.load(attempt, run)
    flat, projection = flatten(subject.tracks())
    found = traclus(flat, TraclusParameters.among(run.parameters), attempt.progress)
    segments, clusters, count = found.segments, found.grouping.clusters, len(found.representatives)
    metrics = distortion(flat, projection) | {
        "corridors": count,
        "segments": len(segments),
        "length_in_corridors": float(np.average(clusters >= 0, weights=segments.lengths)),
    }
    if (curve := found.curve) and curve.best in (0, len(curve.eps) - 1):
        metrics["eps_at_end_of_curve"] = 1
    chosen = found.parameters.model_dump()
    with clustering.finishing(subject, Assignments.of(found.main), metrics, chosen) as connection:
        sizes = np.bincount(clusters + 1)[1:]
        columns = {
            "trajectories": found.grouping.trajectories,
            "segments": sizes,
            "reach": found.reaches,
        }
        store_representatives(connection, run, found.representatives, projection, columns)
        store_segments(connection, run, segments, subject.roster.keys, clusters, projection)
        if curve:
            stored.write_curve(connection, run.id, curve.eps, curve.entropy, curve.neighbours)


def store_segments(
    connection: Connection,
    run: RunRecord,
    segments: Segments,
    keys: Ints,
    clusters: Ints,
    projection: Projection | None,
) -> None:
    lines = restored(segments.as_tracks(), projection)
    stored.write_segments(connection, run.id, lines, keys[segments.owners], clusters, segments.lengths)


def store_representatives(
    connection: Connection,
    run: RunRecord,
    lines: Sequence[Floats],
    projection: Projection | None,
    columns: dict[str, Any],
) -> None:
    drawn = [number for number, line in enumerate(lines) if len(line)]
    tracks = restored(Tracks.from_arrays([lines[number] for number in drawn]), projection) if drawn else None
    lengths = [length_of(line) for line in lines]
    stored.write_representatives(connection, run.id, columns | {"length": lengths}, tracks, drawn)


def warm_up() -> None:
    traclus(city_trips(60).tracks)
