"""Finished clusters that trajectories are placed in, a part at a time: those of a summary, or new ones."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from wayfold.arrays import Bools, Floats, Ints
from wayfold.methods.ib.finishing import Outcome, matched
from wayfold.methods.ib.outliers import LEAST_USUAL_LOSS, Fits, fits, measured
from wayfold.methods.ib.pools import pooled, rows_of, sums_of
from wayfold.methods.ib.summaries import Summary
from wayfold.methods.labels import NOISE

MOST_BINS = 2**25  # Clusters times bins. Every part holds them all.
UNLIKE = 0.75  # Of the way from a usual member's loss to that of sharing no bin with the cluster.


@dataclass(frozen=True)
class Prototypes:
    """For each cluster: the sum of its members' weighted densities, their count and their usual loss.

    The mean trajectory weighs 1.
    """

    sums: csr_array
    sizes: Ints
    usual: Floats

    @classmethod
    def of(cls, densities: csr_array, clusters: Ints, weights: Floats | None = None) -> Prototypes:
        sums, _ = sums_of(rows_of(densities, weights), clusters, densities.shape[1])
        usual = np.nan_to_num(fits(densities, clusters, weights=weights).usual, nan=LEAST_USUAL_LOSS)
        return cls(csr_array(sums), np.bincount(clusters[clusters != NOISE]), usual)

    @classmethod
    def of_leaves(cls, densities: csr_array, weights: Floats, summary: Summary, clusters: Ints) -> Prototypes:
        """From the leaves' weights and clusters. The usual losses wait until the trajectories are placed."""
        sums, _ = sums_of(rows_of(densities)._replace(weights=weights), clusters, densities.shape[1])
        sizes = np.bincount(clusters[summary.leaves] + 1)[1:]
        return cls(csr_array(sums), sizes, np.zeros(len(sizes)))

    def place(
        self, densities: csr_array, weights: Floats, homes: Ints, movable: Bools
    ) -> tuple[Ints, Floats]:
        """Each row's cluster and its loss there. `homes` are the clusters whose sums hold them, or -1."""
        rows = rows_of(densities)._replace(weights=weights)
        _, slack = sums_of(rows, np.full(len(homes), NOISE), densities.shape[1])
        sums = np.zeros((len(self.sizes), densities.shape[1]))
        sums[:, : self.sums.shape[1]] = self.sums.toarray()
        return measured(rows, pooled(sums, sums.sum(axis=1), self.sizes, slack), homes, movable)

    def novel(self, fit: Fits) -> Bools:
        """The new trajectories that would be strays, or that have little in common with their nearest cluster.

        Nothing can lose enough to be a stray of a tiny cluster, or score enough against a loose one.
        """
        weights = self.sums.sum(axis=1)
        disjoint = np.log1p(weights) + weights * np.log1p(1 / weights)
        limits = np.minimum(self.usual, disjoint / 2) * (1 - UNLIKE) + disjoint * UNLIKE
        return np.asarray(fit.stray | (fit.losses >= limits[fit.nearest]))


def with_outside(densities: csr_array, shares: Floats) -> csr_array:
    """Move a share of each row to one more bin, in which no cluster has anything."""
    inside = diags_array((1 - shares).astype(np.float32)) @ densities
    return csr_array(hstack([inside, csr_array(shares[:, None].astype(np.float32))], format="csr"))


def homes_of(outcome: Outcome) -> Ints:
    """For each leaf, the cluster that it had a say in, or -1."""
    return np.where(outcome.aside, NOISE, outcome.clusters)


def unfolded(outcome: Outcome, summary: Summary) -> Outcome:
    """The outcome for the leaves as one for their trajectories, each of which goes with its leaf."""
    leaves = summary.leaves
    clusters, tree = matched(outcome.clusters[leaves], outcome.tree_clusters[leaves])
    scores, aside, pinned = np.full(len(leaves), np.nan), outcome.aside[leaves], outcome.pinned[leaves]
    return Outcome(outcome.count, tree, clusters, scores, outcome.suggestions, aside, pinned)


def placed(
    outcome: Outcome, summary: Summary, prototypes: Prototypes, nearest: Ints, losses: Floats
) -> tuple[Outcome, Prototypes]:
    """The same once each trajectory has been placed, and the prototypes in the order of the final clusters."""
    whole, homes = unfolded(outcome, summary), homes_of(outcome)[summary.leaves]
    alone = np.append(prototypes.sizes == 1, False)[homes]
    clusters = np.where(alone | whole.pinned, homes, nearest)
    members = (clusters == nearest) & ~whole.aside
    fit = Fits.of(nearest, losses, members, outcome.count)
    clusters[(summary.isolated | whole.aside) & fit.stray & ~whole.pinned & ~alone] = NOISE
    # A cluster that all its members would leave keeps them, and that may empty another.
    while len(empty := np.setdiff1d(np.arange(outcome.count), clusters)):
        clusters = np.where(np.isin(homes, empty), homes, clusters)
    final, tree = matched(clusters, whole.tree_clusters)
    order = np.zeros(outcome.count, np.int64)
    order[final[final != NOISE]] = clusters[final != NOISE]
    usual = np.nan_to_num(fit.usual, nan=LEAST_USUAL_LOSS)
    return (
        replace(whole, clusters=final, tree_clusters=tree, outlier_scores=fit.scores),
        Prototypes(prototypes.sums[order], prototypes.sizes[order], usual[order]),
    )
