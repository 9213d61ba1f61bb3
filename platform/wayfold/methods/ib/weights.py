"""An equal say for each object, however many trajectories it has."""

from collections.abc import Sequence

import numpy as np

from wayfold.arrays import Floats, Ints

FEWEST_SPOKESMEN = 100


def by_object(objects: Sequence[str]) -> Floats:
    """Each trajectory's weight. Their mean is 1, and every object's sum is the same."""
    owners, counts = _owners(objects)
    return np.asarray(len(owners) / len(counts) / counts[owners])


def spokesmen(objects: Sequence[str]) -> Ints:
    """The rows that the grid and the bandwidth are fitted to: of a busy object, only as many as is usual."""
    owners, counts = _owners(objects)
    rows = np.random.default_rng(0).permutation(len(owners))
    rows = rows[np.argsort(owners[rows], kind="stable")]
    ranks = np.arange(len(rows)) - np.searchsorted(owners[rows], owners[rows])
    return np.sort(rows[ranks < max(np.median(counts), FEWEST_SPOKESMEN / len(counts))])


def _owners(objects: Sequence[str]) -> tuple[Ints, Ints]:
    numbers: dict[str, int] = {}
    owners = np.fromiter((numbers.setdefault(name, len(numbers)) for name in objects), np.int64, len(objects))
    return owners, np.bincount(owners)
