"""How every method numbers its clusters: from 0, the largest first, with -1 for noise."""

import numpy as np

from wayfold.arrays import Ints

NOISE = -1


def largest_first(groups: Ints) -> Ints:
    """The same groups numbered from 0 by falling size, and equal sizes by first member."""
    _, firsts, numbers, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    return np.argsort(np.lexsort([firsts, -sizes]))[numbers]


def numbered(groups: Ints) -> Ints:
    """The same groups from 0 by falling size, with the noise left as it is."""
    labels = np.full(len(groups), NOISE)
    labels[groups != NOISE] = largest_first(groups[groups != NOISE])
    return labels
