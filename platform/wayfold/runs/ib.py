"""Information Bottleneck runs on a worker: trials, cuts and branches."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from wayfold.arrays import Floats
from wayfold.methods import ib
from wayfold.methods.hierarchy import Hierarchy
from wayfold.methods.ib.bandwidth import settled
from wayfold.methods.ib.densities import estimate
from wayfold.methods.ib.finishing import finish
from wayfold.methods.ib.parameters import IBParameters
from wayfold.progress import meanwhile
from wayfold.queueing.attempt import Attempt
from wayfold.runs import clustering, history, modelling
from wayfold.runs.history import History
from wayfold.runs.subject import Subject
from wayfold.store import histories, results, runs
from wayfold.store.runs import RunRecord, SuggestedCut
from wayfold.tracks.scenes import lone_outlier

LIVE_POINTS = 500


def perform(attempt: Attempt, run: RunRecord) -> None:
    parameters = IBParameters.among(run.parameters)
    step: int | None = run.parameters.get("step")
    subject = Subject.load(attempt, run)
    parent = None if run.kind == "trial" else subject.parent
    with attempt.engine.connect() as connection:
        inherited = history.read(connection, parent) if parent else None
        overruled = history.overruled_steps(connection, parent, run) if parent else []
    model = modelling.model(attempt, run, subject.dataset, subject.roster)
    is_cut = run.kind == "cut"
    hierarchy = inherited if inherited and is_cut else _merge(attempt, run, model.matrix, inherited)
    # Refining and listing candidates each keep about one core busy, so they go side by side.
    finishing = partial(finish, model.matrix, hierarchy, parameters, forced_steps=overruled)
    with meanwhile(lambda progress: finishing(progress=progress), attempt.progress) as finished:
        pairs = None if is_cut else _candidates(attempt, model.matrix, hierarchy, step or 1)
        outcome = finished()

    metrics = {
        "information": hierarchy.information,
        "retained": hierarchy.retained_at(outcome.count),
        "moved": float(np.sum(outcome.clusters != outcome.tree_clusters)),
        "scale_error": model.grid.scale_error,
    }
    assigned = results.Assignments(outcome.clusters, outcome.tree_clusters, outcome.outlier_scores)
    with clustering.finishing(subject, assigned, metrics) as connection:
        if parent:
            histories.share(connection, run.id, parent.id, before_step=step or run.trajectories)
        if pairs:
            histories.write(connection, run.id, hierarchy.linkage, hierarchy.retained, pairs, step)
        runs.suggest(connection, run, list(map(SuggestedCut.model_validate, outcome.suggestions.cuts)))


def warm_up() -> None:
    """Compile every kernel, or load it from the cache, before a user waits for it."""
    tracks = lone_outlier().tracks
    parameters = settled(tracks, IBParameters())
    matrix = estimate(tracks, parameters).matrix
    hierarchy = ib.agglomerate(matrix)
    ib.candidates(matrix, ib.branch(matrix, hierarchy, 1, 0, 1))
    finish(matrix, hierarchy, parameters)


def _merge(attempt: Attempt, run: RunRecord, matrix: csr_array, inherited: History | None) -> Hierarchy:
    report = _reporter(attempt, "merging", run.trajectories, live=True)
    if inherited:
        hierarchy = ib.branch(
            matrix, inherited, run.parameters["step"], *run.parameters["merge"], progress=report
        )
    else:
        hierarchy = ib.agglomerate(matrix, progress=report)
    report(run.trajectories - 1, hierarchy.losses)
    return hierarchy


def _candidates(
    attempt: Attempt, matrix: csr_array, hierarchy: Hierarchy, first_step: int
) -> histories.Pairs:
    report = _reporter(attempt, "candidates", hierarchy.leaves)
    found = ib.candidates(matrix, hierarchy, first_step=first_step, progress=report)
    return histories.Pairs(found.left, found.right, found.loss)


def _reporter(attempt: Attempt, stage: str, leaves: int, live: bool = False) -> Callable[[int, Floats], None]:
    """Start a stage. With `live`, its progress carries a thinned loss curve for pages to draw."""
    attempt.progress(stage, 0)

    def report(step: int, losses: Floats) -> None:
        curve = _thinned_curve(losses) if live else None
        attempt.progress(stage, step / max(leaves - 1, 1), live=curve)

    return report


def _thinned_curve(losses: Floats) -> dict[str, list[float]]:
    shown = np.unique(np.linspace(0, len(losses) - 1, min(len(losses), LIVE_POINTS)).astype(int))
    return {"steps": (shown + 1).tolist(), "losses": losses[shown].tolist()}
