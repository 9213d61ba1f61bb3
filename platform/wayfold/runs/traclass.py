"""Performing a TraClass run: cross-validate and train, or apply a stored model."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection, Engine

from wayfold.arrays import Arrays, Ints
from wayfold.methods.traclass import evaluation, saving
from wayfold.methods.traclass.evaluation import Evaluation
from wayfold.methods.traclass.folds import assign_folds, default_repeats
from wayfold.methods.traclass.geography import distortion, outline
from wayfold.methods.traclass.model import Answers, Model, Vectors, fit
from wayfold.methods.traclass.parameters import TraclassParameters
from wayfold.methods.traclass.regions import default_psi
from wayfold.progress import Progress
from wayfold.queueing.attempt import Attempt
from wayfold.queueing.fanout import spread, while_wanted
from wayfold.runs.subject import Subject
from wayfold.runs.traclus import store_representatives, store_segments
from wayfold.store import classifiers, datasets, predictions, trajectories
from wayfold.store.runs import RunRecord
from wayfold.tracks import Tracks
from wayfold.tracks.herds import herds

FIXES_PER_PART = 500_000


def perform(attempt: Attempt, run: RunRecord) -> None:
    subject = Subject.load(attempt, run)
    _apply(subject) if run.kind == "apply" else _train(subject)


def warm_up() -> None:
    scene = herds(18)
    assert scene.labels is not None
    fit(scene.tracks, scene.labels).predict(scene.tracks)


def load_model(connection: Connection, run: int) -> Model:
    return saving.from_data(
        classifiers.read_settings(connection, run), classifiers.read_arrays(connection, run)
    )


def _train(subject: Subject) -> None:
    run, roster, progress = subject.run, subject.roster, subject.attempt.progress
    asked = TraclassParameters.among(run.parameters)
    known = np.array([label is not None for label in roster.labels])
    rows, others = np.flatnonzero(known), np.flatnonzero(~known)
    tracks, keys = subject.tracks(rows), roster.keys[rows]
    classes, labels = np.unique([label for label in roster.labels if label is not None], return_inverse=True)
    objects = np.unique(np.array(roster.objects, object)[rows], return_inverse=True)[1]
    folds = assign_folds(
        labels, objects, asked.folds, asked.repeats or default_repeats(len(tracks.x)), asked.seed
    )
    shared = {"x": tracks.x, "y": tracks.y, "t": tracks.measures, "offsets": tracks.offsets}
    shared_labels = {"labels": labels, "objects": objects, "folds": folds}
    common = [asked.model_dump(), tracks.geographic, tracks.t is not None]
    parts = [[*split, *common] for split in evaluation.splits(folds)]
    tried = Evaluation.of(
        labels,
        folds,
        spread(subject.attempt, "cross-validation", try_fold, parts, {**shared, **shared_labels}),
    )

    def training(stage: str, share: float | None = None, /) -> None:
        progress("training")

    model = fit(tracks, classes[labels], objects, asked, training)
    encoder, vectors = model.encoder, model.encoder.vectors(tracks, training)
    features = list(_describe(model, vectors, labels, training))
    unlabelled = model.predict(subject.tracks(others), training) if len(others) else None
    psi = asked.psi or default_psi(labels)
    metrics = tried.metrics | distortion(encoder.flat(tracks), encoder.projection) | {"classes": len(classes)}
    if encoder.patterns.studied < len(tracks):
        metrics["sampled_for_patterns"] = encoder.patterns.studied
    metrics |= {
        f"{kind}s": sum(one["kind"] == kind for one in features) for kind in ("region", "route", "link")
    }
    if asked.variant == "rb-tb" and (small := int(np.sum(np.bincount(labels) < psi))):
        metrics["classes_under_psi"] = small
    usual, margins, matched = tried.usual()
    metrics["unmatched"] = float(np.sum(~matched))
    with subject.finishing(metrics, {"repeats": len(folds), "psi": psi, "unit": encoder.unit}) as connection:
        classifiers.write_model(connection, run.id, *saving.as_data(model))
        classifiers.write_features(connection, run.id, features, tracks.geographic)
        _store_routes(connection, run, model, vectors, labels, keys)
        columns = {"label": classes[usual], "margin": margins, "matched": matched}
        predictions.write(connection, run.id, keys, columns, held_out=True)
        predictions.write_held_out(connection, run.id, keys, folds, list(classes[tried.answers]))
        matrix = evaluation.confusion(labels, tried.answers, len(classes))
        predictions.write_confusion(connection, run.id, model.classes, matrix)
        if unlabelled:
            _store_answers(connection, run, model.classes, roster.keys[others], unlabelled)


def try_fold(_: Engine, argument: list[Any], shared: Arrays) -> Arrays:
    repeat, fold, parameters, geographic, timed = argument
    tracks = Tracks(shared["x"], shared["y"], shared["offsets"], shared["t"] if timed else None, geographic)
    held_out = shared["folds"][repeat] == fold
    return evaluation.try_fold(
        tracks, shared["labels"], shared["objects"], held_out, TraclassParameters(**parameters), while_wanted
    )


def _describe(model: Model, vectors: Vectors, labels: Ints, progress: Progress) -> Iterator[dict[str, Any]]:
    """The rows of the model's features."""
    encoder, patterns = model.encoder, model.encoder.patterns
    influence, having = model.judge(vectors, progress).influence.sum(axis=0), vectors.amounts.tocsc()
    boxes, typical = len(patterns.boxes), patterns.labels
    routes = [*[()] * boxes, *((number,) for number in range(len(patterns.routes))), *patterns.links]
    for n, feature in enumerate(model.features):
        row = feature._asdict() | {"importance": float(influence[n] / (influence.sum() or 1)), "routes": []}
        if feature.kind != "number":
            theirs = labels[having.indices[having.indptr[n] : having.indptr[n + 1]]]
            purity = float(np.mean(theirs == typical[n])) if len(theirs) else None
            row |= {"trajectories": len(theirs), "purity": purity, "routes": list(routes[n])}
        if feature.kind == "route":
            row["gain"] = patterns.routes[n - boxes].gain
        yield row | {"outline": outline(patterns.boxes[n], encoder.projection).wkt if n < boxes else None}


