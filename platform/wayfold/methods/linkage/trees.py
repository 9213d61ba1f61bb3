"""The merge history of a linkage, and where to cut it."""

import numpy as np

from wayfold.arrays import Floats
from wayfold.methods import cuts
from wayfold.methods.hierarchy import Hierarchy
from wayfold.methods.linkage import chain
from wayfold.progress import Progress, silent


def link(distances: Floats, method: str, progress: Progress = silent) -> Hierarchy:
    """Merge by condensed distances, which are overwritten. An infinite one counts as twice the greatest of the others.

    A loss is the distance between the two clusters; for Ward, the rise in the sum of squares within clusters.
    """
    if not len(distances):
        return Hierarchy(np.empty((0, 4)))
    if distances.max() == np.inf:
        np.minimum(distances, 2 * distances.max(where=distances < np.inf, initial=0) or 1, out=distances)
    merges = chain.merged(distances, method, progress)
    if method == "ward":
        merges[:, 2] = merges[:, 2] ** 2 / 2
    return Hierarchy(merges)


def suggestions(tree: Hierarchy, method: str) -> cuts.Suggestions:
    """The rule for gaps expects losses that grow as squares of lengths, and takes the tiniest for none."""
    merges = tree.linkage.copy()
    merges[:, 2] = (tree.losses / (tree.information or 1)) ** (1 if method == "ward" else 2)
    return cuts.suggestions(Hierarchy(merges))
