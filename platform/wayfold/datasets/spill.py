"""Fixes that wait to be grouped into trajectories: in memory while they are few, then in a temporary file.

Each batch is sorted by trajectory as it comes, so a range of trajectories is one slice of each batch. Every
fix is written once and read once, however the input was interleaved.
"""

import os
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from tempfile import TemporaryFile, gettempdir
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wayfold.arrays import Ints
from wayfold.errors import WayfoldError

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
class _Column:
    """Where a column is in the file. Whole numbers are stored above their least, in as few bytes as will do."""

    start: int
    stored: np.dtype[Any]
    least: Any = None


@dataclass(frozen=True)
class _Written:
    count: int
    marks: NDArray[np.uint32]  # Every MARK_EVERY-th key.
    columns: dict[str, _Column]


class Spill:
    """A batch is sorted and written on a thread of its own, while the next is being parsed."""

    def __init__(self) -> None:
        self.sizes: Ints = np.zeros(0, np.int64)
        self._file, self._thread = TemporaryFile(), ThreadPoolExecutor(1)  # noqa: SIM115
        self._batches: list[Future[Fixes | _Written]] = []
        self._bytes = 0

    def close(self) -> None:
        self._thread.shutdown()
        with suppress(OSError):  # What could not be written has been reported already.
            self._file.close()

    def add(self, fixes: Fixes) -> None:
        sizes = np.bincount(fixes["key"], minlength=len(self.sizes))
        sizes[: len(self.sizes)] += self.sizes
        self.sizes = sizes
        self._bytes += sum(column.nbytes for column in fixes.values())
        self.settle()
        self._batches.append(
            self._thread.submit(by_key if self._bytes <= MEMORY_BYTES else self._write, fixes)
        )

    def settle(self) -> None:
        """Wait for the last batch to be put away."""
        try:
            for batch in self._batches[-1:]:
                batch.result()
        except OSError as error:
            raise WayfoldError(
                f"The load could not write to {gettempdir()}: {error.strerror}. It needs about 35 bytes for each "
                "point. Make room there, or set TMPDIR to another folder."
            ) from None

    def _write(self, fixes: Fixes) -> _Written:
        least = {name: fixes[name].min() for name in ("file", "line")}
        above = {name: fixes[name] - value for name, value in least.items()}
        fixes = by_key(
            fixes | {name: one.astype(np.min_scalar_type(one.max())) for name, one in above.items()}
        )
        columns = {}
        for name, column in fixes.items():
            columns[name] = _Column(self._file.tell(), column.dtype, least.get(name))
            self._file.write(np.ascontiguousarray(column).data)
        self._file.flush()
        return _Written(len(fixes["key"]), fixes["key"][::MARK_EVERY].copy(), columns)

    def slices(self, start: int, stop: int) -> Iterator[Fixes]:
        """Each batch's fixes whose keys are in a range."""
        bounds = np.array([start, stop], np.uint32)
        for batch in map(Future.result, self._batches):
            fixes = self._read(batch, bounds) if isinstance(batch, _Written) else batch
            yield taken(fixes, slice(*np.searchsorted(fixes["key"], bounds)))

    def _read(self, batch: _Written, bounds: NDArray[np.uint32]) -> Fixes:
        first, last = np.clip(
            (np.searchsorted(batch.marks, bounds) - [1, 0]) * MARK_EVERY, 0, batch.count
        ).tolist()
        fixes = {}
        for name, column in batch.columns.items():
            width = column.stored.itemsize
            data = os.pread(self._file.fileno(), (last - first) * width, column.start + first * width)
            values = np.frombuffer(data, column.stored)
            fixes[name] = values if column.least is None else values.astype(column.least.dtype) + column.least
        return fixes
