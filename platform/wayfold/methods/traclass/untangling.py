"""Dividing a cluster that has chained several corridors together.

DBSCAN joins whatever touches, and one sweep through a bend or a network gives a line that nothing followed.
So a wide cluster is cut along the valleys of its density, and the pieces are joined again wherever they
continue one another, which is where the union is hardly wider than they are. No member is lost.
"""

from functools import cache

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.kernels import kernel
from wayfold.methods.traclass.grouping import Grouping, root_of, roots_of
from wayfold.methods.traclass.neighbours import Block, Index
from wayfold.methods.traclass.representatives import spread
from wayfold.methods.traclass.segments import Metric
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
    index, own = Index(ends, metric, eps), np.arange(len(ends))

    def densest_outside(groups: Ints) -> Ints:
        densest = np.full(len(ends), -1)
        index.search(
            ends, eps, lambda block: _densest_outside(block, groups, densest), lambda _: progress("untangle")
        )
        return densest

    basins = roots_of(np.maximum(own, densest_outside(own)))
    across = densest_outside(basins)
    passes = np.column_stack([own, across])[across >= 0]
    passes = basins[passes[np.argsort(-passes.min(axis=1), kind="stable")]]
    _flood(passes, basins, np.bincount(basins, minlength=len(ends)), smallest)
    pieces = roots_of(basins)
    touching = np.sort(pieces[passes], axis=1)
    return pieces, np.unique(touching[touching[:, 0] != touching[:, 1]], axis=0)


@kernel()
def _densest_outside(block: Block, groups: Ints, densest: Ints) -> None:
    for i in range(len(block.rows)):
        row = block.rows[i]
        for pair in range(block.offsets[i], block.offsets[i + 1]):
            other = block.found[pair]
            if other > densest[row] and groups[other] != groups[row]:
                densest[row] = other


@kernel()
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
