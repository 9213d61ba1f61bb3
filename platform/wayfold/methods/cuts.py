"""Choosing how many clusters a merge history is cut into. `docs/defaults.md` gives the reasons."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wayfold.arrays import Floats
from wayfold.errors import WayfoldError
from wayfold.methods.hierarchy import Hierarchy
from wayfold.methods.parameters import CutParameters

MOST_CLUSTERS_BY_GAP = 200
NEGLIGIBLE_LOSS = 1e-12
STANDS_OUT = 1.5  # A strength that data with no structure seldom reaches.
WORTHWHILE_SHARE = 0.01  # Of the information. With no gap to go by, each cluster must add this much.
TREND_LIMITS = (1.0, 3.0)  # For a handful of merges, or many at no loss, the fitted exponent means little.
LINE_TREND = 2.75  # Losses fall as the cube of the count where the items differ in one way only.
MOST_SUGGESTIONS = 5
SUGGESTION_SPACING = 1.5


@dataclass(frozen=True)
class Cut:
    clusters: int
    strength: float

    @property
    def stands_out(self) -> bool:
        return self.strength >= STANDS_OUT


@dataclass(frozen=True)
class Suggestions:
    """The few best cuts, coarse to fine, and the one among them to take by default."""

    cuts: tuple[Cut, ...]
    default: Cut

    @property
    def stands_out(self) -> bool:
        """Whether any cut does. If none does, the default is only a readable summary."""
        return self.default.stands_out


def choose(hierarchy: Hierarchy, rule: CutParameters) -> int:
    if rule.clusters is not None:
        return rule.clusters
    return by_gap(hierarchy) if rule.retain is None else by_retained(hierarchy, rule.retain)


def by_retained(hierarchy: Hierarchy, share: float) -> int:
    """The fewest clusters that keep the share of the information."""
    if share > (most := hierarchy.retained_at(hierarchy.leaves)):
        raise WayfoldError(
            f"The {hierarchy.leaves:,} leaves of this summary keep {most:.1%} of the information, so no cut keeps "
            f"{share:.1%}. Retain less, or run a trial with more leaves."
        )
    return hierarchy.leaves - int(np.count_nonzero(hierarchy.retained >= share))


def by_gap(hierarchy: Hierarchy) -> int:
    return suggestions(hierarchy).default.clusters


def suggestions(hierarchy: Hierarchy, forced: bool = False) -> Suggestions:
    """The cuts at the strongest gaps in the losses.

    The default is the strongest, if it stands out. Otherwise clusters are added for as long as each adds a
    hundredth of the information.
    """
    if (alike := hierarchy.losses.sum() <= NEGLIGIBLE_LOSS) or hierarchy.leaves < 4:
        only = Cut(1 if alike else 2, 0.0)
        return Suggestions((only,), only)
    # Clusters average two members or more: among the first merges, the losses are mostly chance.
    most = min(MOST_CLUSTERS_BY_GAP, hierarchy.leaves // 2)
    losses = np.maximum(hierarchy.losses[::-1][: most + 3], NEGLIGIBLE_LOSS)
    if forced:  # What follows a forced merge can be far cheaper than what came before it. That dip is no gap.
        earlier = np.append(losses[1:], [0, 0, 0])
        losses = np.maximum(losses, np.median(sliding_window_view(earlier, 3), axis=1))
    # A merge counts for no more than any later one, so that a costly forced merge is not taken for a gap.
    losses = np.minimum.accumulate(losses[:most])
    strengths = _strengths(losses)
    ranked = [Cut(int(i) + 2, float(strengths[i])) for i in np.argsort(-strengths, kind="stable")]

    default = ranked[0]
    if not default.stands_out:
        count = min(1 + int(np.count_nonzero(losses >= WORTHWHILE_SHARE * hierarchy.information)), most)
        default = Cut(count, float(strengths[count - 2]) if count > 1 else 0.0)

    picked = [default]
    for cut in ranked:
        nearest = min(max(cut.clusters / p.clusters, p.clusters / cut.clusters) for p in picked)
        if cut != default and cut.strength > 0 and (cut.stands_out or nearest >= SUGGESTION_SPACING):
            picked.append(cut)
    return Suggestions(tuple(sorted(picked[:MOST_SUGGESTIONS], key=lambda cut: cut.clusters)), default)


def _strengths(losses: Floats) -> Floats:
    """From L(2), L(3) and so on, where L(k) is the loss of going from k to k - 1 clusters: the gap at each k.

    In data with no structure L follows a power law, so that trend is divided out of L(k) / L(k + 1).
    Chance gaps also shrink as k grows, so the logarithm of what is left is multiplied by the root of k.
    Items that are strung out along a line are the exception: any chance hole among them cuts right through.
    """
    counts = np.arange(2, len(losses) + 2)
    x, y = np.log(counts), np.log(losses)
    first, second = np.triu_indices(len(losses), 1)
    slopes = (y[first] - y[second]) / (x[second] - x[first])
    trend, late = np.median(slopes), slopes[first >= len(losses) // 2]
    gaps: Floats = -np.diff(y) - np.clip(trend, *TREND_LIMITS) * np.diff(x)
    strung_out = len(late) > 0 and min(trend, np.median(late)) >= LINE_TREND
    return gaps if strung_out else np.asarray(gaps * np.sqrt(counts[:-1]))
