"""Grouping stops into places."""

import numpy as np
from scipy.spatial import KDTree

from wayfold.arrays import Floats, Ints


def group(centres: Floats, reach: float) -> tuple[Floats, Ints]:
    """The (3, places) centres, the one with most stops first, and the place of each of (3, stops) centres.

    The busiest spot takes every stop within `reach`, then the busiest of the rest, and so on. Unlike
    density clustering, this cannot chain a whole waterfront into one place.
    """
    _, cell_of, counts = np.unique(
        np.floor(centres / (reach / 4)), axis=1, return_inverse=True, return_counts=True
    )
    cells = _means(centres, cell_of).T
    tree, leader_of = KDTree(cells), np.full(len(cells), -1)
    pairs = tree.query_pairs(reach, output_type="ndarray")
    busy = counts + np.bincount(pairs.ravel(), counts[pairs[:, ::-1]].ravel(), len(cells))
    alone = busy == counts
    leader_of[alone] = np.flatnonzero(alone)
    for cell in np.lexsort((-counts, -busy)):
        if leader_of[cell] < 0:
            near = np.array(tree.query_ball_point(cells[cell], reach))
            leader_of[near[leader_of[near] < 0]] = cell
    _, place_of, sizes = np.unique(leader_of[cell_of], return_inverse=True, return_counts=True)
    place_of = np.argsort(np.argsort(-sizes, kind="stable"))[place_of]
    return _means(centres, place_of), place_of


def nearest(places: Floats, points: Floats, reach: float) -> Ints:
    """For each of (3, n) points, the nearest place within `reach`, or -1."""
    distances, found = KDTree(places.T).query(points.T, distance_upper_bound=reach)
    return np.where(np.isfinite(distances), found, -1)


def _means(points: Floats, groups: Ints) -> Floats:
    sums: Floats = np.stack([np.bincount(groups, axis) for axis in points])
    return sums / np.bincount(groups)
