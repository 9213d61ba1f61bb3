"""Dividing a cluster that has chained several corridors together.

DBSCAN joins whatever touches, and one sweep through a bend or a network gives a line that nothing followed.
So a wide cluster is cut along the valleys of its density, and the pieces are joined again wherever they
continue one another, which is where the union is hardly wider than they are. No member is lost.
"""

from functools import cache

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.methods.chains import root_of, roots_of
from wayfold.methods.lanes import lean, lowest_bit
from wayfold.methods.traclass.grouping import Grouping
from wayfold.methods.traclass.neighbours import Index, Search
from wayfold.methods.traclass.representatives import spread
from wayfold.methods.traclass.segments import Metric
from wayfold.methods.traclass.tree import FAN, begin, descend, extremes, measure, within
from wayfold.progress import Progress, silent
from wayfold.tracks.ragged import offsets_of

NARROW = 1.0  # A spread of up to this many eps is never divided.
WIDENING = 1.25  # How much wider than its pieces a union may be.
SMALLEST_SHARE = 0.02  # Of its cluster, for a piece.


def untangle(
    ends: Floats,
    grouping: Grouping,
    sizes: Ints,
    metric: Metric,
    eps: float,
    min_lns: int,
    progress: Progress = silent,
) -> Ints:
    """A group for each segment, or -1. `sizes` are those of the segments' neighbourhoods."""
    groups = grouping.clusters.copy()
    for rows in grouping.members():
        if len(rows) >= 4 * min_lns and spread(ends[rows], metric.directed) > NARROW * eps:
            rows = rows[np.argsort(sizes[rows], kind="stable")]
            smallest = max(2 * min_lns, int(SMALLEST_SHARE * len(rows)))
            pieces, touching = _pieces(ends[rows], metric, eps, smallest, progress)
            groups[rows] = (
                len(grouping.trajectories) + rows[_rejoin(ends[rows], pieces, touching, metric, eps)]
            )
    return groups


def _pieces(ends: Floats, metric: Metric, eps: float, smallest: int, progress: Progress) -> tuple[Ints, Ints]:
    """For segments in order of density: each one's piece, named by a member, and the pairs that touch."""
    index, own = Index(ends, metric, progress), np.arange(len(ends))
    basins = roots_of(np.maximum(own, densest_outside(index, eps, own)))
    across = densest_outside(index, eps, basins)
    passes = np.column_stack([own, across])[across >= 0]
    passes = basins[passes[np.argsort(-passes.min(axis=1), kind="stable")]]
    _flood(passes, basins, np.bincount(basins, minlength=len(ends)), smallest)
    pieces = roots_of(basins)
    touching = np.sort(pieces[passes], axis=1)
    return pieces, np.unique(touching[touching[:, 0] != touching[:, 1]], axis=0)


def densest_outside(index: Index, eps: float, groups: Ints) -> Ints:
    """For segments in order of density: each one's densest neighbour in another group, or -1."""
    tree, densest = index.tree, np.full(len(index), -1)
    placed = groups[tree.rows]
    nodes = extremes(tree.rows)[1], *extremes(placed)

    def work(search: Search, places: slice) -> None:
        _densest_outside(search, places.start, float(eps), placed, *nodes, densest)

    index.ask("untangle", index.ends[tree.rows], work)
    return densest


@lean
def _densest_outside(
    search: Search,
    first: int,
    eps: float,
    groups: Ints,
    tops: Ints,
    least: Ints,
    greatest: Ints,
    densest: Ints,
) -> None:
    """A node is passed over if its densest segment, in `tops`, cannot beat the best, or it holds no other group."""
    tree, metric, queries, walk = search
    nodes, lucky = walk.nodes, 0
    for place in range(first, first + len(queries)):
        (query, height), own, best = begin(tree, walk, queries, place - first), groups[place], -1
        nodes[height], height = lucky, height + 1  # The leaf that answered the last query sets a high bar.
        while height:
            height -= 1
            node = nodes[height]
            if tops[node] <= best or least[node] == own == greatest[node]:
                continue
            if node >= len(tree.lines):
                bottom, height = height, descend(tree, walk, height, query, metric, eps)
                for i in range(bottom, height - 1):  # The likeliest child goes on top.
                    if tops[nodes[i]] > tops[nodes[i + 1]]:
                        nodes[i], nodes[i + 1] = nodes[i + 1], nodes[i]
                continue
            measure(tree.lines, node, query, metric, walk.gaps)
            near = within(walk.gaps, eps)
            while near:
                other, near = FAN * node + lowest_bit(near), near & (near - 1)
                if tree.rows[other] > best and groups[other] != own:
                    best, lucky = tree.rows[other], node
        densest[tree.rows[place]] = best


@lean
def _flood(passes: Ints, parents: Ints, sizes: Ints, smallest: int) -> None:
    """From the densest pass down, join the basins on its two sides unless both are large enough."""
    for i in range(len(passes)):
        a, b = root_of(parents, passes[i, 0]), root_of(parents, passes[i, 1])
        if a != b and min(sizes[a], sizes[b]) < smallest:
            parents[a] = b
            sizes[b] += sizes[a]


def _rejoin(ends: Floats, pieces: Ints, touching: Ints, metric: Metric, eps: float) -> Ints:
    names, counts = np.unique(pieces, return_counts=True)
    rows = dict(
        zip(
            names.tolist(), np.split(np.argsort(pieces, kind="stable"), offsets_of(counts)[1:-1]), strict=True
        )
    )

    @cache
    def squares(part: frozenset[int]) -> tuple[float, int]:
        members = np.concatenate([rows[name] for name in sorted(part)])
        return spread(ends[members], metric.directed) ** 2 * len(members), len(members)

    def widening(pair: list[int]) -> float:
        a, b = parts[pair[0]], parts[pair[1]]
        together, count = squares(a | b)
        return float(np.sqrt(together / max(squares(a)[0] + squares(b)[0], count * (eps / 2) ** 2)))

    parts, pairs = {name: frozenset([name]) for name in rows}, touching.tolist()
    while pairs and widening(best := min(pairs, key=widening)) <= WIDENING:
        union = parts[best[0]] | parts[best[1]]
        parts.update(dict.fromkeys(union, union))
        pairs = [pair for pair in pairs if parts[pair[0]] != parts[pair[1]]]
    return np.array([min(parts[name]) for name in rows])[np.searchsorted(names, pieces)]
