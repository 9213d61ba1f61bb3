"""DBSCAN on one snapshot, whose points come in clumps: the cells of a grid, buddies, or one clump of all.

Neighbours share a clump, or lie in one of the given pairs of clumps. In a tight clump all are neighbours.
"""

from typing import NamedTuple

import numpy as np

from wayfold.arrays import Bools, Floats, Ints
from wayfold.kernels import kernel, map_ranges
from wayfold.methods.chains import root_of, unite
from wayfold.methods.companions.grid import cells
from wayfold.methods.companions.groups import Groups
from wayfold.methods.companions.rules import Rules
from wayfold.methods.labels import NOISE

POSITIONS_PER_TASK = 1 << 15


class Clumps(NamedTuple):
    order: Ints  # The points that are present, clump by clump.
    edges: Ints
    pairs: Ints
    tight: Bools


def one_clump(points: Floats, rules: Rules) -> Clumps:
    """No index: every point is compared with every other."""
    order = np.flatnonzero(~np.isnan(points[:, 0]))
    return Clumps(order, np.unique([0, len(order)]), np.zeros((0, 2), np.int64), np.zeros(1, bool))


def grid_clumps(points: Floats, rules: Rules) -> Clumps:
    order, edges, pairs = cells(points, rules.eps)
    return Clumps(order, edges, pairs, np.zeros(len(edges), bool))


def clusters(points: Floats, clumps: Clumps, rules: Rules, snapshot: int) -> Groups:
    """The clusters that are large enough. A border point belongs to every cluster that reaches it."""
    order, edges, pairs, tight = clumps
    near, core = points[order], np.ones(len(order), bool)
    if not rules.disjoint:
        selves = np.repeat(np.arange(len(edges) - 1), 2).reshape(-1, 2)
        everywhere = np.concatenate([selves, pairs])
        core = _cores(near, edges, everywhere, tight, rules.eps, rules.min_pts)
    roots = _link(near, edges, pairs, tight, core, rules.eps)
    keys = roots[core] * len(points) + order[core]
    if not rules.disjoint:
        borders, cores = _borders(near, edges, everywhere, core, rules.eps, rules.min_pts)
        keys = np.append(keys, np.unique(roots[cores] * len(points) + order[borders]))
    labels, members = np.divmod(np.sort(keys), len(points))
    sizes = np.bincount(labels)
    least = rules.least_cluster
    return Groups.of(members[sizes[labels] >= least], sizes[sizes >= least], snapshot, snapshot)


def labelled(block: Floats, rules: Rules) -> Ints:
    """For disjoint clusters: the cluster of each point in each snapshot, or NOISE if that is too small."""
    labels = np.empty(block.shape[:2], np.int64)

    def label_rows(start: int, stop: int) -> None:
        _label(block[start:stop], rules.eps, rules.least_cluster, labels[start:stop])

    if labels.size > 2 * POSITIONS_PER_TASK:
        map_ranges(label_rows, len(block), POSITIONS_PER_TASK // block.shape[1] + 1, rules.threads)
    else:
        label_rows(0, len(block))
    return labels


@kernel()
def _label(block: Floats, eps: float, least: int, labels: Ints) -> None:
    always, never = np.ones(block.shape[1], np.bool_), np.zeros(block.shape[1], np.bool_)
    near = np.empty((block.shape[1], 3))
    for row in range(len(block)):
        points = block[row]
        order, edges, pairs = cells(points, eps)
        for i, point in enumerate(order):
            near[i, 0], near[i, 1], near[i, 2] = points[point, 0], points[point, 1], points[point, 2]
        roots = _link(near, edges, pairs, never, always, eps)
        sizes = np.zeros(len(order), np.int64)
        for root in roots:
            sizes[root] += 1
        for point in range(len(points)):
            labels[row, point] = NOISE
        for i, root in enumerate(roots):
            labels[row, order[i]] = root if sizes[root] >= least else NOISE


@kernel(forceinline=True)
def _close(points: Floats, i: int, j: int, eps: float) -> bool:
    x, y, z = points[i, 0] - points[j, 0], points[i, 1] - points[j, 1], points[i, 2] - points[j, 2]
    return bool(x * x + y * y + z * z <= eps * eps)


@kernel()
def _link(points: Floats, edges: Ints, pairs: Ints, tight: Bools, core: Bools, eps: float) -> Ints:
    """The root of each core's component. One close pair settles two clumps that are each of one piece."""
    parents, whole = np.empty(edges[-1], np.int64), np.empty(len(edges), np.bool_)
    for clump in range(len(edges) - 1):
        start, pieces = edges[clump], 0
        for i in range(start, edges[clump + 1]):
            parents[i] = i
            pieces += 1
            for j in range(start, i if core[i] else start):
                if (tight[clump] or _close(points, i, j, eps)) and core[j]:
                    pieces -= unite(parents, i, j)
                    if pieces == 1:
                        break
        whole[clump] = pieces == 1 and core[start]
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        both = whole[a] and whole[b]
        settled = both and root_of(parents, edges[a]) == root_of(parents, edges[b])
        i = edges[a]
        while i < edges[a + 1] and not settled:
            for j in range(edges[b], edges[b + 1]):
                if _close(points, i, j, eps) and core[i] and core[j]:
                    unite(parents, i, j)
                    settled = both
                    if whole[b]:
                        break
            i += 1
    for i in range(len(parents)):
        parents[i] = parents[parents[i]]
    return parents


@kernel()
def _cores(points: Floats, edges: Ints, pairs: Ints, tight: Bools, eps: float, min_pts: int) -> Bools:
    """`pairs` has each clump with itself too."""
    counts = np.ones(len(points), np.int64)
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        for i in range(edges[a], edges[a + 1]):
            if a == b and tight[a]:
                counts[i] += edges[a + 1] - edges[a] - 1
                continue
            for j in range(edges[b], i if a == b else edges[b + 1]):
                if min(counts[i], counts[j]) < min_pts and _close(points, i, j, eps):
                    counts[i] += 1
                    counts[j] += 1
    return counts >= min_pts


@kernel()
def _borders(
    points: Floats, edges: Ints, pairs: Ints, core: Bools, eps: float, min_pts: int
) -> tuple[Ints, Ints]:
    """Each point that is no core with each core that it is near. It has fewer than `min_pts` of those."""
    room = len(points) * min(min_pts, len(points))
    borders, cores, found = np.empty(room, np.int64), np.empty(room, np.int64), 0
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        for i in range(edges[a], edges[a + 1]):
            for j in range(edges[b], i if a == b else edges[b + 1]):
                if core[i] != core[j] and _close(points, i, j, eps):
                    borders[found], cores[found] = (j, i) if core[i] else (i, j)
                    found += 1
    return borders[:found], cores[:found]
