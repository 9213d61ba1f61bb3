"""Making the last merges of a history anew, from the clusters of a finer cut."""

import numpy as np
from scipy.sparse import csr_array

from wayfold.arrays import Floats, Ints
from wayfold.methods.hierarchy import Hierarchy
from wayfold.methods.ib.merging import agglomerate
from wayfold.methods.ib.pools import rows_of, sums_of

SIZE_EXPONENT = 0.5  # Halfway between a say for each trajectory and a say for each cluster.


def merge_clusters(
    densities: csr_array,
    clusters: Ints,
    *,
    weights: Floats | None = None,
    exponent: float = 1.0,
    threads: int | None = None,
) -> Hierarchy:
    """The history whose leaves are the clusters, each with its weight raised to `exponent`. -1 is left out."""
    sums, _ = sums_of(rows_of(densities, weights), clusters, densities.shape[1])
    totals = sums.sum(axis=1)
    return agglomerate(sums / totals[:, None], totals**exponent, threads=threads)


def regrouped(
    densities: csr_array,
    clusters: Ints,
    count: int,
    *,
    weights: Floats | None = None,
    threads: int | None = None,
) -> Ints:
    """Merge the clusters down to `count`, with less regard to their sizes. Rows in cluster -1 stay there.

    A loss grows with the weights merged, so the tree would sooner join two rare routes than the halves of a
    busy one.
    """
    top = merge_clusters(densities, clusters, weights=weights, exponent=SIZE_EXPONENT, threads=threads)
    return np.append(top.labels(count), -1)[clusters]
