"""Choosing how many clusters a merge history is cut into."""

import numpy as np

from wayfold.methods.hierarchy import Hierarchy
from wayfold.methods.parameters import CutParameters

MOST_CLUSTERS_BY_GAP = 200
NEGLIGIBLE_LOSS = 1e-12


def choose(hierarchy: Hierarchy, rule: CutParameters) -> int:
    if rule.clusters is not None:
        return rule.clusters
    return by_gap(hierarchy) if rule.retain is None else by_retained(hierarchy, rule.retain)


def by_retained(hierarchy: Hierarchy, share: float) -> int:
    """The fewest clusters that keep the share of the information."""
    return hierarchy.leaves - int(np.count_nonzero(hierarchy.retained >= share))


def by_gap(hierarchy: Hierarchy) -> int:
    """The count k at which the next merge costs most beside the one before it.

    Let L(k) be the loss of going from k to k - 1 clusters. In data with no structure L follows a power
    law, which alone would always favour a small k, so that trend is divided out of L(k) / L(k + 1).
    """
    if hierarchy.information <= NEGLIGIBLE_LOSS:
        return 1
    # Clusters average two members or more: among the first merges, the losses are mostly chance.
    most = min(MOST_CLUSTERS_BY_GAP, hierarchy.leaves // 2)
    if most <= 2:
        return 2
    losses = np.log(np.maximum(hierarchy.losses[::-1][:most], NEGLIGIBLE_LOSS))
    counts = np.log(np.arange(2, most + 2))
    first, second = np.triu_indices(most, 1)
    slope = np.median((losses[second] - losses[first]) / (counts[second] - counts[first]))
    return 2 + int(np.argmax(slope * np.diff(counts) - np.diff(losses)))
