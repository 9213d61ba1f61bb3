"""OPTICS runs on a worker: trials, saved cuts, and assigning other data by a run's prototypes."""

from typing import cast

import numpy as np

from wayfold.methods.density.clustering import cluster
from wayfold.methods.density.parameters import OpticsParameters
from wayfold.methods.density.prototypes import clusters_of
from wayfold.methods.labels import NOISE
from wayfold.queueing.attempt import Attempt
from wayfold.runs import clustering, measuring, valleys
from wayfold.runs.measuring import Stored
from wayfold.runs.subject import Subject
from wayfold.store import reachability, runs
from wayfold.store.results import Assignments
from wayfold.store.runs import RunRecord


def perform(attempt: Attempt, run: RunRecord) -> None:
    subject, parameters = Subject.load(attempt, run), OpticsParameters.among(run.parameters)
    parent = None if run.kind == "trial" else subject.parent
    if parent and run.kind == "apply":
        _apply(subject, parent, parameters)
        return
    with attempt.engine.connect() as connection:
        inherited = valleys.ordering(connection, parent) if parent else None
    parameters = measuring.settled(subject, parameters)
    found = cluster(
        Stored.of(subject, parameters), parameters, run.seed, inherited, progress=attempt.progress
    )

    keys, rows, chosen = subject.roster.keys, found.ordering.rows, found.prototypes
    metrics = {"ordered": len(rows), "prototypes": len(chosen), "reproduced_by_prototypes": found.reproduced}
    assigned = Assignments.of(found.labels)
    with clustering.finishing(subject, assigned, metrics, found.parameters.model_dump()) as connection:
        if parent:
            reachability.share(connection, run.id, parent.id)
        else:
            reachability.write(
                connection, run.id, rows, keys[rows], cast("reachability.Plot", vars(found.ordering.plot))
            )
        reachability.write_prototypes(
            connection, run.id, chosen, keys[chosen], found.labels[chosen], found.rounds
        )


def warm_up() -> None:
    """Nothing: a run compiles only the kernels of its own distance, as it first needs them."""


def _apply(subject: Subject, model: RunRecord, parameters: OpticsParameters) -> None:
    assert parameters.cut is not None
    with subject.attempt.engine.connect() as connection:
        keys, clusters = reachability.read_prototypes(connection, model.id)
        seen = runs.dataset_of(connection, model)
    labels = np.full(len(subject.roster.keys), NOISE)
    if len(keys):
        prototypes = Stored(subject, seen, keys, parameters).paths(np.arange(len(keys)))
        matches = Stored.of(subject, parameters).nearest(np.arange(len(labels)), prototypes, parameters.cut)
        labels = clusters_of(matches, clusters)
    with clustering.finishing(subject, Assignments.of(labels), {}):
        pass
