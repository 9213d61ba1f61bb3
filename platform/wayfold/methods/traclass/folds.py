"""Stratified folds that never part the trajectories of one object."""

import warnings

import numpy as np
lazy from sklearn.model_selection import RepeatedStratifiedKFold

from wayfold.arrays import Ints

REPEATS = 5
REPEATED_FIXES = 250_000  # Times the repeats. More data makes one pass precise enough.


def default_repeats(fixes: int) -> int:
    return min(max(REPEATED_FIXES // fixes, 1), REPEATS)


def objects_per_class(labels: Ints, objects: Ints) -> Ints:
    return np.bincount(np.unique(np.column_stack([labels, objects]), axis=0)[:, 0])


def assign_folds(labels: Ints, objects: Ints, folds: int, repeats: int, seed: int) -> Ints:
    """(repeats, trajectories): the fold in which each is held out. Every class needs `folds` objects.

    An object with several classes counts for the one that has the fewest objects.
    """
    counts = objects_per_class(labels, objects)
    movers = np.unique(objects, return_inverse=True)[1]
    rarity = np.argsort(np.argsort(counts, kind="stable"))
    strata = np.full(movers.max() + 1, len(counts))
    np.minimum.at(strata, movers, rarity[labels])
    if np.bincount(strata).max() < folds:
        strata[:] = 0
    assigned = np.empty((repeats, len(strata)), np.int64)
    with warnings.catch_warnings(
        action="ignore", category=UserWarning
    ):  # Of a stratum that others have drained.
        splits = RepeatedStratifiedKFold(n_splits=folds, n_repeats=repeats, random_state=seed).split(
            strata, strata
        )
        for number, (_, held_out) in enumerate(splits):
            assigned[number // folds, held_out] = number % folds
    return assigned[:, movers]
