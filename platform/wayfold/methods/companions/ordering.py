"""The default engine, for disjoint clusters.

A candidate is the intersection of one cluster from each snapshot since its start, so two candidates are nested or
apart, and in some order of the objects each is a range. `since[i]` is the snapshot from which the objects at i - 1
and i have shared a cluster. A range is a candidate when the latest `since` inside it is earlier than those at its
two ends. A snapshot then costs one pass over the objects, however many candidates there are.
"""

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.kernels import kernel
from wayfold.methods.companions.clusters import labelled
from wayfold.methods.companions.groups import Advanced, Groups
from wayfold.methods.companions.rules import Rules
from wayfold.methods.labels import NOISE

NEVER = np.iinfo(np.int64).max


def advance(live: Groups, block: Floats, first: int, rules: Rules) -> Advanced:
    width, size, room = block.shape[1], rules.min_size, rules.members_at_once
    order, since = _arranged(live.members, live.offsets, live.first, np.argsort(-live.sizes), width)
    count, order, since, *ended = _follow(
        order, since, labelled(block, rules), first, size, rules.min_snapshots, room
    )
    # What would end if everybody vanished now is what is live.
    _, _, _, *alive = _follow(order, since, np.full((1, width), NOISE), first + count, size, 1, room)
    return Advanced(Groups.of(*ended), Groups.of(*alive), count)


@kernel()
def _arranged(
    members: Ints, offsets: Ints, starts: Ints, largest_first: Ints, width: int
) -> tuple[Ints, Ints]:
    """The order and `since` of given candidates: each takes the next free range of the one around it."""
    inside = np.full(width, len(starts))
    free, since = np.zeros(len(starts) + 1, np.int64), np.full(width + 1, NEVER)
    for group in largest_first:
        around, size = inside[members[offsets[group]]], offsets[group + 1] - offsets[group]
        free[group] = free[around]
        free[around] += size
        for i in range(size):
            inside[members[offsets[group] + i]] = group
            if i:
                since[free[group] + i] = starts[group]
    order = np.empty(free[len(starts)], np.int64)
    for mover in range(width):
        if inside[mover] < len(starts):
            order[free[inside[mover]]] = mover
            free[inside[mover]] += 1
    return order, since[: len(order) + 1]


@kernel()
def _follow(
    order: Ints, since: Ints, labels: Ints, first: int, min_size: int, min_snapshots: int, room: int
) -> tuple[int, Ints, Ints, Ints, Ints, Ints, Ints]:
    """The snapshots done, the new order and `since`, and the ended groups' members, sizes, starts and ends."""
    width = labels.shape[1]
    members, records = [0][:0], [0][:0]
    stack, place_of = np.zeros(width + 2, np.int64), np.full(width, -1)
    free, latest = np.empty(width, np.int64), np.empty(width, np.int64)
    row = 0
    while row < len(labels) and len(members) < room:
        now, cluster_of = first + row, labels[row]
        for cluster in range(width):
            free[cluster], latest[cluster] = 0, -1
        for cluster in cluster_of:
            if cluster != NOISE:
                free[cluster] += 1
        count = 0
        for cluster in range(width):
            free[cluster], count = count, count + free[cluster]
        new_order, new_since = np.empty(count, np.int64), np.full(count + 1, NEVER)

        # The stack holds the places whose `since` is later than all to their right, so it gives both the ranges
        # that close here and the latest `since` from any earlier place.
        top = parted = 0
        stack[0], previous = 0, NOISE
        for i in range(len(order) + 1):
            while top and since[stack[top]] <= since[i]:
                start = since[stack[top]]
                top -= 1
                left = stack[top]
                if (
                    parted > left
                    and start < since[i]
                    and i - left >= min_size
                    and now - start >= min_snapshots
                ):
                    for place in range(left, i):
                        members.append(order[place])
                    records.append(i - left)
                    records.append(start)
                    records.append(now - 1)
            if i == len(order):
                break
            top += since[i] != NEVER
            stack[top] = i
            mover = order[i]
            cluster = cluster_of[mover]
            place_of[mover] = row
            if cluster == NOISE or cluster != previous:
                parted = i
            previous = cluster
            if cluster != NOISE:
                place, before = free[cluster], latest[cluster]
                if before >= 0:
                    low, high = 0 if before < i - 1 else top, top
                    while low < high:
                        middle = (low + high) // 2
                        low, high = (low, middle) if stack[middle] > before else (middle + 1, high)
                    new_since[place] = min(since[stack[low]], now)
                new_order[place], free[cluster], latest[cluster] = mover, place + 1, i

        for mover, cluster in enumerate(cluster_of):
            if place_of[mover] != row and cluster != NOISE:
                place = free[cluster]
                new_order[place], new_since[place] = mover, now if latest[cluster] >= 0 else NEVER
                free[cluster], latest[cluster] = place + 1, 0
        order, since, row = new_order, new_since, row + 1
    table = np.array(records)
    return row, order, since, np.array(members), table[::3], table[1::3], table[2::3]
