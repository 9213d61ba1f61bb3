"""The most typical member of each cluster."""

import numpy as np
from scipy.sparse import csr_array

from wayfold.arrays import Floats32, Ints, Ints32
from wayfold.kernels import kernel
from wayfold.tracks.ragged import offsets_of


def typical_members(densities: csr_array, clusters: Ints, count: int) -> Ints:
    """For clusters 0 to count - 1, the row that diverges least from the cluster's mean; -1 if it has none."""
    members = np.argsort(clusters, kind="stable")
    edges = offsets_of(np.bincount(clusters, minlength=count)[:count])
    starts = densities.indptr.astype(np.int64)
    return _nearest_to_mean(densities.data, densities.indices, starts, densities.shape[1], members, edges)


@kernel(fastmath={"reassoc", "contract"})
def _nearest_to_mean(
    values: Floats32, bins: Ints32, starts: Ints, size: int, members: Ints, edges: Ints
) -> Ints:
    """The divergence is the squared Hellinger distance, which is least where sum(sqrt(p q)) is greatest."""
    best = np.full(len(edges) - 1, -1)
    for cluster in range(len(best)):
        rows, total, most = members[edges[cluster] : edges[cluster + 1]], np.zeros(size), -1.0
        for row in rows:
            for i in range(starts[row], starts[row + 1]):
                total[bins[i]] += values[i]
        roots = np.sqrt(total)
        for row in rows:
            overlap = 0.0
            for i in range(starts[row], starts[row + 1]):
                overlap += np.sqrt(values[i]) * roots[bins[i]]
            if overlap > most:
                most, best[cluster] = overlap, row
    return best