def _store_routes(
    connection: Connection, run: RunRecord, model: Model, vectors: Vectors, labels: Ints, keys: Ints
) -> None:
    encoder, routes = model.encoder, model.encoder.patterns.routes
    segments, matches, clusters = vectors.segments, vectors.visits.matches, np.full(len(vectors.segments), -1)
    for number, rows in reversed(list(enumerate(matches))):
        clusters[rows[labels[segments.owners[rows]] == routes[number].label]] = number
    columns = {
        "label": [model.classes[route.label] for route in routes],
        "trajectories": [len(np.unique(segments.owners[rows])) for rows in matches],
        "segments": [len(rows) for rows in matches],
        "reach": [route.reach for route in routes],
    }
    store_representatives(connection, run, [route.line for route in routes], encoder.projection, columns)
    store_segments(connection, run, segments, keys, clusters, encoder.projection)


def _apply(subject: Subject) -> None:
    run, roster, data = subject.run, subject.roster, subject.dataset
    assert subject.parent
    with subject.attempt.engine.connect() as connection:
        classes = classifiers.read_settings(connection, subject.parent.id)["classes"]
    batches = np.array_split(roster.keys, min(data.points // FIXES_PER_PART + 1, data.trajectories))
    parts = [[subject.parent.id, data.name, data.version, keys] for keys in batches]
    answers = Answers.joined(
        [Answers(**part) for part in spread(subject.attempt, "classifying", classify, parts)]
    )
    metrics = {"unmatched": float(np.sum(~answers.matched))}
    # Labels that the model has never heard of are of another kind, such as a ship's name. Some are merely new.
    theirs = {label for label in roster.labels if label is not None}
    scored, names = bool(theirs.intersection(classes)), [*classes, *sorted(theirs.difference(classes))]
    if scored:
        numbers = {name: number for number, name in enumerate(names)}
        actual = np.array([numbers.get(label, -1) for label in roster.labels])
        matrix = evaluation.confusion(actual[actual >= 0], answers.labels[actual >= 0], len(names))
        metrics |= evaluation.scores(matrix)
        if subject.parent.dataset == data.name:
            metrics["seen_in_training"] = 1
    with subject.finishing(metrics) as connection:
        _store_answers(connection, run, classes, roster.keys, answers)
        if scored:
            predictions.write_confusion(connection, run.id, names, matrix)


def classify(engine: Engine, argument: list[Any]) -> Arrays:
    model, name, version, keys = argument
    with engine.connect() as connection:
        tracks = trajectories.read_tracks(
            connection, datasets.find(connection, name, version), np.array(keys)
        )
        loaded = load_model(connection, model)
    return vars(loaded.predict(tracks, while_wanted))


def _store_answers(
    connection: Connection, run: RunRecord, classes: Sequence[str], keys: Ints, answers: Answers
) -> None:
    columns = {
        "label": np.array(classes, object)[answers.labels],
        "margin": answers.margins,
        "matched": answers.matched,
    }
    predictions.write(connection, run.id, keys, columns, held_out=False)
    predictions.write_reasons(
        connection, run.id, keys, answers.reasons, answers.contributions, answers.amounts
    )
