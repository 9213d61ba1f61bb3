"""Trajectories that resemble no others, and the merge history as it reads without them."""

import numpy as np
from scipy.sparse import csr_array

from wayfold.arrays import Bools, Floats, Ints
from wayfold.methods.cuts import MOST_CLUSTERS_BY_GAP
from wayfold.methods.hierarchy import Hierarchy
from wayfold.methods.ib.outliers import Fits
from wayfold.methods.ib.regrouping import merge_clusters
from wayfold.methods.lanes import lean

COMPANY = 3  # The fewest trajectories that make a route.
ISOLATED_MEDIANS = 4.0
LEAST_ISOLATION = 0.3  # In nats, for trajectories of weight 1.
MOST_ISOLATED_SHARE = 0.1
LOOSE_MEDIANS = 3.0
REMERGED_CLUSTERS = 2 * MOST_CLUSTERS_BY_GAP


def isolated(hierarchy: Hierarchy, weights: Floats | None = None) -> Bools:
    """The few leaves that lose far more than is usual by the merge that first gives them company."""
    return far_apart(isolation(hierarchy, weights))


def isolation(hierarchy: Hierarchy, weights: Floats | None = None) -> Floats:
    """The loss of each leaf's first merge into company, in nats, as if its side's leaves each weighed 1."""
    count = hierarchy.leaves
    if count < COMPANY:
        return np.zeros(count)
    parents = hierarchy.parents(count - 1)
    first = parents[:count]
    at_once = hierarchy.linkage[first - count, 3] >= COMPANY
    losses: Floats = hierarchy.losses[np.where(at_once, first, parents[first]) - count] * count
    if weights is None:
        return losses
    pairs = np.bincount(first, weights)[first] / 2
    return np.asarray(losses * weights.mean() / np.where(at_once, weights, pairs))


def far_apart(isolations: Floats) -> Bools:
    if len(isolations) * MOST_ISOLATED_SHARE < 1:
        return np.zeros(len(isolations), np.bool_)
    usual, rare = np.quantile(isolations, [0.5, 1 - MOST_ISOLATED_SHARE])
    return np.asarray(isolations > max(ISOLATED_MEDIANS * usual, LEAST_ISOLATION, rare))


def huddled(clusters: Ints, fit: Fits) -> Bools:
    """Strays that met by chance: a loose cluster that is nearest to more rows set aside than it has members."""
    inside, count = clusters >= 0, clusters.max() + 1
    sizes = np.bincount(clusters[inside])
    losses = fit.losses[inside]
    loose = np.bincount(clusters[inside], losses) > sizes * LOOSE_MEDIANS * np.median(losses)
    besieged = np.bincount(fit.nearest[~inside], minlength=count) > sizes
    return np.isin(clusters, np.flatnonzero(loose & besieged))


def without(
    densities: csr_array,
    hierarchy: Hierarchy,
    dropped: Bools,
    *,
    weights: Floats | None = None,
    fixed_steps: int = 0,
    threads: int | None = None,
) -> Hierarchy:
    """The history of the other leaves.

    The early merges are those of `hierarchy`, with their losses. The last few hundred, which decide the cut,
    are made anew, though none of its first `fixed_steps`.
    """
    if not dropped.any():
        return hierarchy
    rest = Hierarchy(pruned(hierarchy.linkage, dropped))
    count = min(REMERGED_CLUSTERS, clusters_left(hierarchy, dropped, fixed_steps))
    clusters = np.full(len(dropped), -1)
    tops, clusters[~dropped] = np.unique(rest.nodes_at(count), return_inverse=True)
    top = merge_clusters(densities, clusters, weights=weights, threads=threads)

    names = np.append(tops, np.arange(2 * rest.leaves - count, 2 * rest.leaves - 1))
    sizes = np.bincount(clusters[~dropped]).tolist()
    for left, right in top.children.tolist():
        sizes.append(sizes[left] + sizes[right])
    last = np.column_stack([names[top.children], top.losses, sizes[count:]])
    return Hierarchy(np.concatenate([rest.linkage[: rest.leaves - count], last]), lost=hierarchy.lost)


def clusters_left(hierarchy: Hierarchy, dropped: Bools, steps: int) -> int:
    """After so many steps, the nodes that hold a leaf that is not dropped."""
    return len(np.unique(hierarchy.nodes_at(hierarchy.leaves - steps)[~dropped]))


def pruned(linkage: Floats, dropped: Bools) -> Floats:
    """The merges of the leaves that are not dropped, with the nodes numbered anew."""
    leaves = int(np.count_nonzero(~dropped))
    names, merges = np.full(2 * len(dropped) - 1, -1), np.empty((leaves - 1, 4))
    names[np.flatnonzero(~dropped)] = np.arange(leaves)
    _rename(linkage, names, np.ones(2 * leaves - 1), merges)
    return merges


@lean
def _rename(linkage: Floats, names: Ints, sizes: Floats, merges: Floats) -> None:
    count, leaves, made = len(linkage) + 1, len(merges) + 1, 0
    for row in range(count - 1):
        a, b = names[int(linkage[row, 0])], names[int(linkage[row, 1])]
        names[count + row] = max(a, b)
        if min(a, b) >= 0:
            names[count + row], sizes[leaves + made] = leaves + made, sizes[a] + sizes[b]
            merges[made, 0], merges[made, 1] = min(a, b), max(a, b)
            merges[made, 2], merges[made, 3] = linkage[row, 2], sizes[a] + sizes[b]
            made += 1
