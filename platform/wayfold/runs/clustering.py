"""What every clustering run ends with: its scores, its assignments and the shape of each cluster."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from sqlalchemy import Connection

from wayfold.arrays import Ints
from wayfold.methods import corridors, scores
from wayfold.methods.corridors import Corridors
from wayfold.runs.subject import Subject
from wayfold.store import results
from wayfold.store.results import Assignments
from wayfold.tracks.resample import sample
from wayfold.tracks.scenes import lone_outlier

MOST_FIXES_READ = 2_000_000


@contextmanager
def finishing(
    subject: Subject,
    assigned: Assignments,
    metrics: Mapping[str, float],
    chosen: Mapping[str, Any] | None = None,
) -> Iterator[Connection]:
    """`Subject.finishing` for a run that gives each trajectory a cluster."""
    run, parent = subject.run, subject.parent
    subject.attempt.progress("scoring")
    scored = _score(subject, assigned.clusters) | dict(metrics)
    if parent and run.kind == "apply":  # The clusters keep their numbers, though some may be empty.
        scored["clusters"] = parent.metrics["clusters"]
    shapes = _shapes(subject, assigned.clusters)
    with subject.finishing(scored, chosen) as connection:
        results.write_assignments(connection, run.id, subject.roster.keys, assigned)
        if shapes:
            results.write_shapes(connection, run.id, **vars(shapes))
        yield connection


def warm_up() -> None:
    tracks = lone_outlier().tracks
    corridors.trace(tracks, np.zeros(len(tracks), np.int64))


def _score(subject: Subject, labels: Ints) -> dict[str, float]:
    """The count and the silhouette and, over the trajectories that have labels, the scores against those."""
    metrics = {"clusters": float(labels.max() + 1), "noise": float(np.count_nonzero(labels < 0))}
    rows = sample(len(labels), scores.SILHOUETTE_SAMPLE, subject.run.seed)
    rows = rows[labels[rows] >= 0]
    if (silhouette := scores.silhouette(subject.tracks(rows), labels[rows])) is not None:
        metrics["silhouette"] = silhouette
    if classes := [label for label in subject.roster.labels if label is not None]:
        known = np.array([label is not None for label in subject.roster.labels])
        metrics |= scores.against_labels(labels[known], classes)
    return metrics


def _shapes(subject: Subject, labels: Ints) -> Corridors | None:
    readable = MOST_FIXES_READ * subject.dataset.trajectories // subject.dataset.points
    rows = corridors.witnesses(labels, readable, subject.run.seed)
    return corridors.trace(subject.tracks(rows), labels[rows]) if len(rows) else None
