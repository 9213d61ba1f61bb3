"""Information Bottleneck runs on a worker: trials, cuts, branches and applies."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from wayfold.arrays import Floats
from wayfold.kernels import thread_count
from wayfold.methods import ib
from wayfold.methods.hierarchy import Hierarchy
from wayfold.methods.ib import prototypes
from wayfold.methods.ib.densities import estimate
from wayfold.methods.ib.finishing import Outcome, finish
from wayfold.methods.ib.outliers import fits
from wayfold.methods.ib.parameters import IBParameters
from wayfold.methods.ib.prototypes import Prototypes
from wayfold.methods.ib.refinement import refine
from wayfold.methods.ib.shortlists import agglomerate_with_candidates
from wayfold.methods.ib.strays import pruned
from wayfold.progress import meanwhile
from wayfold.queueing.attempt import Attempt
from wayfold.runs import clustering, history, ib_apply, ib_parts, modelling
from wayfold.runs.history import History
from wayfold.runs.modelling import Model
from wayfold.runs.subject import Subject
from wayfold.store import histories, runs
from wayfold.store.prototypes import write as store_prototypes
from wayfold.store.results import Assignments
from wayfold.store.runs import RunRecord, SuggestedCut
from wayfold.tracks.scenes import lone_outlier

LIVE_POINTS = 500


def perform(attempt: Attempt, run: RunRecord) -> None:
    subject = Subject.load(attempt, run)
    if run.kind == "apply":
        ib_apply.perform(subject)
        return
    parameters = IBParameters.among(run.parameters)
    step: int | None = run.parameters.get("step")
    parent = None if run.kind == "trial" else subject.parent
    with attempt.engine.connect() as connection:
        inherited = history.read(connection, parent) if parent else None
        overruled = history.overruled_steps(connection, parent, run) if parent else []
    model, weights = modelling.model(subject), modelling.weights_of(subject.roster, parameters)
    matrix, summary, is_cut = model.matrix, model.summary, run.kind == "cut"
    leaf_weights = np.bincount(summary.leaves, weights).astype(np.float64) if summary else weights
    hierarchy, found = (
        (inherited, None) if inherited and is_cut else _merge(attempt, run, model, leaf_weights, inherited)
    )
    finishing = partial(
        finish,
        matrix,
        hierarchy,
        parameters,
        forced_steps=overruled,
        weights=leaf_weights,
        isolated=summary.isolated_leaves if summary else None,
    )
    # Refining and listing a branch's candidates each keep about one core busy, so they go side by side.
    with meanwhile(lambda progress: finishing(progress=progress), attempt.progress) as finished:
        if step and not is_cut:
            report = _reporter(attempt, "candidates", hierarchy.leaves)
            spare = max(thread_count() - 1, 1)
            found = ib.candidates(
                matrix, hierarchy, leaf_weights, first_step=step, threads=spare, progress=report
            )
        outcome = finished()
    outcome, known = _unfold(subject, model, weights, leaf_weights, outcome)

    metrics = {
        "information": hierarchy.information,
        "retained": hierarchy.retained_at(outcome.count),
        "moved": float(np.sum(outcome.clusters != outcome.tree_clusters)),
        "scale_error": model.modeller.grid.scale_error,
    }
    if summary:
        metrics |= {"leaves": hierarchy.leaves, "retained_by_leaves": hierarchy.retained_at(hierarchy.leaves)}
    assigned = Assignments(
        outcome.clusters, outcome.tree_clusters, outcome.outlier_scores, summary.leaves if summary else None
    )
    with clustering.finishing(subject, assigned, metrics) as connection:
        if parent:
            histories.share(connection, run.id, parent.id, before_step=step or hierarchy.leaves)
        if found:
            pairs = histories.Pairs(found.left, found.right, found.loss)
            histories.write(connection, run.id, hierarchy.linkage, hierarchy.retained, pairs, step)
        if known:
            store_prototypes(connection, run.id, known.sums, known.sizes, known.usual)
        runs.suggest(connection, run, list(map(SuggestedCut.model_validate, outcome.suggestions.cuts)))


def warm_up() -> None:
    """Compile every kernel, or load it from the cache, before a user waits for it."""
    for part in WARM_UPS:
        part()


def _warm_merging() -> None:
    matrix = csr_array(np.eye(4, dtype=np.float32) / 2 + 1 / 8)
    ib.candidates(matrix, ib.branch(matrix, ib.agglomerate(matrix), 1, 0, 1))


def _warm_the_rest() -> None:
    matrix = estimate(lone_outlier().tracks, IBParameters(bandwidth=1)).matrix
    halves = np.arange(matrix.shape[0]) % 2
    fits(matrix, refine(matrix, halves))
    pruned(np.array([[0, 1, 0, 2.0]]), np.array([False, True]))


WARM_UPS = (
    _warm_merging,
    _warm_the_rest,
)  # They share few kernels, so two processes can compile side by side.


def _unfold(
    subject: Subject, model: Model, weights: Floats, leaf_weights: Floats, outcome: Outcome
) -> tuple[Outcome, Prototypes | None]:
    """From a summary's leaves to its trajectories, each of which is placed and scored on its own."""
    if not (summary := model.summary):
        return outcome, None
    if outcome.count * model.modeller.grid.size > prototypes.MOST_BINS:
        return prototypes.unfolded(outcome, summary), None
    homes = prototypes.homes_of(outcome)
    known = Prototypes.of_leaves(model.matrix, leaf_weights, summary, homes)
    members = weights, homes[summary.leaves], ~outcome.pinned[summary.leaves]
    return prototypes.placed(
        outcome, summary, known, *ib_parts.place(subject, model.modeller, known, members)
    )


def _merge(
    attempt: Attempt, run: RunRecord, model: Model, weights: Floats, inherited: History | None
) -> tuple[Hierarchy, ib.Candidates | None]:
    """A trial lists its candidates as it merges."""
    report, found = _reporter(attempt, "merging", len(weights), live=True), None
    if inherited:
        left, right = run.parameters["merge"]
        hierarchy = ib.branch(
            model.matrix, inherited, run.parameters["step"], left, right, weights, progress=report
        )
    else:
        hierarchy, found = agglomerate_with_candidates(model.matrix, weights, progress=report)
    report(len(weights) - 1, hierarchy.losses)
    return replace(hierarchy, lost=model.summary.lost) if model.summary else hierarchy, found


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
