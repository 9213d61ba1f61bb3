"""From unsynchronised fixes to snapshots. Snapshot n is the instant n times the interval after the epoch.

Times are whole microseconds here, so that a fix at 1.2 s is exactly on the third snapshot of 0.4 s.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from wayfold.arrays import Floats, Ints
from wayfold.kernels import kernel
from wayfold.tracks.measure import ECCENTRICITY_SQUARED, EQUATOR_RADIUS, earth_centred
from wayfold.tracks.ragged import Tracks, offsets_of

MICROSECONDS = 1_000_000
BLOCK_POSITIONS = 1 << 19
BLOCK_SNAPSHOTS = 1 << 12
PART_FIXES = 1 << 17


def microseconds(seconds: ArrayLike) -> Ints:
    return np.asarray(np.rint(np.multiply(seconds, MICROSECONDS)), np.int64)


@dataclass(frozen=True)
class Fixes:
    """Object i has the fixes `offsets[i]:offsets[i + 1]`, at rising times. They are Earth-centred or planar."""

    x: Floats
    y: Floats
    z: Floats
    times: Ints
    offsets: Ints
    geographic: bool

    @classmethod
    def of(cls, tracks: Tracks, objects: Ints | None = None) -> Fixes:
        """`objects` numbers each trajectory's object, from 0. By default each is an object of its own."""
        if tracks.t is None:
            raise ValueError("companions need times")
        x, y, z, times = tracks.x, tracks.y, np.zeros(len(tracks.x)), np.empty(len(tracks.x), np.int64)
        if tracks.geographic:
            x, y = np.empty((2, len(z)))
        for start in range(0, len(z), PART_FIXES):
            part = slice(start, start + PART_FIXES)
            times[part] = microseconds(tracks.t[part])
            if tracks.geographic:
                x[part], y[part], z[part] = earth_centred(tracks.x[part], tracks.y[part])
        objects = np.arange(len(tracks)) if objects is None else objects
        offsets = offsets_of(np.bincount(objects, tracks.sizes).astype(np.int64))
        rising = times[1:] > times[:-1]
        rising[offsets[1:-1] - 1] = True
        if rising.all() and (np.diff(objects) >= 0).all():
            return cls(x, y, z, times, offsets, tracks.geographic)
        return cls.sorted(np.repeat(objects, tracks.sizes), times, (x, y, z), tracks.geographic)

    @classmethod
    def sorted(cls, objects: Ints, times: Ints, points: tuple[Floats, ...], geographic: bool) -> Fixes:
        """From fixes in any order. Of those that share an object and a time, the last one counts."""
        order = np.argsort(objects, kind="stable")
        owners, ordered = objects[order], times[order]
        if ((ordered[1:] < ordered[:-1]) & (owners[1:] == owners[:-1])).any():
            order = np.lexsort((times, objects))
            ordered = times[order]
        kept = np.ones(len(order), bool)
        kept[:-1] = (ordered[1:] != ordered[:-1]) | (owners[1:] != owners[:-1])
        x, y, z = (axis[order[kept]] for axis in points)
        return cls(x, y, z, ordered[kept], offsets_of(np.bincount(owners[kept])), geographic)

    @classmethod
    def joined(cls, parts: Iterable[Fixes], most: int, geographic: bool) -> Fixes:
        """The objects of each part in turn. Only one part is held at a time, and a planar z takes no memory."""
        axes, times, sizes, used = np.zeros((3, most)), np.empty(most, np.int64), [], 0
        for part in parts:
            place = slice(used, used := used + len(part.times))
            axes[0, place], axes[1, place], times[place] = part.x, part.y, part.times
            if geographic:
                axes[2, place] = part.z
            sizes.append(np.diff(part.offsets))
        x, y, z = axes[:, :used]
        return cls(x, y, z, times[:used], offsets_of(np.concatenate(sizes)), geographic)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def at(self, objects: Ints, times: Ints, max_gap: int) -> Floats:
        """(times, objects, 3) positions at rising times, with NaN where an object is absent."""
        points = np.empty((len(times), len(objects), 3))
        _sample(
            self.x, self.y, self.z, self.times, self.offsets, self.geographic, objects, times, max_gap, points
        )
        return points


