"""Everything after the tree: the cut, refinement, strays and outlier scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from wayfold.arrays import Bools, Floats, Ints
from wayfold.methods import cuts
from wayfold.methods.hierarchy import Hierarchy
from wayfold.methods.ib import strays
from wayfold.methods.ib.outliers import fits
from wayfold.methods.ib.parameters import IBParameters
from wayfold.methods.ib.refinement import refine
from wayfold.methods.ib.regrouping import regrouped
from wayfold.methods.labels import NOISE, numbered
from wayfold.methods.matching import Matching
from wayfold.progress import Progress, silent

MOST_LOOKS = 3
FINER_CUT = 2  # Times the count.
MOST_POOLED_BINS = 2**27  # Clusters times bins, at 12 bytes each.


@dataclass(frozen=True)
class Outcome:
    """`clusters` are numbered from 0, the largest first, with -1 for a stray.

    `tree_clusters` is the tree's own cut into `count` nodes. Each has the number of the cluster that it
    matches, so the two differ just where a trajectory was moved or set aside.

    `aside` had no say in the clusters, and `pinned` may not leave theirs.
    """

    count: int
    tree_clusters: Ints
    clusters: Ints
    outlier_scores: Floats
    suggestions: cuts.Suggestions
    aside: Bools
    pinned: Bools


def finish(
    densities: csr_array,
    hierarchy: Hierarchy,
    parameters: IBParameters,
    *,
    forced_steps: Sequence[int] = (),
    weights: Floats | None = None,
    isolated: Bools | None = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> Outcome:
    """Cut the tree, refine the clusters and score each trajectory.

    Isolated trajectories have no say in the count or the clusters. Afterwards each joins the nearest cluster,
    or stays aside if it fits that badly. Without `parameters.refine`, the clusters are the tree's cut.

    What one of the `forced_steps` joined before the cut stays together, and is never set aside.
    A cut too fine to hold in memory is not refined, and its scores are NaN.
    By default, the hierarchy tells which leaves are `isolated`.
    """
    leaves = hierarchy.leaves
    if densities.shape[0] != leaves:
        raise ValueError(f"The hierarchy has {leaves} leaves, but densities has {densities.shape[0]} rows.")
    if not all(1 <= step < leaves for step in forced_steps):
        raise ValueError(f"forced_steps must lie between 1 and {leaves - 1}, not {list(forced_steps)}.")
    if objection := parameters.objection(leaves, timed=True):
        raise ValueError(f"The dataset {objection}")

    free = (_forced_groups(hierarchy, forced_steps) < 0) & parameters.refine
    aside = (strays.isolated(hierarchy, weights) if isolated is None else isolated) & free
    for _ in range(MOST_LOOKS):
        progress("refining", 0)
        rest = strays.without(
            densities,
            hierarchy,
            aside,
            weights=weights,
            fixed_steps=max(forced_steps, default=0),
            threads=threads,
        )
        suggestions = cuts.suggestions(rest, forced=bool(forced_steps))
        by_gap = parameters.clusters is None and parameters.retain is None
        count = suggestions.default.clusters if by_gap else cuts.choose(hierarchy, parameters)
        clusters = tree = hierarchy.labels(count)
        forced = [step for step in forced_steps if step <= leaves - count]
        groups = _forced_groups(hierarchy, forced)
        pinned = (groups >= 0) | (not parameters.refine)
        if count * densities.shape[1] > MOST_POOLED_BINS:
            return Outcome(count, tree, tree, np.full(leaves, np.nan), suggestions, tree == NOISE, pinned)

        if parameters.refine:
            # The finer cut must not be one from before a forced merge.
            finer = min(FINER_CUT * count, strays.clusters_left(hierarchy, aside, max(forced, default=0)))
            if finer >= count:
                clusters = np.full(leaves, NOISE)
                clusters[~aside] = rest.labels(finer)
                clusters = regrouped(densities, clusters, count, weights=weights, threads=threads)
            clusters = refine(
                densities, clusters, weights=weights, groups=groups, progress=partial(progress, "refining")
            )
        fit = fits(
            densities,
            clusters,
            weights=weights,
            threads=threads,
            progress=lambda done: progress("finding outliers", done / leaves),
        )
        missed = strays.huddled(clusters, fit) & free
        if not missed.any():
            break
        aside |= missed

    aside = clusters == NOISE
    clusters, tree = matched(np.where(aside & ~fit.stray, fit.nearest, clusters), tree)
    return Outcome(count, tree, clusters, fit.scores, suggestions, aside, pinned)


def matched(clusters: Ints, tree: Ints) -> tuple[Ints, Ints]:
    """The clusters numbered with the largest first, and the tree's numbered like those that they match."""
    clusters, inside = numbered(clusters), clusters != NOISE
    match = Matching.of(tree[inside], clusters[inside])
    numbers = np.full(tree.max() + 1, -1)
    numbers[match.rows] = match.columns
    numbers[numbers < 0] = np.setdiff1d(np.arange(len(numbers)), match.columns)
    return clusters, numbers[tree]


def _forced_groups(hierarchy: Hierarchy, steps: Sequence[int]) -> Ints:
    """For each leaf, the last of the steps that it took part in, or -1."""
    groups = np.full(hierarchy.leaves, -1)
    for step in sorted(steps):
        groups[hierarchy.nodes_at(hierarchy.leaves - step) == hierarchy.leaves + step - 1] = step
    return groups
