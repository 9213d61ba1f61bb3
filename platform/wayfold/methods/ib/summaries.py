"""Summarising more trajectories than can be merged exactly into weighted leaves.

The trajectories are dealt into parts of like ones. Each part is merged exactly on its own, as far as its share of
the leaves. A leaf's density is the weighted mean of its members', so merging leaves loses just what merging those
groups of trajectories would, and the losses inside and between the leaves add up to I(X;Y).
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from wayfold.arrays import Bools, Floats, Floats32, Ints
from wayfold.methods.ib import strays
from wayfold.methods.ib.grid import OUTLINE_POINTS, Grid
from wayfold.methods.ib.merging import agglomerate
from wayfold.tracks import Tracks
from wayfold.tracks.resample import evenly

FEWEST_LEAVES_IN_A_PART = 16
VARIANCE_SAMPLE = 2048


@dataclass(frozen=True)
class Summary:
    """Each trajectory's leaf and whether it is isolated, and the nats that were lost inside the leaves."""

    leaves: Ints
    isolated: Bools
    lost: float

    @property
    def isolated_leaves(self) -> Bools:
        return np.asarray(2 * np.bincount(self.leaves, self.isolated) > np.bincount(self.leaves))


@dataclass(frozen=True)
class Condensed:
    """The leaves' densities; each row's leaf and isolation; the loss, as if the rows were all the data."""

    matrix: csr_array
    leaves: Ints
    isolation: Floats
    lost: float


def outlines(tracks: Tracks, grid: Grid) -> Floats32:
    """A few points along each trajectory, in shares of the grid: enough to tell which are alike."""
    points = evenly(grid.projection.project(tracks) if grid.projection else tracks, OUTLINE_POINTS)
    low, high = np.transpose([grid.x, grid.y])
    return np.asarray(np.clip((points - low) / (high - low), 0, 1).reshape(len(tracks), -1), np.float32)


def dealt(points: Floats32, size: int) -> list[Ints]:
    """Parts of nearly equal size, at most `size`, by halving along the axis on which the rows vary most."""

    def halved(rows: Ints, parts: int) -> list[Ints]:
        if parts == 1:
            return [np.sort(rows)]
        axis = points[rows[:: len(rows) // VARIANCE_SAMPLE + 1]].var(axis=0, dtype=np.float64).argmax()
        middle, values = len(rows) * (parts // 2) // parts, points[rows, axis]
        # The rows below the middle value come first, then its equals in their order. That needs no full sort.
        side = np.sign(values - np.partition(values, middle)[middle]).astype(np.int8)
        rows = rows[np.argsort(side, kind="stable")]
        return halved(rows[:middle], parts // 2) + halved(rows[middle:], parts - parts // 2)

    return halved(np.arange(len(points)), -(-len(points) // size))


def quotas(parts: Sequence[Ints], leaves: int) -> Ints:
    """The leaves that each part is to give. They add up to `leaves`, unless that leaves a part too few."""
    sizes = np.array([len(part) for part in parts])
    shares = np.diff(np.cumsum(sizes) * leaves // sizes.sum(), prepend=0)
    return np.asarray(np.minimum(np.maximum(shares, FEWEST_LEAVES_IN_A_PART), sizes))


def condense(densities: csr_array, weights: Floats, count: int, *, threads: int | None = None) -> Condensed:
    """Merge the rows down to `count` leaves."""
    hierarchy = agglomerate(densities, weights, threads=threads)
    leaves = hierarchy.labels(count)
    shares = weights / np.bincount(leaves, weights)[leaves]
    rows = np.arange(len(leaves), dtype=np.int32)
    means = csr_array((shares, (leaves.astype(np.int32), rows))) @ densities
    means = means.astype(np.float32)
    means.sort_indices()
    lost = float(hierarchy.losses[: len(leaves) - count].sum())
    return Condensed(means, leaves, strays.isolation(hierarchy, weights), lost)


def joined(
    parts: Sequence[Ints], condensed: Iterable[Condensed], weights: Floats, count: int
) -> tuple[csr_array, Summary]:
    """The densities of `count` leaves, numbered in order of their first trajectories, and their summary."""
    leaves, isolation = np.zeros(len(weights), np.int64), np.zeros(len(weights))
    pieces, made, lost = [], 0, 0.0
    for rows, one in zip(parts, condensed, strict=True):
        leaves[rows], isolation[rows] = made + one.leaves, one.isolation
        lost += one.lost * weights[rows].sum() / weights.sum()
        made += one.matrix.shape[0]
        pieces.append(one.matrix)
    matrix = vstack(pieces, format="csr")
    if made > count:
        again = condense(matrix, np.bincount(leaves, weights).astype(np.float64), count)
        matrix, leaves, lost = again.matrix, again.leaves[leaves], lost + again.lost
    order = np.argsort(np.unique(leaves, return_index=True)[1])
    return matrix[order], Summary(np.argsort(order)[leaves], strays.far_apart(isolation), float(lost))
