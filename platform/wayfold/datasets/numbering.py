"""A small number for each trajectory's id, which stays the same from batch to batch."""

from secrets import randbits

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wayfold.errors import WayfoldError

Keys = NDArray[np.uint32]


class Numbering:
    """Ids are looked up by a hash, in sorted order, which spares the cache when there are millions of them.

    A second hash tells whether two ids ever shared the first.
    """

    def __init__(self) -> None:
        self._seeds = (randbits(63), randbits(63))
        # In order of hashes. The last entry is no id, and keeps every search inside the arrays.
        self._hashes = np.array([np.iinfo(np.uint64).max], np.uint64)
        self._checks, self._keys = np.zeros(1, np.uint64), np.zeros(1, np.uint32)

    def keys(self, ids: pl.Series) -> Keys:
        """New ids get the next numbers, in the order of their first rows."""
        hashes, checks = (ids.hash(seed).to_numpy() for seed in self._seeds)
        runs = np.flatnonzero(
            np.concatenate([[True], (hashes[1:] != hashes[:-1]) | (checks[1:] != checks[:-1])])
        )
        order = np.argsort(hashes[runs])
        rows = runs[order]
        hashes, checks = hashes[rows], checks[rows]
        places = np.searchsorted(self._hashes, hashes)
        if (new := self._hashes[places] != hashes).any():
            self._add(hashes[new], checks[new], rows[new])
            places = np.searchsorted(self._hashes, hashes)
        if (self._checks[places] != checks).any():
            raise WayfoldError("By a rare chance two ids could not be told apart. Repeat the load.")
        keys = np.empty(len(runs), np.uint32)
        keys[order] = self._keys[places]
        return keys if len(runs) == len(ids) else np.repeat(keys, np.diff(runs, append=len(ids)))

    def _add(self, hashes: NDArray[np.uint64], checks: NDArray[np.uint64], rows: NDArray[np.int64]) -> None:
        distinct, firsts = np.unique(hashes, return_index=True)
        keys = np.argsort(np.argsort(np.minimum.reduceat(rows, firsts))) + len(self._keys) - 1
        places = np.searchsorted(self._hashes, distinct)
        self._hashes = np.insert(self._hashes, places, distinct)
        self._checks = np.insert(self._checks, places, checks[firsts])
        self._keys = np.insert(self._keys, places, keys)
