"""The engines that keep each candidate as a set, and intersect it with each snapshot's clusters.

A candidate's entries are objects or, with buddies, items that stand for several: `weights` gives how many.
"""

from collections.abc import Callable

import numpy as np

from wayfold.arrays import Bools, Floats, Ints
from wayfold.kernels import kernel
from wayfold.methods.companions.clusters import clusters, grid_clumps, one_clump
from wayfold.methods.companions.groups import Advanced, Groups
from wayfold.methods.companions.rules import Rules
from wayfold.tracks.ragged import offsets_of, spans

# Each entry of a candidate that lies in a cluster, with a key for that candidate and cluster; sorted by key.
type Matches = tuple[Ints, Ints]
type Step = Callable[[Groups, Floats, int], tuple[Groups, Groups]]


def stepping(step: Step, live: Groups, block: Floats, first: int, rules: Rules) -> Advanced:
    """A step gives the groups that a snapshot ends, and the candidates after it."""
    ended, members = [], 0
    for snapshot, points in enumerate(block, first):
        gone, live = step(live, points, snapshot)
        ended.append(gone)
        if (members := members + len(gone.members)) >= rules.members_at_once:
            break
    return Advanced(Groups.joined(ended), live, len(ended))


def intersect_all(live: Groups, block: Floats, first: int, rules: Rules) -> Advanced:
    """Clustering-and-intersection: every candidate meets every cluster, and only duplicates are dropped."""

    def step(live: Groups, points: Floats, snapshot: int) -> tuple[Groups, Groups]:
        found = clusters(points, one_clump(points, rules), rules, snapshot)
        matches = _pairwise(live.members, live.offsets, found.members, found.offsets, len(points), 0)
        ends, after = carried(live, found, matches, np.ones(len(points), np.int64), rules, snapshot)
        return live.take(ends & ~live.dominated()), after.take(~after.dominated(by_equals_only=True))

    ended, live, count = stepping(step, live, block, first, rules)
    return Advanced(ended, live.take(~live.dominated()), count)


def intersect_smartly(
    live: Groups, block: Floats, first: int, rules: Rules, indexed: bool = False
) -> Advanced:
    """Smart-and-closed. With `indexed`, a grid finds the neighbours and each object's clusters are looked up."""

    def step(live: Groups, points: Floats, snapshot: int) -> tuple[Groups, Groups]:
        found = clusters(points, (grid_clumps if indexed else one_clump)(points, rules), rules, snapshot)
        if indexed:
            matches = looked_up(live, found, live.members, len(points))
        else:
            enough = rules.min_size if rules.disjoint else 0
            matches = _pairwise(live.members, live.offsets, found.members, found.offsets, len(points), enough)
        ends, after = carried(live, found, matches, np.ones(len(points), np.int64), rules, snapshot)
        return live.take(ends), after.take(~after.dominated())

    return stepping(step, live, block, first, rules)


def looked_up(live: Groups, found: Groups, objects: Ints, width: int) -> Matches:
    """The matches, through an index from object to clusters. `objects` has one object of each entry of `live`."""
    holders = found.owners[np.argsort(found.members, kind="stable")]
    counts = np.bincount(found.members, minlength=width)
    times = counts[objects]
    keys = np.repeat(live.owners, times) * len(found) + holders[spans(offsets_of(counts)[objects], times)]
    order = np.argsort(keys, kind="stable")
    return np.repeat(live.members, times)[order], keys[order]


def carried(
    live: Groups, found: Groups, matches: Matches, weights: Ints, rules: Rules, snapshot: int
) -> tuple[Bools, Groups]:
    """Which candidates end as groups, and the intersections that are large enough with the clusters after them."""
    entries, keys = matches
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    parents, objects = keys[starts] // max(len(found), 1), np.add.reduceat(weights[entries], starts)
    pieces = Groups.of(entries, np.diff(starts, append=len(keys)), live.first[parents], snapshot)
    ends = live.snapshots >= rules.min_snapshots
    ends[parents[pieces.sizes == live.sizes[parents]]] = False
    return ends, Groups.joined([pieces.take(objects >= rules.min_size), found])


@kernel()
def _pairwise(
    members: Ints, offsets: Ints, clustered: Ints, edges: Ints, width: int, enough: int
) -> tuple[Ints, Ints]:
    """The matches. With `enough`, a candidate is left once fewer than that many members are still to be found."""
    entries, keys = [0][:0], [0][:0]
    marked_by, count = np.full(width, -1), len(edges) - 1
    for candidate in range(len(offsets) - 1):
        missing = offsets[candidate + 1] - offsets[candidate]
        for i in range(offsets[candidate], offsets[candidate + 1]):
            marked_by[members[i]] = candidate
        for cluster in range(count):
            for i in range(edges[cluster], edges[cluster + 1]):
                if marked_by[clustered[i]] == candidate:
                    entries.append(clustered[i])
                    keys.append(candidate * count + cluster)
                    missing -= 1
            if enough and missing < enough:
                break
    return np.array(entries), np.array(keys)
