"""Choosing OPTICS's settings from the data. `docs/optics.md` gives the reasons."""

import math

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.errors import WayfoldError
from wayfold.methods.density.parameters import SAMPLE, OpticsParameters
from wayfold.methods.density.reachability import Reachability, ordered
from wayfold.methods.distances.neighbours import Graph
from wayfold.methods.labels import NOISE

PILOT = 1000
USUAL_PAIRS, MOST_PAIRS = 12_500_000, 50_000_000  # Of neighbours. Each takes 36 bytes at the peak.
CUTS_PER_DOUBLING = 8
LASTING_CUTS = 2  # A cluster counts for the part of it that holds together this many cuts lower.
COVERAGE = 0.5  # What being in a cluster is worth by itself, in nats. At 0, a lone route would be broken up.
SAME_SCORE = 1e-9


def usual_min_pts(count: int) -> int:
    return max(3, round(math.log(count)))


def best_cut(plot: Reachability, eps: float) -> float:
    """Where several cuts are best, the middle one leaves the most room for other trajectories of the same routes."""
    cuts = _best_cuts(plot, eps)
    return cuts[len(cuts) // 2]


def _best_cuts(plot: Reachability, highest: float) -> list[float]:
    """The cuts, ascending and up to `highest`, whose lasting clusters tell the most about the trajectories.

    A member of a cluster that holds the share p of them scores COVERAGE - ln p, and noise scores nothing.
    """
    levels = np.concatenate([plot.core, plot.reach])
    levels = levels[(levels > 0) & (levels <= highest) & (levels < np.inf)]
    if not len(levels):
        return [0.0]
    ends = np.quantile(levels, 0.02, method="lower") / 2, min(highest, 2.5 * levels.max())
    first, last = (math.ceil(CUTS_PER_DOUBLING * math.log2(end)) for end in ends)
    cuts = [min(rounded(2 ** (step / CUTS_PER_DOUBLING)), highest) for step in range(first, last + 1)]
    scores, below = np.zeros(len(cuts)), []
    for i, cut in enumerate(cuts):
        below.append(plot.groups(cut))
        if len(below) > LASTING_CUTS:
            scores[i] = _score(below[-1], below.pop(0))
    return [cut for cut, score in zip(cuts, scores, strict=True) if score >= scores.max() - SAME_SCORE]


def _score(groups: Ints, lower: Ints) -> float:
    held = lower != NOISE
    holders = np.zeros(len(groups) + 1, np.int64)
    holders[lower[held]] = groups[held]
    lasting = np.zeros(len(groups) + 1, np.int64)
    np.maximum.at(lasting, holders, np.bincount(lower[held], minlength=len(holders)))
    sizes = np.bincount(groups[groups != NOISE], minlength=len(holders))[lasting > 0]
    return float(lasting[lasting > 0] @ (COVERAGE - np.log(sizes / len(groups))) / len(groups))


def rounded(length: float) -> float:
    return float(f"{length:.3g}")


def planned(parameters: OpticsParameters, count: int, pilot: Graph) -> OpticsParameters:
    """The parameters with all but the cut set. `pilot` has every finite distance within a small sample."""
    size, eps = min(parameters.sample or SAMPLE, count), parameters.eps
    pairs_per_edge = size * (size - 1) / 2 / max(len(pilot) * (len(pilot) - 1), 1)
    if eps is None and parameters.cut is not None:
        eps = max(parameters.cut, _affordable(2 * parameters.cut, pilot.distances, pairs_per_edge))
    if eps is None:
        # The pilot is sparser than the sample, so its best cut is seldom the lower of the two.
        scaled = round((parameters.min_pts or 0) * len(pilot) / size)
        min_pts = (
            scaled if parameters.min_pts and len(pilot) == size else max(scaled, usual_min_pts(len(pilot)))
        )
        wanted = 2 * _best_cuts(ordered(pilot, min_pts), np.inf)[0] or float(pilot.distances.max(initial=0))
        eps = _affordable(wanted, pilot.distances, pairs_per_edge)

    pairs = np.count_nonzero(pilot.distances <= eps) * pairs_per_edge
    if parameters.sample is None and pairs > USUAL_PAIRS:
        size = int(size * math.sqrt(USUAL_PAIRS / pairs))
    elif pairs > MOST_PAIRS:
        raise WayfoldError(
            f"About {pairs:,.0f} pairs of these {size:,} trajectories are within eps, {eps:g}, and at most "
            f"{MOST_PAIRS:,} are held in memory. Lower eps or the cut, or leave sample unset."
        )
    chosen = {"sample": max(size, parameters.sample or SAMPLE) if size == count else size, "eps": eps}
    return parameters.model_copy(update=chosen | {"min_pts": parameters.min_pts or usual_min_pts(size)})


def _affordable(eps: float, distances: Floats, pairs_per_edge: float) -> float:
    """`eps`, or less if that would make too many pairs neighbours."""
    edges = int(USUAL_PAIRS / pairs_per_edge) if pairs_per_edge else len(distances)
    if edges >= len(distances):
        return eps
    return min(eps, rounded(0.99 * np.partition(distances, edges)[edges]))
