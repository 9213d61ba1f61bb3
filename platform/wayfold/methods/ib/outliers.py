"""How badly each trajectory fits its cluster."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.sparse import csr_array

from wayfold.arrays import Bools, Floats, Ints
from wayfold.kernels import map_ranges
from wayfold.methods.ib.pools import (
    LEAST_GAIN,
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
from wayfold.methods.lanes import lean

BORROWED_MEMBERS = 3  # A small cluster's usual loss leans on that of all clusters, as if by so many members.
LEAST_USUAL_LOSS = 0.01  # In nats. Among copies, a slight difference is still not an outlier.
STRAY_SCORE = 10.0
STRAY_LOSS = 2.0  # In nats. It takes about half of a trajectory off every route to lose so much.
ROWS_PER_TASK = 2000


@dataclass(frozen=True)
class Fits:
    """For each row, the cluster that it is scored against and its loss there in nats; each cluster's usual loss."""

    nearest: Ints
    losses: Floats
    usual: Floats

    @classmethod
    def of(cls, nearest: Ints, losses: Floats, members: Bools, count: int) -> Fits:
        """The usual loss is the median of the `members`: the rows that are scored against their own cluster."""
        if not members.any():
            return cls(nearest, losses, np.full(count, np.nan))
        sizes, medians = np.bincount(nearest[members], minlength=count), np.zeros(count)
        medians[sizes > 0] = ndimage.median(losses[members], nearest[members], np.flatnonzero(sizes))
        usual = (sizes * medians + BORROWED_MEMBERS * np.median(losses[members])) / (sizes + BORROWED_MEMBERS)
        return cls(nearest, losses, np.maximum(usual, LEAST_USUAL_LOSS))

    @property
    def scores(self) -> Floats:
        """With no member to compare with, all are usual."""
        return np.nan_to_num(self.losses / self.usual[self.nearest], nan=1.0)

    @property
    def stray(self) -> Bools:
        return (self.scores >= STRAY_SCORE) & (self.losses >= STRAY_LOSS)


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
    nearest, losses = measured(rows, pools, clusters, np.zeros(len(clusters), np.bool_), threads, progress)
    return Fits.of(nearest, losses, nearest == clusters, len(pools.sizes))


def measured(
    rows: Rows,
    pools: Pools,
    clusters: Ints,
    movable: Bools,
    threads: int | None = None,
    progress: Callable[[int], None] | None = None,
) -> tuple[Ints, Floats]:
    """Each row's cluster and its loss there, for each unit of its weight. The pools stay as they are.

    That is its own cluster, unless it has none, is alone there, or is `movable` and loses less in another.
    """
    nearest, losses, order = clusters.copy(), np.zeros(len(clusters)), np.argsort(clusters, kind="stable")

    def measure(start: int, stop: int) -> None:
        _measure(rows, pools, hand_for(pools), order[start:stop], movable, nearest, losses)

    map_ranges(measure, len(order), ROWS_PER_TASK, threads, progress)
    return nearest, losses


@lean
def _measure(
    rows: Rows, pools: Pools, hand: Hand, some: Ints, movable: Bools, nearest: Ints, losses: Floats
) -> None:
    for i, row in enumerate(some):
        held, own, staying = pick_up(rows, some[i : i + 1], hand, np.nan), nearest[row], np.inf
        if own >= 0 and pools.sizes[own] > 1:
            staying = loss_to(pools, own, hand, held, True)
            losses[row] = staying / held.weight
        if movable[row] or staying == np.inf:
            best, loss = best_other(pools, hand, held, own, staying - LEAST_GAIN * held.weight)
            if best >= 0:
                nearest[row], losses[row] = best, loss / held.weight
