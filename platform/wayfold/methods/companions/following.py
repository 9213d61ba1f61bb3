"""Following the candidates through blocks of snapshots. Stored data and streams share this."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.errors import WayfoldError
from wayfold.methods.companions import candidates, ordering, travel
from wayfold.methods.companions.groups import Advanced, Groups
from wayfold.methods.companions.rules import Rules
from wayfold.methods.companions.snapshots import BLOCK_POSITIONS, Fixes
lazy from wayfold.methods.companions import buddies

Advance = Callable[[Groups, Floats, int, Rules], Advanced]
MOST_LIVE_MEMBERS = 4_000_000


def engine_of(rules: Rules) -> Advance:
    if rules.engine == "buddy":
        return buddies.advance
    if rules.engine == "ordering":
        return ordering.advance if rules.disjoint else partial(candidates.intersect_smartly, indexed=True)
    return candidates.intersect_smartly if rules.engine == "smart" else candidates.intersect_all


@dataclass
class Follower:
    """Its methods give groups together with how many members of each have travelled."""

    rules: Rules
    live: Groups = field(default_factory=Groups.of)
    boxes: Floats = field(default_factory=lambda: np.zeros((0, 2, 3)))  # One for each member of `live`.

    def advance(self, fixes: Fixes, objects: Ints, first: int, count: int) -> Iterator[tuple[Groups, Ints]]:
        """Take in `count` snapshots of the given objects, in rising order. Snapshots that were skipped are empty."""
        if len(self.live) and self.live.last[0] < first - 1:
            yield self.flush()
        rules, stop = self.rules, first + count
        while first < stop:
            gone = self.live.members[~np.isin(self.live.members, objects)]
            shown = np.union1d(objects, gone) if len(gone) else objects
            # A crowd that has just left must not widen a long block.
            until = first + 1 if len(gone) * (stop - first) > BLOCK_POSITIONS else stop
            block = fixes.at(shown, np.arange(first, until) * rules.interval, rules.max_gap)
            known = replace(self.live, members=np.searchsorted(shown, self.live.members))
            ended, live, done = engine_of(rules)(known, block, first, rules)
            require_few_members(len(live.members), MOST_LIVE_MEMBERS, rules)
            ended_boxes, self.boxes = (
                travel.widened(
                    travel.boxes_of(groups, known, self.boxes), groups, block, first, rules.min_travel
                )
                for groups in (ended, live)
            )
            self.live, first = live.renamed(shown), first + done
            yield ended.renamed(shown), travel.travellers(ended, ended_boxes, rules.min_travel)

    def active(self) -> tuple[Groups, Ints]:
        """The live candidates that have lasted long enough."""
        old = self.live.snapshots >= self.rules.min_snapshots
        return self.live.take(old), travel.travellers(self.live, self.boxes, self.rules.min_travel)[old]

    def flush(self) -> tuple[Groups, Ints]:
        """End all candidates, as an empty snapshot does."""
        ended, self.live, self.boxes = self.active(), Groups.of(), self.boxes[:0]
        return ended


def require_few_members(count: int, most: int, rules: Rules) -> None:
    if count > most:
        raise WayfoldError(
            f"The groups have over {most:,} members in all, because eps={rules.eps:g} joins whole crowds that keep "
            "changing. Start again with a smaller eps."
        )
