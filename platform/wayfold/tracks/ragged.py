"""`Tracks`: many trajectories in a few flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from wayfold.arrays import Floats, Ints


def offsets_of(sizes: ArrayLike) -> Ints:
    """The start of each run of the given sizes, then their total."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def spans(starts: Ints | int, sizes: Ints) -> Ints:
    """`sizes[i]` whole numbers from `starts[i]`, for each i in turn. From 0, they are the ranks within runs."""
    offsets = offsets_of(sizes)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], sizes)


@dataclass(frozen=True)
class Tracks:
    """Trajectory i owns the fixes `offsets[i]:offsets[i + 1]`, and has at least one.

    `x` and `y` are longitude and latitude where `geographic` is set. `t` is in seconds, or None.
    """

    x: Floats
    y: Floats
    offsets: Ints
    t: Floats | None = None
    geographic: bool = False

    @classmethod
    def from_arrays(cls, arrays: Sequence[ArrayLike], geographic: bool = False) -> Tracks:
        """Build from one (fixes, 2) array of x, y for each trajectory, or (fixes, 3) with times."""
        parts = [np.asarray(array, dtype=np.float64) for array in arrays]
        x, y, *t = np.ascontiguousarray(np.concatenate(parts).T)
        return cls(x, y, offsets_of([len(part) for part in parts]), t[0] if t else None, geographic)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def sizes(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def owners(self) -> Ints:
        """For each fix, the index of its trajectory."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @property
    def positions(self) -> Ints:
        """For each fix, its index within its trajectory."""
        return spans(0, self.sizes)

    @property
    def measures(self) -> Floats:
        """The M coordinate of each fix: its time or, without times, its index."""
        return self.positions.astype(np.float64) if self.t is None else self.t

    def take(self, rows: Ints) -> Tracks:
        """The trajectories at the given indices, in that order."""
        sizes = self.sizes[rows]
        return self.at(spans(self.offsets[rows], sizes), offsets_of(sizes))

    def at(self, fixes: Ints | slice, offsets: Ints) -> Tracks:
        """The given fixes, grouped into trajectories by new offsets."""
        t = None if self.t is None else self.t[fixes]
        return replace(self, x=self.x[fixes], y=self.y[fixes], t=t, offsets=offsets)

    def between(self, start: int, stop: int) -> Tracks:
        """A range of trajectories, without a copy."""
        offsets = self.offsets[start : stop + 1]
        return self.at(slice(offsets[0], offsets[-1]), offsets - offsets[0])
