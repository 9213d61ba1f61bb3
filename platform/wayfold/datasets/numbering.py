"""A small number for each trajectory's id, which stays the same from batch to batch."""

from secrets import randbits

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wayfold.arrays import Ints
from wayfold.errors import WayfoldError

Keys = NDArray[np.uint32]
Hashes = NDArray[np.int64]
FREE = -1


class Numbering:
    """A hash table with linear probing, in which a whole batch probes at once.

    An id is known by its hash. A second hash tells whether two ids ever shared the first.
    """

    def __init__(self) -> None:
        self._seeds = (randbits(63), randbits(63))
        self._slots: NDArray[np.int32] = np.full(1, FREE, np.int32)
        self._hashes: Hashes = np.zeros(0, np.int64)  # By key.
        self._checks: Hashes = np.zeros(0, np.int64)

    def keys(self, ids: pl.Series) -> Keys:
        """New ids get the next numbers, in the order of their first rows."""
        hashes, checks = (ids.hash(seed).to_numpy().view(np.int64) for seed in self._seeds)
        runs = np.flatnonzero(np.append(True, (hashes[1:] != hashes[:-1]) | (checks[1:] != checks[:-1])))
        if len(runs) < len(ids):
            hashes, checks = hashes[runs], checks[runs]
        keys = self._found(hashes)
        if len(new := np.flatnonzero(keys == FREE)):
            firsts = new[np.sort(np.unique(hashes[new], return_index=True)[1])]
            self._add(hashes[firsts], checks[firsts])
            keys[new] = self._found(hashes[new])
        if (self._checks[keys] != checks).any():
            raise WayfoldError("By a rare chance two ids could not be told apart. Repeat the load.")
        return (keys if len(runs) == len(ids) else np.repeat(keys, np.diff(runs, append=len(ids)))).view(
            np.uint32
        )

    def _probed(self, hashes: Hashes, step: int) -> Ints:
        return (hashes + step) & (len(self._slots) - 1)

    def _found(self, hashes: Hashes) -> NDArray[np.int32]:
        keys, step = self._slots[self._probed(hashes, 0)], 0
        if not len(self._hashes):
            return keys
        wrong = np.flatnonzero((keys != FREE) & (self._hashes[keys] != hashes))
        while len(wrong):
            step += 1
            keys[wrong] = met = self._slots[self._probed(hashes[wrong], step)]
            wrong = wrong[(met != FREE) & (self._hashes[met] != hashes[wrong])]
        return keys

    def _add(self, hashes: Hashes, checks: Hashes) -> None:
        first = len(self._hashes)
        self._hashes, self._checks = np.append(self._hashes, hashes), np.append(self._checks, checks)
        if 4 * len(self._hashes) > len(self._slots):
            self._slots, first = np.full(4 << len(self._hashes).bit_length(), FREE, np.int32), 0
        waiting, step = np.arange(first, len(self._hashes)), 0
        while len(waiting):
            slots = self._probed(self._hashes[waiting], step)
            free = self._slots[slots] == FREE
            self._slots[slots[free]] = waiting[free]  # Of several that want one slot, one gets it.
            waiting, step = waiting[self._slots[slots] != waiting], step + 1
