"""The buddy-based engine. Buddies are small, tight sets of objects that are kept from snapshot to snapshot.

They save work twice, and change no result. In clustering, a buddy no wider than eps is all neighbours, and two
buddies whose circles are more than eps apart have none in common. In intersecting, a buddy that lies in one cluster
is a single item. A buddy is known by its lead, which is its first member.
"""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from wayfold.arrays import Floats, Ints
from wayfold.kernels import kernel
from wayfold.methods.companions.candidates import carried, looked_up, stepping
from wayfold.methods.companions.clusters import Clumps, clusters
from wayfold.methods.companions.groups import Advanced, Groups
from wayfold.methods.companions.rules import Rules
from wayfold.tracks.ragged import offsets_of, spans

MARGIN = 1 + 1e-9  # Rounding must never decide that a comparison is needless.


def advance(live: Groups, block: Floats, first: int, rules: Rules) -> Advanced:
    alone = np.arange(block.shape[1])
    leads, index = alone, Index(alone)

    def step(live: Groups, points: Floats, snapshot: int) -> tuple[Groups, Groups]:
        nonlocal leads, index
        leads, clumps = _maintained(leads, points, rules)
        found = clusters(points, clumps, rules, snapshot)
        earlier, index = index, Index(_undivided(leads, found) if rules.disjoint else alone)
        live = index.updated(live, earlier)
        matches = looked_up(live, found, live.members >> 1, len(points))
        ends, after = carried(live, index.packed(found), matches, index.weights, rules, snapshot)
        return index.unpacked(live.take(ends)), after.take(~after.dominated())

    ended, live, count = stepping(step, index.packed(live), block, first, rules)
    return Advanced(ended, index.unpacked(live), count)


class Index:
    """Candidates as items: 2i is the loose object i, and 2i + 1 is the whole buddy that i leads.

    A candidate that holds a whole buddy always lists it as one item, so equal sets have equal items.
    """

    def __init__(self, leads: Ints) -> None:
        self.leads, self.sizes = leads, np.bincount(leads, minlength=len(leads))
        self.weights = np.column_stack([np.ones_like(leads), self.sizes]).ravel()

    def packed(self, groups: Groups) -> Groups:
        owners, leads = groups.owners, self.leads[groups.members]
        _, share_of, shares = np.unique(
            owners * len(self.leads) + leads, return_inverse=True, return_counts=True
        )
        whole = shares[share_of] == self.sizes[leads]
        kept = ~whole | (leads == groups.members)
        offsets = offsets_of(np.bincount(owners[kept], minlength=len(groups)))
        return replace(groups, members=(2 * groups.members + whole)[kept], offsets=offsets)

    def unpacked(self, groups: Groups) -> Groups:
        objects, weights = groups.members >> 1, self.weights[groups.members]
        table = np.append(np.argsort(self.leads, kind="stable"), np.arange(len(self.leads)))
        starts = np.where(groups.members & 1, offsets_of(self.sizes)[objects], len(self.leads) + objects)
        return replace(
            groups, members=table[spans(starts, weights)], offsets=offsets_of(weights)[groups.offsets]
        )

    def updated(self, groups: Groups, earlier: Index) -> Groups:
        """The items of an earlier index as those of this one. Only a split or a merge makes work."""
        changed, moved = np.zeros(len(self.leads), bool), self.leads != earlier.leads
        changed[self.leads[moved]] = changed[earlier.leads[moved]] = True
        stale = np.zeros(len(groups), bool)
        stale[groups.owners[changed[earlier.leads[groups.members >> 1]]]] = True
        if not stale.any():
            return groups
        return Groups.joined([groups.take(~stale), self.packed(earlier.unpacked(groups.take(stale)))])


def _undivided(leads: Ints, found: Groups) -> Ints:
    """The leads, with each buddy that reaches across clusters broken up."""
    labels, divided = np.full(len(leads), -1), np.zeros(len(leads), bool)
    labels[found.members] = found.owners
    divided[leads[labels != labels[leads]]] = True
    return np.where(divided[leads], np.arange(len(leads)), leads)


def _maintained(leads: Ints, points: Floats, rules: Rules) -> tuple[Ints, Clumps]:
    """The buddies after absent and distant members have left and close buddies have merged."""
    reach = rules.buddy_radius or rules.eps / 4
    present = np.flatnonzero(~np.isnan(points[:, 0]))
    here = points[present]
    buddy_of, _, _, distances = _measured(leads[present], here)
    buddy_of, centres, radii, _ = _measured(np.where(distances > reach, len(leads) + present, buddy_of), here)
    pairs = KDTree(centres, balanced_tree=False).query_pairs(2 * reach, output_type="ndarray")
    merged = _merged(centres, radii, np.bincount(buddy_of), pairs.astype(np.int64), reach)
    buddy_of, centres, radii, _ = _measured(merged[buddy_of], here)

    widest = (rules.eps + 2 * radii.max(initial=0)) * MARGIN
    pairs = KDTree(centres, balanced_tree=False).query_pairs(widest, output_type="ndarray").astype(np.int64)
    apart = np.linalg.norm(centres[pairs[:, 0]] - centres[pairs[:, 1]], axis=1)
    pairs = pairs[apart <= (rules.eps + radii[pairs].sum(axis=1)) * MARGIN]
    order, edges = present[np.argsort(buddy_of, kind="stable")], offsets_of(np.bincount(buddy_of))
    leads = np.arange(len(leads))
    leads[present] = order[edges[buddy_of]]
    return leads, Clumps(order, edges, pairs, 2 * radii * MARGIN <= rules.eps)


def _measured(names: Ints, points: Floats) -> tuple[Ints, Floats, Floats, Floats]:
    """Each point's buddy, numbered from 0; the buddies' centres and true radii; each point's distance."""
    counts = np.bincount(names)
    buddy_of, sizes = np.cumsum(counts > 0)[names] - 1, counts[counts > 0]
    centres = np.column_stack([np.bincount(buddy_of, axis) / sizes for axis in points.T])
    away = points - centres[buddy_of]
    distances, radii = np.sqrt(np.einsum("ij,ij->i", away, away)), np.zeros(len(sizes))
    np.maximum.at(radii, buddy_of, distances)
    return buddy_of, centres, radii, distances


@kernel()
def _merged(centres: Floats, radii: Floats, sizes: Ints, pairs: Ints, reach: float) -> Ints:
    """The buddy that each one joins. The centres, radii and sizes are used up."""
    into = np.arange(len(radii))
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        if into[a] != a or into[b] != b:
            continue
        apart = 0.0
        for axis in range(3):
            apart += (centres[b, axis] - centres[a, axis]) ** 2
        apart = np.sqrt(apart)
        if apart + radii[a] + radii[b] <= 2 * reach:
            share = sizes[b] / (sizes[a] + sizes[b])
            for axis in range(3):
                centres[a, axis] += share * (centres[b, axis] - centres[a, axis])
            radii[a] = max(radii[a] + share * apart, radii[b] + (1 - share) * apart)
            into[b], sizes[a] = a, sizes[a] + sizes[b]
    for buddy in range(len(into)):
        into[buddy] = into[into[buddy]]
    return into
