"""Choosing eps and min_lns: the radius at which neighbourhoods differ most in size."""

import math
from dataclasses import dataclass

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.methods.traclass.neighbours import Index
from wayfold.methods.traclass.parameters import TraclassParameters, TraclusParameters
from wayfold.methods.traclass.segments import lengths_of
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


def choose(index: Index, asked: TraclusParameters) -> tuple[float, int, Curve | None]:
    """eps and min_lns, as asked or else from the data, and the curve if eps was chosen by it."""
    if asked.eps is None:
        curve = entropy_curve(index, asked.seed)
        return float(curve.eps[curve.best]), asked.min_lns or curve.min_lns[curve.best], curve
    if asked.min_lns is None:
        asking = index.ends[sample(len(index), QUERIES, asked.seed)]
        return asked.eps, min_lns_for(index.count(asking, asked.eps), lengths_of(asking)), None
    return asked.eps, asked.min_lns, None


def entropy(sizes: Ints) -> Floats:
    """Of each column of neighbourhood sizes."""
    shares = sizes / sizes.sum(axis=0)
    bits: Floats = -(shares * np.log2(shares)).sum(axis=0)
    return bits


def entropy_curve(index: Index, seed: int = 0, queries: int = QUERIES) -> Curve:
    """One search at the widest radius gives the whole curve. Many segments are judged by a sample."""
    asking = index.ends[sample(len(index), queries, seed)]
    radii, lengths = _candidates(index, asking), lengths_of(asking)
    sizes = index.tally(asking, radii)
    bits = entropy(sizes) + math.log2(len(index) / len(asking))
    return Curve(radii, bits, sizes.mean(axis=0), [min_lns_for(column, lengths) for column in sizes.T])


def purest(own: Index, others: Index, asked: TraclassParameters) -> float:
    """The radius at which most of a class's segments are cores: enough friends, and too few rivals."""
    asking = own.ends[sample(len(own), CLASS_QUERIES, asked.seed)]
    radii = _candidates(own, asking)
    friends, rivals = own.tally(asking, radii), others.tally(asking, radii)
    cores = ((friends >= asked.min_lns) & (friends >= asked.purity * (friends + rivals))).sum(axis=0)
    return float(radii[np.flatnonzero(cores == cores.max())[-1]])


def _candidates(index: Index, asking: Floats) -> Floats:
    """From the 5th percentile of the nearest neighbours' distances to the 95th of the 30th neighbours'.

    The radius doubles for the queries that have too few neighbours yet, so the crowded ones stay cheap.
    """
    spread = np.subtract(*np.percentile(asking[:, :2], [75, 25], axis=0)).max()
    radius = float(spread / math.sqrt(len(index)) or np.median(lengths_of(asking)))
    rank, floor = min(FAR_NEIGHBOUR, len(index) - 1), radius * 1e-6  # Below the floor is rounding.
    nearest, far = np.full((2, len(asking)), np.inf)
    while (waiting := np.isinf(far)).mean() > 0.045:
        _, nearest[waiting], far[waiting] = index.nearest(asking[waiting], radius, rank, floor, "eps")
        radius *= 2
    high = float(np.percentile(far, 95, method="lower"))
    high = high if high > floor else radius  # Nearly every segment has 30 copies.
    low = float(np.percentile(nearest, 5, method="lower"))
    return np.geomspace(low if low < high else high / 2, high, CANDIDATES)
