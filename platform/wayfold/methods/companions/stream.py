"""Groups in a stream of fixes, with a state whose size does not depend on how long it has run.

A snapshot is sealed once the newest fix is `max_gap` and the lateness beyond it. A fix that would have changed a
sealed snapshot is late, and is dropped. So the groups are always those of a search of the fixes that were kept.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wayfold.arrays import Arrays, Bools, Floats, Ints
from wayfold.methods.companions.following import Follower
from wayfold.methods.companions.groups import Groups
from wayfold.methods.companions.rules import Rules
from wayfold.methods.companions.snapshots import Fixes, Presence
from wayfold.tracks.ragged import offsets_of

LONG_AGO = -(2**62)


@dataclass(frozen=True)
class Placed:
    """Groups, with where each member was in its group's last snapshot."""

    groups: Groups
    points: Floats


@dataclass(frozen=True)
class Intake:
    late: int
    duplicates: int
    ended: Placed
    begun: bool  # Whether any fix is as old as the last sealed snapshot.


class Stream:
    """Objects are numbered by the caller, who may renumber them and drop those that are not in `owners`."""

    def __init__(self, rules: Rules, lateness: int, geographic: bool, state: Arrays | None = None) -> None:
        self.rules, self.lateness, self.geographic = rules, lateness, geographic
        self._follower = Follower(rules)
        self.clock = LONG_AGO  # The time of the newest fix.
        self.owners, self._times, self._points = (
            np.zeros(0, np.int64),
            np.zeros(0, np.int64),
            np.zeros((3, 0)),
        )
        if state:
            self.clock = int(state["clock"])
            self.owners, self._times, self._points = state["owners"], state["times"], state["points"]
            live = Groups.of(state["members"], state["sizes"], state["first"], self.sealed)
            self._follower = Follower(rules, live, state["boxes"])

    def state(self) -> dict[str, NDArray[Any]]:
        live = self._follower.live
        held = {
            "clock": np.array(self.clock),
            "owners": self.owners,
            "times": self._times,
            "points": self._points,
        }
        return held | {
            "members": live.members,
            "sizes": live.sizes,
            "first": live.first,
            "boxes": self._follower.boxes,
        }

    @property
    def sealed(self) -> int:
        """The last snapshot that is sealed."""
        return (self.clock - self.rules.max_gap - self.lateness) // self.rules.interval

    def renumber(self, numbers: Ints) -> None:
        """Give object i the number `numbers[i]`. The order of the objects must stay the same."""
        self.owners, self._follower.live = numbers[self.owners], self._follower.live.renamed(numbers)

    def feed(self, objects: Ints, times: Ints, points: Floats) -> Intake:
        """Take in fixes in any order, with (3, fixes) points, and seal what they allow."""
        kept, before = ~self._late(objects, times), self.sealed
        owners, every = np.append(self.owners, objects[kept]), np.append(self._times, times[kept])
        fixes = Fixes.sorted(
            owners, every, tuple(np.hstack([self._points, points[:, kept]])), self.geographic
        )
        self.clock = int(every.max(initial=self.clock))
        ended = self._placed(fixes, self._seal(fixes, before + 1, self.sealed))

        owners, edge = (
            np.repeat(np.arange(len(fixes)), np.diff(fixes.offsets)),
            self.sealed * self.rules.interval,
        )
        # Of an object's fixes up to the last sealed snapshot, only the last can still be interpolated from.
        held = fixes.times > edge - self.rules.max_gap
        held[:-1] &= (fixes.times[1:] > edge) | (owners[1:] != owners[:-1])
        self.owners, self._times = owners[held], fixes.times[held]
        self._points = np.stack([fixes.x[held], fixes.y[held], fixes.z[held]])
        return Intake(
            int(np.count_nonzero(~kept)),
            len(every) - len(fixes.times),
            ended,
            bool((fixes.times <= edge).any()),
        )

    def finish(self) -> Placed:
        """Seal all snapshots up to the newest fix, and end every group. The stream can then take no more."""
        fixes = self._held()
        ended = list(self._seal(fixes, self.sealed + 1, self.clock // self.rules.interval))
        return self._placed(fixes, iter([*ended, self._follower.flush()]))

    def active(self) -> Placed:
        """The groups that are together in the last sealed snapshot, and have lasted and travelled enough."""
        return self._placed(self._held(), iter([self._follower.active()]))

    def positions(self) -> Floats:
        """(objects, 3) positions of all that are present in the last sealed snapshot."""
        fixes, time = self._held(), np.array([self.sealed * self.rules.interval])
        points: Floats = fixes.at(np.arange(len(fixes)), time, self.rules.max_gap)[0]
        return points[~np.isnan(points[:, 0])]

    def _held(self) -> Fixes:
        x, y, z = np.ascontiguousarray(self._points)
        return Fixes(x, y, z, self._times, offsets_of(np.bincount(self.owners)), self.geographic)

    def _late(self, objects: Ints, times: Ints) -> Bools:
        """Fixes up to the last sealed snapshot, and those that it would have been interpolated towards."""
        edge, width = (
            self.sealed * self.rules.interval,
            max(objects.max(initial=0), self.owners.max(initial=0)) + 1,
        )
        earlier, later = np.full(width, LONG_AGO), np.full(width, -LONG_AGO)
        past = self._times <= edge
        earlier[self.owners[past]] = self._times[past]
        np.minimum.at(later, self.owners[~past], self._times[~past])
        reach = np.where(earlier < edge, np.minimum(earlier + self.rules.max_gap, later), edge)
        late: Bools = times <= np.maximum(reach, edge)[objects]
        return late

    def _seal(self, fixes: Fixes, first: int, last: int) -> Iterator[tuple[Groups, Ints]]:
        if first <= last:
            for block in Presence.of(fixes, self.rules.interval, self.rules.max_gap).blocks(first, last):
                yield from self._follower.advance(fixes, *block)
            if (self._follower.live.last < last).any():
                yield self._follower.flush()

    def _placed(self, fixes: Fixes, parts: Iterator[tuple[Groups, Ints]]) -> Placed:
        groups = Groups.joined([part.take(travellers == part.sizes) for part, travellers in parts]).in_order()
        points = np.empty((len(groups.members), 3))
        ends, starts = np.unique(groups.last, return_index=True)
        edges = groups.offsets[np.append(starts, len(groups))]
        for end, start, stop in zip(ends, edges, edges[1:], strict=False):
            time = np.array([end * self.rules.interval])
            points[start:stop] = fixes.at(groups.members[start:stop], time, self.rules.max_gap)[0]
        return Placed(groups, points)
