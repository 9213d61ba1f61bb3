"""Following the candidates through blocks of snapshots. Stored data and streams share this."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.methods.companions import candidates, ordering, travel
from wayfold.methods.companions.groups import Groups
from wayfold.methods.companions.rules import Rules
from wayfold.methods.companions.snapshots import BLOCK_POSITIONS, Fixes

Advance = Callable[[Groups, Floats, int, Rules], tuple[Groups, Groups]]


def engine_of(rules: Rules) -> Advance:
    if rules.engine == "buddy":
        from wayfold.methods.companions import buddies

        return buddies.advance
    if rules.engine == "ordering":
        return ordering.advance if rules.disjoint else partial(candidates.intersect_smartly, indexed=True)
    return candidates.intersect_smartly if rules.engine == "smart" else candidates.intersect_all


@dataclass
class Follower:
    """Each call returns the groups that have ended, with how many members of each have travelled."""

    rules: Rules
    live: Groups = field(default_factory=Groups.of)
    boxes: Floats = field(default_factory=lambda: np.zeros((0, 2, 3)))  # One for each member of `live`.

    def advance(self, fixes: Fixes, objects: Ints, first: int, count: int) -> tuple[Groups, Ints]:
        """Take in `count` snapshots of the given objects, in rising order. Snapshots that were skipped are empty."""
        if len(self.live) and self.live.last[0] < first - 1:
            return _joined(self.flush(), self.advance(fixes, objects, first, count))
        rules, gone = self.rules, self.live.members[~np.isin(self.live.members, objects)]
        if len(gone) * (count - 1) > BLOCK_POSITIONS:  # A crowd that has just left must not widen a long block.
            return _joined(self.advance(fixes, objects, first, 1), self.advance(fixes, objects, first + 1, count - 1))
        objects = np.union1d(objects, gone) if len(gone) else objects
        block = fixes.at(objects, np.arange(first, first + count) * rules.interval, rules.max_gap)
        known = replace(self.live, members=np.searchsorted(objects, self.live.members))
        ended, live = engine_of(rules)(known, block, first, rules)
        ended_boxes, self.boxes = (travel.boxes_of(groups, known, self.boxes) for groups in (ended, live))
        if rules.min_travel:
            travel.widen(ended_boxes, ended, block, first, rules.min_travel)
            travel.widen(self.boxes, live, block, first, rules.min_travel)
        self.live = live.renamed(objects)
        return ended.renamed(objects), travel.travellers(ended, ended_boxes, rules.min_travel)

    def active(self) -> tuple[Groups, Ints]:
        """The live candidates that have lasted long enough."""
        old = self.live.snapshots >= self.rules.min_snapshots
        return self.live.take(old), travel.travellers(self.live, self.boxes, self.rules.min_travel)[old]

    def flush(self) -> tuple[Groups, Ints]:
        """End all candidates, as an empty snapshot does."""
        ended, self.live, self.boxes = self.active(), Groups.of(), self.boxes[:0]
        return ended


def _joined(before: tuple[Groups, Ints], after: tuple[Groups, Ints]) -> tuple[Groups, Ints]:
    return Groups.joined([before[0], after[0]]), np.append(before[1], after[1])
