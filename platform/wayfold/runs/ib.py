"""Information Bottleneck runs on a worker: trials, cuts and branches."""

import time
from collections.abc import Callable
from dataclasses import asdict

import numpy as np
from scipy.sparse import csr_array

from wayfold.arrays import Floats
from wayfold.methods import cuts, ib
from wayfold.methods.hierarchy import Hierarchy
from wayfold.methods.ib.densities import REVISION, Densities, estimate
from wayfold.methods.ib.grid import Grid
from wayfold.methods.ib.parameters import DensityParameters, IBParameters
from wayfold.queueing.attempt import Attempt
from wayfold.runs import history, scoring
from wayfold.store import densities, histories, results, runs, trajectories
from wayfold.store.datasets import Dataset
from wayfold.store.runs import RunRecord
from wayfold.store.trajectories import Roster
from wayfold.tracks.scenes import crossroads

LIVE_POINTS = 500


def perform(attempt: Attempt, run: RunRecord) -> None:
    parameters = IBParameters(**{name: run.parameters[name] for name in IBParameters.model_fields})
    forced_step: int | None = run.parameters.get("step")
    attempt.progress("loading")
    with attempt.engine.connect() as connection:
        dataset = history.dataset_of(connection, run)
        roster = trajectories.roster(connection, dataset)
        parent = runs.find(connection, run.parent, even_deleted=True) if run.parent else None
        inherited = history.read(connection, parent) if parent else None

    hierarchy: Hierarchy
    if parent and inherited and run.kind == "cut":
        hierarchy, pairs, scale_error = inherited, None, parent.metrics["scale_error"]
    else:
        model = _densities(attempt, run, dataset, roster, parameters)
        scale_error, report = (
            model.grid.scale_error,
            _reporter(attempt, "merging", run.trajectories, live=True),
        )
        if inherited and forced_step:
            hierarchy = ib.branch(
                model.matrix, inherited, forced_step, *run.parameters["merge"], progress=report
            )
        else:
            hierarchy = ib.agglomerate(model.matrix, progress=report)
        report(run.trajectories - 1, hierarchy.losses)
        pairs = _candidates(
            model.matrix, hierarchy, forced_step or 1, _reporter(attempt, "candidates", run.trajectories)
        )

    attempt.progress("scoring")
    count = cuts.choose(hierarchy, parameters)
    clusters = hierarchy.labels(count)
    with attempt.engine.connect() as connection:
        metrics = scoring.score(connection, dataset, roster, clusters, run.seed)
    metrics |= {
        "information": hierarchy.information,
        "retained": hierarchy.retained_at(count),
        "scale_error": scale_error,
    }

    attempt.progress("storing")
    with attempt.finishing() as connection:
        if parent:
            histories.share(connection, run.id, parent.id, before_step=forced_step or run.trajectories)
        if pairs:
            histories.write(connection, run.id, hierarchy.linkage, hierarchy.retained, pairs, forced_step)
        results.write_assignments(connection, run.id, roster.keys, clusters)
        metrics |= {f"seconds_{stage}": seconds for stage, seconds in attempt.seconds().items()}
        results.write_metrics(connection, run.id, metrics)


def warm_up() -> None:
    """Compile every kernel, or load it from the cache, before a user waits for it."""
    scene = crossroads(48)
    matrix = estimate(scene.tracks, DensityParameters()).matrix
    hierarchy = ib.agglomerate(matrix)
    _candidates(matrix, ib.branch(matrix, hierarchy, 1, 0, 1), 2, None)


def _densities(
    attempt: Attempt, run: RunRecord, dataset: Dataset, roster: Roster, parameters: IBParameters
) -> Densities:
    """The run's densities: its parent's, those that an earlier trial stored, or new ones."""
    identity = parameters.model_dump(include=set(DensityParameters.model_fields)) | {"revision": REVISION}
    key, made = run.density_set_id, None
    if key is None:
        with attempt.engine.begin() as connection:
            while not densities.try_reserve(connection, dataset, identity):
                attempt.progress("modelling")
                time.sleep(0.02)
            key = densities.find(connection, dataset, identity)
            if key is None:
                tracks = trajectories.read_tracks(connection, dataset, roster.keys)
                attempt.progress("modelling", 0)
                made = estimate(
                    tracks,
                    parameters,
                    progress=lambda done: attempt.progress("modelling", done / len(tracks)),
                )
                key = densities.write(connection, dataset, identity, asdict(made.grid), made.matrix)
            densities.attach(connection, run.id, key)
    if made:
        return made
    with attempt.engine.connect() as connection:
        grid = Grid.from_json(densities.read_grid(connection, key))
        return Densities(densities.read(connection, key, grid.size), grid)


def _candidates(
    matrix: csr_array, hierarchy: Hierarchy, first_step: int, progress: Callable[[int, Floats], None] | None
) -> histories.Pairs:
    found = ib.candidates(matrix, hierarchy, first_step=first_step, progress=progress)
    return histories.Pairs(found.left, found.right, found.loss)


def _reporter(attempt: Attempt, stage: str, leaves: int, live: bool = False) -> Callable[[int, Floats], None]:
    """Start a stage. With `live`, its progress carries a thinned loss curve for pages to draw."""
    attempt.progress(stage, 0)

    def report(step: int, losses: Floats) -> None:
        shown = np.unique(np.linspace(0, len(losses) - 1, min(len(losses), LIVE_POINTS)).astype(int))
        curve = {"steps": (shown + 1).tolist(), "losses": losses[shown].tolist()}
        attempt.progress(stage, step / max(leaves - 1, 1), live=curve if live else None)

    return report
