"""Linkage runs on a worker: trials and cuts."""

import numpy as np

from wayfold.methods import cuts
from wayfold.methods.distances.matrices import all_pairs
from wayfold.methods.hierarchy import Hierarchy
from wayfold.methods.linkage import trees
from wayfold.methods.linkage.parameters import LinkageParameters, require_room
from wayfold.queueing.attempt import Attempt
from wayfold.runs import clustering, history, measuring
from wayfold.runs.subject import Subject
from wayfold.store import histories, runs
from wayfold.store.results import Assignments
from wayfold.store.runs import RunRecord, SuggestedCut


def perform(attempt: Attempt, run: RunRecord) -> None:
    subject = Subject.load(attempt, run)
    parameters = measuring.settled(subject, LinkageParameters.among(run.parameters))
    parent = subject.parent if run.kind == "cut" else None
    with attempt.engine.connect() as connection:
        inherited = history.read(connection, parent) if parent else None
    tree = inherited or _link(subject, parameters)
    suggested = trees.suggestions(tree, parameters.linkage)
    count = (
        cuts.choose(tree, parameters)
        if parameters.clusters or parameters.retain
        else suggested.default.clusters
    )

    assigned, metrics = Assignments.of(tree.labels(count)), {"retained": tree.retained_at(count)}
    with clustering.finishing(subject, assigned, metrics, parameters.model_dump()) as connection:
        if parent:
            histories.share(connection, run.id, parent.id, before_step=run.trajectories)
        else:
            histories.write(connection, run.id, tree.linkage, tree.retained)
        runs.suggest(connection, run, list(map(SuggestedCut.model_validate, suggested.cuts)))


def warm_up() -> None:
    """Nothing: a run compiles only the kernels of its own distance, as it first needs them."""


def _link(subject: Subject, parameters: LinkageParameters) -> Hierarchy:
    stored, progress = measuring.Stored.of(subject, parameters), subject.attempt.progress
    require_room(len(stored))  # This worker may have less than the machine that queued the run.
    distances = all_pairs(stored.paths(np.arange(len(stored))), progress=progress)
    return trees.link(distances, parameters.linkage, progress)
