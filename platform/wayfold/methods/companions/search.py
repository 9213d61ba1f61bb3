"""All the closed groups in stored fixes, in either mode."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from wayfold.arrays import Bools, Ints
from wayfold.methods.companions import travel
from wayfold.methods.companions.clusters import labelled
from wayfold.methods.companions.following import Follower, require_few_members
from wayfold.methods.companions.groups import Groups
from wayfold.methods.companions.rules import Rules
from wayfold.methods.companions.snapshots import BLOCK_POSITIONS, Fixes, Presence
from wayfold.progress import Progress, silent

MOST_MEMBERSHIPS = 20_000_000


@dataclass(frozen=True)
class Found:
    groups: Groups  # In order of end, start and members.
    open: Bools  # The groups that the end of the data cut off.
    parked: int  # How many groups were left out because a member did not travel.
    snapshots: int  # From the first that holds an object to the last.


def search(fixes: Fixes, rules: Rules, progress: Progress = silent) -> Found:
    presence = Presence.of(fixes, rules.interval, rules.max_gap)
    start, stop = (int(presence.first[0]), int(presence.last.max()) + 1) if len(presence.first) else (0, 0)

    def blocks() -> Iterator[tuple[Ints, int, int]]:
        for objects, first, count in presence.blocks():
            progress("following", (first - start) / (stop - start))
            yield objects, first, count

    parts, parked, memberships = [], 0, 0
    for ended, travellers in _followed(fixes, blocks(), rules):
        # In strict mode a part of a group may travel although the whole does not.
        kept = travellers >= (rules.min_size if rules.strict else ended.sizes)
        parts.append(ended.take(kept))
        parked, memberships = parked + int(np.count_nonzero(~kept)), memberships + len(parts[-1].members)
        require_few_members(memberships, MOST_MEMBERSHIPS, rules)
    groups = Groups.joined(parts)
    if rules.strict:
        groups, travellers = _self_connected(fixes, groups, rules, progress)
        closed, travelling = ~groups.dominated(), travellers == groups.sizes
        groups = groups.take(closed & travelling)
        parked += int(np.count_nonzero(closed & ~travelling))
    groups = groups.in_order()
    return Found(groups, groups.last == fixes.times.max() // rules.interval, parked, stop - start)


def _followed(
    fixes: Fixes, blocks: Iterable[tuple[Ints, int, int]], rules: Rules
) -> Iterator[tuple[Groups, Ints]]:
    follower = Follower(rules)
    for block in blocks:
        yield from follower.advance(fixes, *block)
    yield follower.flush()


def _self_connected(fixes: Fixes, groups: Groups, rules: Rules, progress: Progress) -> tuple[Groups, Ints]:
    """Search each group again with its members alone, and so on with what that gives, until nothing changes.

    Once is not enough: the member that has just been dropped may have been a bridge between others.
    """
    rules = replace(rules, engine="ordering")
    accepted, counts, seen = [], [], set()
    for done in range(len(groups)):
        progress("checking links", done / len(groups))
        waiting = [(groups, done)]
        while waiting:
            source, row = waiting.pop()
            members = np.sort(source.members_of(row))
            first, last = int(source.first[row]), int(source.last[row])
            if (key := (members.tobytes(), first, last)) in seen:
                continue
            seen.add(key)
            for parts, travellers in _alone(fixes, members, first, last, rules):
                if len(parts.members) == len(members) and parts.snapshots.tolist() == [last + 1 - first]:
                    accepted.append(parts)
                    counts.append(travellers[0])
                else:
                    waiting += [(parts, int(part)) for part in np.flatnonzero(travellers >= rules.min_size)]
    return Groups.joined(accepted), np.array(counts, np.int64)


def _alone(fixes: Fixes, members: Ints, first: int, last: int, rules: Rules) -> Iterable[tuple[Groups, Ints]]:
    """The groups among some objects when nobody else is there. Most often that is all of them, all the time."""
    length = BLOCK_POSITIONS // len(members) + 1
    if rules.disjoint and last - first < length:
        block = fixes.at(members, np.arange(first, last + 1) * rules.interval, rules.max_gap)
        if not labelled(block, rules).any():  # A cluster of all has the label 0.
            whole = Groups(
                np.arange(len(members)), np.array([0, len(members)]), np.array([first]), np.array([last])
            )
            boxes = travel.widened(travel.no_boxes(len(members)), whole, block, first, rules.min_travel)
            return [(whole.renamed(members), travel.travellers(whole, boxes, rules.min_travel))]
    blocks = [(members, at, min(length, last + 1 - at)) for at in range(first, last + 1, length)]
    return _followed(fixes, blocks, rules)
