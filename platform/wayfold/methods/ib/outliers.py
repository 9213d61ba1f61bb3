"""How badly each trajectory fits its cluster."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.sparse import csr_array

from wayfold.arrays import Floats, Ints
from wayfold.kernels import map_ranges
from wayfold.methods.ib.lanes import lean
from wayfold.methods.ib.pools import (
    Hand,
    Pools,
    Rows,
    best_other,
    checked,
    hand_for,
    loss_to,
    pick_up,
    pools_of,
    rows_of,
)

BORROWED_MEMBERS = 3  # A small cluster's usual loss leans on that of all clusters, as if by so many members.
LEAST_USUAL_LOSS = 0.01  # In nats. Among copies, a slight difference is still not an outlier.
ROWS_PER_TASK = 2000


@dataclass(frozen=True)
class Fits:
    """For each row, the cluster that it is scored against, its loss there in nats, and its outlier score."""

    nearest: Ints
    losses: Floats
    scores: Floats


def outlier_scores(
    densities: csr_array, clusters: Ints, *, weights: Floats | None = None, threads: int | None = None
) -> Floats:
    """Each row's loss against the rest of its cluster, over the median such loss there. About 1 is usual.

    A row that is alone, or in cluster -1, is scored against the cluster where it would lose least.
    """
    return fits(densities, clusters, weights=weights, threads=threads).scores


def fits(
    densities: csr_array,
    clusters: Ints,
    *,
    weights: Floats | None = None,
    threads: int | None = None,
    progress: Callable[[int], None] | None = None,
) -> Fits:
    """How each row fits, as `outlier_scores` describes. `progress` gets the rows done."""
    rows = rows_of(densities, weights)
    clusters = checked(clusters, rows)
    pools = pools_of(rows, clusters, densities.shape[1])
    nearest, losses, order = clusters.copy(), np.zeros(len(clusters)), np.argsort(clusters, kind="stable")

    def measure(start: int, stop: int) -> None:
        _measure(rows, pools, hand_for(pools), order[start:stop], nearest, losses)

    map_ranges(measure, len(order), ROWS_PER_TASK, threads, progress)
    members = nearest == clusters
    if not members.any():
        return Fits(nearest, losses, np.ones(len(clusters)))
    sizes = np.bincount(clusters[members], minlength=len(pools.sizes))
    medians = np.zeros(len(sizes))
    medians[sizes > 0] = ndimage.median(losses[members], clusters[members], np.flatnonzero(sizes))
    usual = (sizes * medians + BORROWED_MEMBERS * np.median(losses[members])) / (sizes + BORROWED_MEMBERS)
    return Fits(nearest, losses, losses / np.maximum(usual, LEAST_USUAL_LOSS)[nearest])


@lean
def _measure(rows: Rows, pools: Pools, hand: Hand, some: Ints, nearest: Ints, losses: Floats) -> None:
    for i, row in enumerate(some):
        held, own = pick_up(rows, some[i : i + 1], hand), nearest[row]
        if own >= 0 and pools.sizes[own] > 1:
            losses[row] = loss_to(pools, own, hand, held, True) / held.weight
        else:
            best, loss = best_other(pools, hand, held, own, np.inf)
            if best >= 0:
                nearest[row], losses[row] = best, loss / held.weight