@kernel()
def _sample(
    x: Floats,
    y: Floats,
    z: Floats,
    times: Ints,
    offsets: Ints,
    geographic: bool,
    objects: Ints,
    wanted: Ints,
    max_gap: int,
    points: Floats,
) -> None:
    for column, mover in enumerate(objects):
        start, stop = offsets[mover], offsets[mover + 1]
        after, bound = start, stop  # `after` is the first fix that is not before the wanted time.
        while after < bound:
            middle = (after + bound) // 2
            after, bound = (middle + 1, bound) if times[middle] < wanted[0] else (after, middle)
        for row, time in enumerate(wanted):
            while after < stop and times[after] < time:
                after += 1
            a = b = c = np.nan
            if after < stop and times[after] == time:
                a, b, c = x[after], y[after], z[after]
            elif start < after < stop and times[after] - times[after - 1] <= max_gap:
                before = after - 1
                share = (time - times[before]) / (times[after] - times[before])
                a = x[before] + share * (x[after] - x[before])
                b = y[before] + share * (y[after] - y[before])
                c = z[before] + share * (z[after] - z[before])
                if geographic:  # A chord of 100 km runs 200 m under the surface.
                    lift = EQUATOR_RADIUS / np.sqrt(a * a + b * b + c * c / (1 - ECCENTRICITY_SQUARED))
                    a, b, c = a * lift, b * lift, c * lift
            points[row, column, 0], points[row, column, 1], points[row, column, 2] = a, b, c


@dataclass(frozen=True)
class Presence:
    """The stretches of snapshots in which objects have a position, in order of their starts."""

    objects: Ints
    first: Ints
    last: Ints

    @classmethod
    def of(cls, fixes: Fixes, interval: int, max_gap: int) -> Presence:
        gaps = [
            start + 1 + np.flatnonzero(np.diff(fixes.times[start : start + PART_FIXES + 1]) > max_gap)
            for start in range(0, len(fixes.times), PART_FIXES)
        ]
        edges = np.unique(np.concatenate([fixes.offsets, *gaps]))
        first, last = -(-fixes.times[edges[:-1]] // interval), fixes.times[edges[1:] - 1] // interval
        order = np.flatnonzero(first <= last)
        order = order[np.argsort(first[order], kind="stable")]
        return cls(np.searchsorted(fixes.offsets, edges[order], side="right") - 1, first[order], last[order])

    def blocks(self, first: int | None = None, last: int | None = None) -> Iterator[tuple[Ints, int, int]]:
        """The objects, the first snapshot and the length of blocks of a bounded size. Empty time is skipped."""
        if not len(self.first):
            return
        first = int(self.first[0]) if first is None else first
        last = int(self.last.max()) if last is None else last
        current, taken = np.zeros(0, np.int64), 0
        while True:
            begun = int(np.searchsorted(self.first, first, side="right"))
            current, taken = np.append(current, np.arange(taken, begun)), begun
            current = current[self.last[current] >= first]
            if first > last or not (len(current) or taken < len(self.first)):
                return
            if not len(current):
                first = int(self.first[taken])
                continue
            lengths = np.arange(1, min(BLOCK_SNAPSHOTS, last - first + 1) + 1)
            begins = np.searchsorted(self.first, first + lengths)
            fitting = max(
                int(np.count_nonzero((len(current) + begins - taken) * lengths <= BLOCK_POSITIONS)), 1
            )
            current, taken = (
                np.append(current, np.arange(taken, begins[fitting - 1])),
                int(begins[fitting - 1]),
            )
            length = min(fitting, int(self.last[current].max()) - first + 1)
            yield np.unique(self.objects[current]), first, length
            first += length
