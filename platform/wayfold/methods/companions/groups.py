"""`Groups`: sets of objects, each with a first and a last snapshot."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from wayfold.arrays import Bools, Ints
from wayfold.kernels import kernel
from wayfold.tracks.ragged import offsets_of, spans


@dataclass(frozen=True)
class Groups:
    """Group i has the members `members[offsets[i]:offsets[i + 1]]`, from snapshot `first[i]` to `last[i]`."""

    members: Ints
    offsets: Ints
    first: Ints
    last: Ints

    @classmethod
    def of(
        cls, members: ArrayLike = (), sizes: ArrayLike = (), first: ArrayLike = 0, last: ArrayLike = 0
    ) -> Groups:
        offsets = offsets_of(sizes)
        first, last = (np.full(len(offsets) - 1, ends, np.int64) for ends in (first, last))
        return cls(np.asarray(members, np.int64), offsets, first, last)

    @classmethod
    def joined(cls, parts: Sequence[Groups]) -> Groups:
        columns = zip(*((one.members, one.sizes, one.first, one.last) for one in parts), strict=True)
        return cls.of(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.first)

    @property
    def sizes(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def snapshots(self) -> Ints:
        return self.last - self.first + 1

    @property
    def owners(self) -> Ints:
        """For each entry of `members`, its group."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def members_of(self, group: int) -> Ints:
        return self.members[self.offsets[group] : self.offsets[group + 1]]

    def entries(self, rows: Ints | Bools) -> Ints:
        """Where the members of the given groups are."""
        return spans(self.offsets[:-1][rows], self.sizes[rows])

    def take(self, rows: Ints | Bools) -> Groups:
        members = self.members[self.entries(rows)]
        return Groups(members, offsets_of(self.sizes[rows]), self.first[rows], self.last[rows])

    def renamed(self, numbers: Ints) -> Groups:
        return replace(self, members=numbers[self.members])

    def sorted_within(self) -> Groups:
        """The same, with each group's members in rising order."""
        base = self.owners * (self.members.max(initial=0) + 1)
        return replace(self, members=np.sort(base + self.members) - base)

    def in_order(self) -> Groups:
        """Sorted by end, start and members."""
        groups = self.sorted_within()
        packed, edges = groups.members.astype(">i8").tobytes(), (8 * groups.offsets).tolist()
        by_members = np.array(
            sorted(range(len(self)), key=lambda i: packed[edges[i] : edges[i + 1]]), np.int64
        )
        return groups.take(by_members[np.lexsort((self.first[by_members], self.last[by_members]))])

    def dominated(self, by_equals_only: bool = False) -> Bools:
        """The groups that lie within another, in members and in time. Of identical groups the first is spared."""
        holders = np.argsort(self.members, kind="stable")
        edges = offsets_of(np.bincount(self.members))
        return _dominated(
            self.members, self.offsets, self.first, self.last, self.owners[holders], edges, by_equals_only
        )


class Advanced(NamedTuple):
    """What an engine makes of a block of snapshots. It stops early if the groups that ended have many members."""

    ended: Groups
    live: Groups
    snapshots: int


@kernel()
def _dominated(
    members: Ints, offsets: Ints, first: Ints, last: Ints, holders: Ints, edges: Ints, equals_only: bool
) -> Bools:
    """Only a group that holds this one's first member can contain it. `holders` lists those, by member."""
    dominated = np.zeros(len(first), np.bool_)
    marked_by = np.full(len(edges), -1)
    for group in range(len(first)):
        size, one = offsets[group + 1] - offsets[group], members[offsets[group]]
        for i in range(offsets[group], offsets[group + 1]):
            marked_by[members[i]] = group
        for place in range(edges[one], edges[one + 1]):
            other = holders[place]
            extra = offsets[other + 1] - offsets[other] - size
            if (
                extra < 0
                or (extra and equals_only)
                or first[other] > first[group]
                or last[other] < last[group]
            ):
                continue
            if not extra and first[other] == first[group] and last[other] == last[group] and other >= group:
                continue
            shared = 0
            for i in range(offsets[other], offsets[other + 1]):
                shared += marked_by[members[i]] == group
            if shared == size:
                dominated[group] = True
                break
    return dominated
