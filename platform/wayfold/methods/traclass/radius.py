"""Choosing eps and min_lns: the radius at which neighbourhoods differ most in size."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.kernels import kernel
from wayfold.methods.traclass.grouping import neighbourhood_sizes
from wayfold.methods.traclass.neighbours import Block, Index
from wayfold.methods.traclass.parameters import TraclassParameters, TraclusParameters
from wayfold.methods.traclass.segments import Metric, lengths_of
from wayfold.progress import Progress, silent
from wayfold.tracks.resample import sample

CANDIDATES = 32
QUERIES = 5000
CLASS_QUERIES = 500
FAR_NEIGHBOUR = 30
FEWEST_LINES = 3


@dataclass(frozen=True)
class Curve:
    """At each radius, the entropy in bits of the neighbourhoods' sizes, their mean, and the min_lns to suit."""

    eps: Floats
    entropy: Floats
    neighbours: Floats
    min_lns: list[int]

    @property
    def best(self) -> int:
        return int(np.argmin(self.entropy.round(12)))


def min_lns_for(sizes: Ints, lengths: Floats) -> int:
    """One above the mean size of a neighbourhood, unless they are so alike that hardly any has as many.

    The mean is by length. By count, the crowded little segments of a stop set a bar that long ones miss.
    """
    mean = round(float(np.average(sizes, weights=lengths)), 9)
    return max(FEWEST_LINES, min(math.ceil(mean) + 1, int(np.percentile(sizes, 90))))


def fewest_trajectories(min_lns: int, trajectories: int) -> int:
    """The trajectories that a cluster needs. min_lns counts segments, so it may exceed all that there are."""
    return int(min(min_lns, trajectories, max(FEWEST_LINES, trajectories // 4)))


def choose(
    ends: Floats, asked: TraclusParameters, progress: Progress = silent
) -> tuple[float, int, Curve | None]:
    """eps and min_lns, as asked or else from the data, and the curve if eps was chosen by it."""
    metric = Metric.of(asked)
    if asked.eps is None:
        curve = entropy_curve(ends, metric, asked.seed, progress=progress)
        return float(curve.eps[curve.best]), asked.min_lns or curve.min_lns[curve.best], curve
    if asked.min_lns is None:
        asking = ends[sample(len(ends), QUERIES, asked.seed)]
        sizes = neighbourhood_sizes(ends, asking, metric, asked.eps, progress)
        return asked.eps, min_lns_for(sizes, lengths_of(asking)), None
    return asked.eps, asked.min_lns, None


def entropy(sizes: Ints) -> Floats:
    """Of each column of neighbourhood sizes."""
    shares = sizes / sizes.sum(axis=0)
    bits: Floats = -(shares * np.log2(shares)).sum(axis=0)
    return bits


def entropy_curve(
    ends: Floats, metric: Metric, seed: int = 0, queries: int = QUERIES, progress: Progress = silent
) -> Curve:
    """One search at the widest radius gives the whole curve. Many segments are judged by a sample."""
    asking = ends[sample(len(ends), queries, seed)]
    index, radii = _candidates(ends, asking, metric, progress)
    sizes = _sizes(index, asking, radii, progress)
    bits = entropy(sizes) + math.log2(len(ends) / len(asking))
    return Curve(
        radii, bits, sizes.mean(axis=0), [min_lns_for(column, lengths_of(asking)) for column in sizes.T]
    )


def purest(own: Floats, others: Floats, asked: TraclassParameters, progress: Progress = silent) -> float:
    """The radius at which most of a class's segments are cores: enough friends, and too few rivals."""
    asking, metric = own[sample(len(own), CLASS_QUERIES, asked.seed)], Metric.of(asked)
    index, radii = _candidates(own, asking, metric, progress)
    friends = _sizes(index, asking, radii, progress)
    rivals = _sizes(Index(others, metric, radii[-1]), asking, radii, progress) if len(others) else 0
    cores = ((friends >= asked.min_lns) & (friends >= asked.purity * (friends + rivals))).sum(axis=0)
    return float(radii[np.flatnonzero(cores == cores.max())[-1]])


def _candidates(ends: Floats, asking: Floats, metric: Metric, progress: Progress) -> tuple[Index, Floats]:
    spread = np.subtract(*np.percentile(asking[:, :2], [75, 25], axis=0)).max()
    guess = float(spread / math.sqrt(len(ends)) or np.median(lengths_of(asking)))
    index = Index(ends, metric, 8 * guess)
    return index, np.geomspace(*_span(index, asking, guess, progress), CANDIDATES)


def _sizes(index: Index, asking: Floats, radii: Floats, progress: Progress) -> Ints:
    """(queries, radii): the sizes of the neighbourhoods."""
    sizes = np.zeros((len(asking), CANDIDATES), np.int64)
    index.search(
        asking, radii[-1], lambda block: _tally(block, radii, sizes), lambda share: progress("eps", share)
    )
    return sizes.cumsum(axis=1)


def _span(index: Index, asking: Floats, radius: float, progress: Progress) -> tuple[float, float]:
    """From the 5th percentile of the nearest neighbours' distances to the 95th of the 30th neighbours'.

    The radius doubles for the queries that have too few neighbours yet, so the crowded ones stay cheap.
    """
    rank, floor = min(FAR_NEIGHBOUR, index.size - 1), radius * 1e-6  # Below the floor is rounding.
    nearest, far = np.full((2, len(asking)), np.inf)
    while np.isinf(far).mean() > 0.045:
        progress("eps")
        waiting = np.flatnonzero(np.isinf(far))
        index.search(asking[waiting], radius, partial(_rank, waiting, rank, floor, nearest, far))
        radius *= 2
    high = float(np.percentile(far, 95, method="lower"))
    high = high if high > floor else radius  # Nearly every segment has 30 copies.
    low = float(np.percentile(nearest, 5, method="lower"))
    return (low if low < high else high / 2), high


@kernel()
def _rank(rows: Ints, rank: int, floor: float, nearest: Floats, far: Floats, block: Block) -> None:
    least = np.empty(rank + 1)
    for i in range(len(block.rows)):
        row = rows[block.rows[i]]
        least[:] = np.inf
        for pair in range(block.offsets[i], block.offsets[i + 1]):
            gap, k = block.distances[pair], rank
            if floor < gap < nearest[row]:
                nearest[row] = gap
            if gap < least[k]:
                while k and least[k - 1] > gap:
                    least[k] = least[k - 1]
                    k -= 1
                least[k] = gap
        far[row] = least[rank]


@kernel()
def _tally(block: Block, radii: Floats, sizes: Ints) -> None:
    """Count each pair at the first radius that holds it."""
    for i in range(len(block.rows)):
        for pair in range(block.offsets[i], block.offsets[i + 1]):
            gap, beyond = block.distances[pair], 0
            for k in range(CANDIDATES):
                beyond += radii[k] < gap
            sizes[block.rows[i], beyond] += 1
