"""Standing for each cluster by a few of its members, and assigning other trajectories by those."""

import numpy as np

from wayfold.arrays import Bools, Floats, Ints, Ints32
from wayfold.kernels import kernel
from wayfold.methods.distances.neighbours import Graph, within
from wayfold.methods.distances.paths import Paths
from wayfold.methods.labels import NOISE

# Prototypes that only just cover a small cluster miss many new members at its edge. So they cover its cores at the
# first of these shares of the cut that takes few enough of them.
TIGHTNESS, FEW = (0.5, 0.75, 1.0), 1000


def cover(graph: Graph, labels: Ints, is_core: Bools, cut: float) -> Ints:
    """Core members such that every member is within the cut of one in its own cluster, ascending.

    Each is the one that covers the most members not yet covered.
    """
    edges = graph.starts, graph.columns, graph.distances
    for share in TIGHTNESS:
        chosen, gains = np.zeros(len(graph), bool), np.zeros(len(graph), np.int64)
        _cover(*edges, np.where(is_core, share * cut, cut), labels, is_core, gains, labels == NOISE, chosen)
        if np.count_nonzero(chosen) <= FEW:
            break
    return np.flatnonzero(chosen)


def nearest(paths: Paths, prototypes: Paths, cut: float, threads: int | None = None) -> Ints:
    """For each path, its nearest prototype within the cut, or -1."""
    return within(paths, prototypes, cut, threads).nearest(1)[0][:, 0]


def clusters_of(matches: Ints, clusters: Ints) -> Ints:
    """From the results of `nearest` and each prototype's cluster."""
    return np.append(clusters, NOISE)[matches]


@kernel()
def _cover(
    starts: Ints,
    columns: Ints32,
    distances: Floats,
    radii: Floats,
    labels: Ints,
    is_core: Bools,
    gains: Ints,
    covered: Bools,
    chosen: Bools,
) -> None:
    for item in range(len(gains)):
        if is_core[item]:
            gains[item] = 1
            for k in range(starts[item], starts[item + 1]):
                gains[item] += distances[k] <= radii[columns[k]] and labels[columns[k]] == labels[item]
    while True:
        best = 0
        for item in range(len(gains)):
            best = item if gains[item] > gains[best] else best
        if gains[best] <= 0:
            return
        chosen[best] = True
        for edge in range(starts[best] - 1, starts[best + 1]):  # The first stands for the prototype itself.
            member = best if edge < starts[best] else columns[edge]
            if (
                covered[member]
                or labels[member] != labels[best]
                or (member != best and distances[edge] > radii[member])
            ):
                continue
            covered[member] = True
            gains[member] -= 1
            for k in range(starts[member], starts[member + 1]):
                gains[columns[k]] -= distances[k] <= radii[member] and labels[columns[k]] == labels[member]
