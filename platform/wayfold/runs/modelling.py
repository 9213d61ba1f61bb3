"""A run's densities: its parent's, those that an earlier trial stored, or new ones."""

import time
from dataclasses import asdict, dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from sqlalchemy import Connection

from wayfold.arrays import Floats
from wayfold.errors import WayfoldError
from wayfold.methods.ib import bandwidth, weights
from wayfold.methods.ib.densities import REVISION
from wayfold.methods.ib.grid import FITTING_TRAJECTORIES, Grid
from wayfold.methods.ib.parameters import DensityParameters, IBParameters
from wayfold.methods.ib.summaries import Summary
from wayfold.queueing.attempt import NotWantedError
from wayfold.runs import ib_parts
from wayfold.runs.ib_parts import Modeller
from wayfold.runs.subject import Subject
from wayfold.store import caching, densities, replays
from wayfold.store.trajectories import Roster
from wayfold.tracks.resample import sample

KEPT_VALUES = 25_000_000


@dataclass(frozen=True)
class Model:
    """The density of each leaf. Without a summary, each trajectory is a leaf."""

    matrix: csr_array
    modeller: Modeller
    summary: Summary | None


# Backtracking asks for one set again and again. A set never changes, and one database never reuses its key.
_latest: dict[object, Model] = {}


def weights_of(roster: Roster, parameters: DensityParameters) -> Floats:
    return weights.by_object(roster.objects) if parameters.weigh_by == "object" else np.ones(len(roster.keys))


def model(subject: Subject) -> Model:
    attempt, run, dataset = subject.attempt, subject.run, subject.dataset
    asked = DensityParameters.among(run.parameters)
    if run.density_set_id is not None:
        with attempt.engine.connect() as connection:
            return _read(connection, subject, asked, run.density_set_id)
    attempt.progress("tuning")
    modeller = _tuned(subject, asked)
    load = modeller.workload(attempt.engine, subject.roster.keys)
    leaves = load.leaves(asked.leaves)
    parameters = modeller.parameters.model_copy(update={"leaves": leaves})
    chosen = run.parameters | parameters.model_dump() | {"leaves": leaves or asked.leaves}
    if problem := IBParameters.among(chosen).objection(dataset.trajectories, timed=True):
        raise WayfoldError(f"{dataset.in_words} {problem}")
    identity = parameters.model_dump() | {"revision": REVISION}
    if dataset.within:
        identity["within"] = dataset.within.model_dump(mode="json", include={"run_id", "clusters"})
    if replays.is_replay(run):  # It checks the stored densities, so it must not reuse them.
        identity["replay"] = run.id

    attempt.progress("modelling", 0)
    with attempt.engine.begin() as connection:
        while not densities.try_reserve(connection, dataset, identity):
            attempt.progress("modelling")
            time.sleep(0.02)
        if (key := densities.find(connection, dataset, identity)) is None:
            if leaves:
                shares = weights_of(subject.roster, parameters)
                matrix, summary = ib_parts.summarise(subject, modeller, load, shares, leaves)
            else:
                report = partial(attempt.progress, "modelling")
                matrix, summary = modeller.densities(attempt.engine, subject.roster.keys, report), None
            storing = partial(attempt.progress, "storing densities")
            key = densities.write(connection, dataset, identity, asdict(modeller.grid), matrix, storing)
            if summary:
                densities.write_summary(connection, key, summary.leaves, summary.isolated, summary.lost)
            found = Model(matrix, modeller, summary)
        else:
            found = _read(connection, subject, parameters, key)
        if not densities.attach(connection, run.id, key, chosen):
            raise NotWantedError
        name = caching.identity(connection), key
    return _kept(name, found)


def _tuned(subject: Subject, asked: DensityParameters) -> Modeller:
    """The bandwidth and the grid, each from the sample that it would take of all the trajectories."""
    objects = subject.roster.objects
    rows = weights.spokesmen(objects) if asked.weigh_by == "object" else np.arange(len(objects))
    if asked.bandwidth is None:
        asked = bandwidth.settled(
            subject.tracks(rows[sample(len(rows), bandwidth.SAMPLE_TRAJECTORIES, 0)]), asked
        )
    grid = Grid.fit(subject.tracks(rows[sample(len(rows), FITTING_TRAJECTORIES, 0)]), asked)
    return Modeller(subject.dataset, asked, grid)


def _read(connection: Connection, subject: Subject, parameters: DensityParameters, key: int) -> Model:
    if (name := (caching.identity(connection), key)) in _latest:
        return _latest[name]
    grid, summary = (
        Grid.from_json(densities.read_grid(connection, key)),
        densities.read_summary(connection, key),
    )
    modeller = Modeller(subject.dataset, parameters, grid)
    return _kept(
        name, Model(densities.read(connection, key, grid.size), modeller, summary and Summary(*summary))
    )


def _kept(name: object, found: Model) -> Model:
    _latest.clear()
    if found.matrix.nnz <= KEPT_VALUES:
        _latest[name] = found
    return found
