"""`Trips`: sequences of cells that share a side, each held as its first cell and the directions of its steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from wayfold.arrays import Arrays, Bytes, Ints
from wayfold.kernels import kernel
from wayfold.tracks.ragged import offsets_of, spans

ROW = 1 << 32  # A cell's key is row * ROW + column.
MOVES = np.array([1, ROW, -1, -ROW])  # What a step east, north, west or south adds to a key.
SHIFTS = np.arange(0, 8, 2, dtype=np.uint8)
UNPACKED = ((np.arange(256, dtype=np.uint8)[:, None] >> SHIFTS) & 3).view(np.uint32).ravel()


def columns_and_rows(keys: Ints) -> tuple[Ints, Ints]:
    rows = (keys + ROW // 2) // ROW
    return keys - rows * ROW, rows


def find(known: Ints, keys: Ints) -> Ints:
    """The index of each key among the sorted known ones, or -1."""
    if not len(known):
        return np.full(keys.shape, -1)
    at = np.minimum(np.searchsorted(known, keys), len(known) - 1)
    return np.where(known[at] == keys, at, -1)


def pack(steps: Bytes) -> Bytes:
    """Four steps to a byte, the first in its lowest bits."""
    fours = np.concatenate([steps, np.zeros(-len(steps) % 4, np.uint8)]).reshape(-1, 4)
    return np.asarray(fours[:, 0] | fours[:, 1] << 2 | fours[:, 2] << 4 | fours[:, 3] << 6)


@dataclass(frozen=True)
class Trips:
    """Trip i begins in the cell `first[i]`, takes `steps[offsets[i]:offsets[i + 1]]`, and has at least one.

    It was made `weights[i]` times in the time slice `slices[i]`. A negative weight takes trips back.
    """

    first: Ints
    steps: Bytes
    offsets: Ints
    weights: Ints
    slices: Ints

    @classmethod
    def from_cells(cls, sequences: Sequence[ArrayLike]) -> Trips:
        """Build from one (cells, 2) array of columns and rows for each trip."""
        keys = [np.asarray(sequence, np.int64) @ [1, ROW] for sequence in sequences]
        moves = np.concatenate([np.zeros(0, np.int64), *map(np.diff, keys)])[:, None] == MOVES
        if not moves.any(axis=1).all() or any(len(one) < 2 for one in keys):
            raise ValueError("A trip needs two cells or more, each sharing a side with the one before.")
        first, ones = np.array([one[0] for one in keys], np.int64), np.ones(len(keys), np.int64)
        offsets = offsets_of([len(one) - 1 for one in keys])
        return cls(first, moves.argmax(axis=1).astype(np.uint8), offsets, ones, ones - 1)

    @classmethod
    def joined(cls, parts: Sequence[Trips]) -> Trips:
        parts = parts or [cls.from_cells([])]
        first, steps, sizes, weights, slices = (
            np.concatenate([getattr(part, name) for part in parts])
            for name in ("first", "steps", "sizes", "weights", "slices")
        )
        return cls(first, steps, offsets_of(sizes), weights, slices)

    @classmethod
    def unpacked(cls, arrays: Arrays) -> Trips:
        offsets = offsets_of(arrays["sizes"])
        first, weights, slices = (arrays[name].astype(np.int64) for name in ("first", "weights", "slices"))
        return cls(first, UNPACKED[arrays["steps"]].view(np.uint8)[: offsets[-1]], offsets, weights, slices)

    def packed(self) -> dict[str, NDArray[Any]]:
        counts = {"sizes": self.sizes.astype(np.int32), "weights": self.weights.astype(np.int32)}
        return {"first": self.first, "steps": pack(self.steps), "slices": self.slices, **counts}

    def __len__(self) -> int:
        return len(self.first)

    def __neg__(self) -> Trips:
        return replace(self, weights=-self.weights)

    @property
    def sizes(self) -> Ints:
        """The steps of each trip, which is one less than its cells."""
        return np.diff(self.offsets)

    @property
    def count(self) -> int:
        return int(self.weights.sum())

    @property
    def visits(self) -> int:
        """The cells of all trips together."""
        return int(self.weights @ (self.sizes + 1))

    def keys(self) -> tuple[Ints, Ints]:
        """The cells of all trips in a row, and the offsets at which the trips begin."""
        offsets = self.offsets + np.arange(len(self) + 1)
        walked = np.cumsum(np.insert(MOVES[self.steps], self.offsets[:-1], 0))
        return walked + np.repeat(self.first - walked[offsets[:-1]], self.sizes + 1), offsets

    def lasts(self) -> Ints:
        """The cell in which each trip ends."""
        lasts = self.first.copy()
        _move(lasts, self.steps, self.offsets)
        return lasts

    def take(self, rows: Ints) -> Trips:
        sizes = self.offsets[rows + 1] - self.offsets[rows]
        steps, offsets = self.steps[spans(self.offsets[rows], sizes)], offsets_of(sizes)
        return Trips(self.first[rows], steps, offsets, self.weights[rows], self.slices[rows])

    def between(self, start: int, stop: int) -> Trips:
        rows, offsets = slice(start, stop), self.offsets[start : stop + 1]
        steps = self.steps[offsets[0] : offsets[-1]]
        return Trips(self.first[rows], steps, offsets - offsets[0], self.weights[rows], self.slices[rows])

    def timeless(self) -> Trips:
        return replace(self, slices=np.zeros(len(self), np.int64))

    def distinct(self) -> Trips:
        """Equal trips of a slice as one, with the sum of their weights unless that is 0. Sorted, slice first."""
        buffers = [None, pa.py_buffer(self.offsets), pa.py_buffer(self.steps)]
        steps = pl.Series(pa.Array.from_buffers(pa.large_binary(), len(self), buffers))
        table = pl.DataFrame(
            {"slice": self.slices, "first": self.first, "steps": steps, "weight": self.weights}
        )
        same = ["slice", "first", "steps"]
        table = table.group_by(same).agg(pl.col("weight").sum()).filter(pl.col("weight") != 0).sort(same)
        offsets = offsets_of(table["steps"].bin.size().to_numpy())
        text = table["steps"].rechunk().to_arrow().cast(pa.large_binary()).buffers()[2]
        first, weights, slices = (table[name].to_numpy().copy() for name in ("first", "weight", "slice"))
        return Trips(first, np.frombuffer(text, np.uint8, offsets[-1]).copy(), offsets, weights, slices)

    def by_slice(self) -> dict[int, Trips]:
        """The trips of each slice. They must be sorted by slice."""
        numbers, starts = np.unique(self.slices, return_index=True)
        edges = [*starts.tolist(), len(self)]
        return {number: self.between(*edges[i : i + 2]) for i, number in enumerate(numbers.tolist())}


@kernel()
def _move(keys: Ints, steps: Bytes, offsets: Ints) -> None:
    for trip in range(len(keys)):
        key = keys[trip]
        for at in range(offsets[trip], offsets[trip + 1]):
            key += MOVES[steps[at]]
        keys[trip] = key
