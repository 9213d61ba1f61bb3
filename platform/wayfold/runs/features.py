"""Runs that measure features and cluster by them, on a worker."""

from typing import Any

import numpy as np

from wayfold.methods.features import grouping
from wayfold.methods.features.grouping import Model
from wayfold.methods.features.measuring import JUDGED_TRAJECTORIES, StopRule, Table, measure
from wayfold.methods.features.parameters import FeatureParameters
from wayfold.queueing.attempt import Attempt
from wayfold.runs import clustering
from wayfold.runs.subject import Subject
from wayfold.store import features
from wayfold.store.results import Assignments
from wayfold.store.runs import RunRecord
from wayfold.tracks.resample import sample
from wayfold.tracks.scenes import lone_outlier

FIXES_AT_ONCE = 2_000_000


def perform(attempt: Attempt, run: RunRecord) -> None:
    subject, parameters = Subject.load(attempt, run), FeatureParameters.among(run.parameters)
    source = subject.parent.id if subject.parent else 0
    chosen: dict[str, Any] = {}
    if run.kind == "cut":
        with attempt.engine.connect() as connection:
            table = features.read(connection, source)
    else:
        rule = _stop_rule(subject, parameters)
        table = _measure(subject, rule)
        if subject.dataset.times != "absent":
            chosen = {"stop_radius": rule.radius, "stop_duration": rule.duration}

    if run.kind == "apply":
        with attempt.engine.connect() as connection:
            model = Model.model_validate(features.read_model(connection, source))
    else:
        model = grouping.fit(table, parameters, run.seed, attempt.progress)
        chosen["features"] = "+".join(scale.feature for scale in model.scales) or parameters.features
        if parameters.algorithm == "kmeans":
            chosen["clusters"] = max(model.clusters) + 1
        else:
            chosen["min_size"] = parameters.min_size or grouping.usual_size(run.trajectories)

    with clustering.finishing(subject, Assignments.of(model.assign(table)), {}, chosen) as connection:
        if run.kind == "cut":
            features.share(connection, run.id, source, model.model_dump())
        else:
            features.write(connection, run.id, table, None if run.kind == "apply" else model.model_dump())


def warm_up() -> None:
    measure(lone_outlier().tracks)


def _stop_rule(subject: Subject, parameters: FeatureParameters) -> StopRule:
    rows = sample(
        len(subject.roster.keys),
        min(JUDGED_TRAJECTORIES, subject.dataset.holding(FIXES_AT_ONCE)),
        subject.run.seed,
    )
    usual = StopRule.suiting(subject.tracks(rows))
    return StopRule(parameters.stop_radius or usual.radius, parameters.stop_duration or usual.duration)


def _measure(subject: Subject, rule: StopRule) -> Table:
    count, batch, parts = len(subject.roster.keys), subject.dataset.holding(FIXES_AT_ONCE), []
    for start in range(0, count, batch):
        subject.attempt.progress("measuring", start / count)
        parts.append(measure(subject.tracks(slice(start, start + batch)), rule))
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
