"""Placing new trajectories in the clusters of a finished Information Bottleneck run."""

from dataclasses import replace
from functools import partial

import numpy as np

from wayfold.errors import WayfoldError
from wayfold.methods.ib.grid import Grid
from wayfold.methods.ib.outliers import Fits
from wayfold.methods.ib.parameters import DensityParameters
from wayfold.methods.ib.prototypes import MOST_BINS, Prototypes
from wayfold.methods.labels import NOISE
from wayfold.runs import clustering, history, ib_parts, modelling
from wayfold.runs.ib_parts import Modeller
from wayfold.runs.subject import Subject
from wayfold.store import densities, prototypes, runs, trajectories
from wayfold.store.results import Assignments
from wayfold.store.runs import RunRecord


def perform(subject: Subject) -> None:
    source = subject.parent
    assert source and source.density_set_id is not None
    with subject.attempt.engine.connect() as connection:
        grid = Grid.from_json(densities.read_grid(connection, source.density_set_id))
    if source.metrics["clusters"] * grid.size > MOST_BINS:
        raise WayfoldError(
            f"{source.name} has too many clusters to be applied: its grid allows {MOST_BINS // grid.size:,}. "
            f"Save a coarser cut with `wayfold cut {source.name} --clusters K`, and apply that."
        )
    modeller = Modeller(subject.dataset, DensityParameters.among(source.parameters), grid)
    known = _prototypes(subject, source, modeller)
    fit = Fits(*ib_parts.place(subject, modeller, known), known.usual)
    novel = known.novel(fit)
    assigned = Assignments(np.where(novel, NOISE, fit.nearest), fit.nearest, fit.scores)
    with clustering.finishing(subject, assigned, {"novel": float(novel.sum())}):
        pass


def _prototypes(subject: Subject, source: RunRecord, modeller: Modeller) -> Prototypes:
    """A summarised run stored its own. An exact run's members are modelled again, just as the new ones will be."""
    attempt = subject.attempt
    with attempt.engine.connect() as connection:
        if stored := prototypes.read(connection, source.id, modeller.grid.size):
            return Prototypes(*stored)
        seen = runs.dataset_of(connection, source)
        roster, clusters = (
            trajectories.roster(connection, seen),
            history.assignments(connection, source).clusters,
        )
    report = partial(attempt.progress, "modelling")
    matrix = replace(modeller, dataset=seen).densities(attempt.engine, roster.keys, report)
    return Prototypes.of(matrix, clusters, modelling.weights_of(roster, modeller.parameters))
