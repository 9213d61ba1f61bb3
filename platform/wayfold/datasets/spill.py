"""Fixes that wait to be grouped into trajectories: in memory while they are few, then in a temporary file.

Each batch is sorted by trajectory as it comes, so a range of trajectories is one slice of each batch. Every
fix is written once and read once, however the input was interleaved.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from wayfold.arrays import Ints

Fixes = dict[str, NDArray[Any]]
MEMORY_BYTES = 300_000_000
MARK_EVERY = 256


def taken(fixes: Fixes, rows: NDArray[Any] | slice) -> Fixes:
    return {name: column[rows] for name, column in fixes.items()}


def joined(parts: list[Fixes]) -> Fixes:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def by_key(fixes: Fixes) -> Fixes:
    """Sorted by trajectory, and within each as they were."""
    keys = fixes["key"]
    if (keys[1:] >= keys[:-1]).all():
        return fixes
    # Sorting plain numbers is several times faster than a stable argsort.
    packed = np.sort(keys.astype(np.int64) << 31 | np.arange(len(keys)))
    return taken(fixes, packed & (1 << 31) - 1)


def ranges(sizes: Ints, most: int) -> Iterator[tuple[int, int]]:
    """Ranges of trajectories that hold at most so many fixes, or else one trajectory."""
    ends, start = np.cumsum(sizes), 0
    while start < len(sizes):
        stop = max(int(np.searchsorted(ends, ends[start] - sizes[start] + most, side="right")), start + 1)
        yield start, stop
        start = stop


@dataclass(frozen=True)
class _Written:
    count: int
    marks: NDArray[np.uint32]  # Every MARK_EVERY-th key.
    columns: dict[str, tuple[int, np.dtype[Any]]]  # Where each starts in the file.


class Spill:
    def __init__(self, file: IO[bytes]) -> None:
        self.sizes: Ints = np.zeros(0, np.int64)
        self._file = file
        self._batches: list[Fixes | _Written] = []
        self._bytes = 0

    def add(self, fixes: Fixes) -> None:
        fixes = by_key(fixes)
        sizes = np.bincount(fixes["key"], minlength=len(self.sizes))
        sizes[: len(self.sizes)] += self.sizes
        self.sizes = sizes
        self._bytes += sum(column.nbytes for column in fixes.values())
        if self._bytes <= MEMORY_BYTES:
            self._batches.append(fixes)
            return
        columns = {}
        for name, column in fixes.items():
            columns[name] = (self._file.tell(), column.dtype)
            self._file.write(np.ascontiguousarray(column).data)
        self._file.flush()
        self._batches.append(_Written(len(fixes["key"]), fixes["key"][::MARK_EVERY].copy(), columns))

    def slices(self, start: int, stop: int) -> Iterator[Fixes]:
        """Each batch's fixes whose keys are in a range."""
        bounds = np.array([start, stop], np.uint32)
        for batch in self._batches:
            fixes = self._read(batch, bounds) if isinstance(batch, _Written) else batch
            yield taken(fixes, slice(*np.searchsorted(fixes["key"], bounds)))

    def _read(self, batch: _Written, bounds: NDArray[np.uint32]) -> Fixes:
        first, last = np.clip((np.searchsorted(batch.marks, bounds) - [1, 0]) * MARK_EVERY, 0, batch.count)
        return {
            name: np.frombuffer(
                os.pread(self._file.fileno(), (last - first) * kind.itemsize, start + first * kind.itemsize),
                kind,
            )
            for name, (start, kind) in batch.columns.items()
        }
