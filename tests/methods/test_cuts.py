import numpy as np
import pytest

from wayfold.methods import cuts
from wayfold.methods.hierarchy import Hierarchy
from wayfold.methods.parameters import CutParameters


def history(losses):
    """A chain whose losses, from the last merge back to the first, are given."""
    n = len(losses) + 1
    left, right = np.append(0, np.arange(2, n)), np.append(1, np.arange(n, 2 * n - 2))
    return Hierarchy(np.column_stack([left[: n - 1], right[: n - 1], losses[::-1], np.arange(2, n + 1)]))


def power_law(gaps=(), leaves=1000):
    counts = np.arange(2, leaves + 1)
    losses = counts**-1.5
    for count, ratio in gaps:
        losses[counts > count] /= ratio
    return losses


@pytest.mark.parametrize("count", [2, 7, 40, 150])
def test_the_default_cut_is_at_a_gap(count):
    found = cuts.suggestions(history(power_law([(count, 5)])))
    assert found.default.clusters == count
    assert found.stands_out


def test_nested_gaps_are_suggested_from_coarse_to_fine():
    found = cuts.suggestions(history(power_law([(4, 6), (30, 4)])))
    assert [cut.clusters for cut in found.cuts if cut.stands_out] == [4, 30]
    assert found.default.clusters == 30
    assert len(found.cuts) <= cuts.MOST_SUGGESTIONS


def test_without_a_gap_every_cluster_adds_a_hundredth():
    losses = power_law()
    found = cuts.suggestions(history(losses))
    assert not found.stands_out
    assert found.default in found.cuts
    assert losses[found.default.clusters - 2] >= losses.sum() / 100 > losses[found.default.clusters - 1]


def test_a_costly_forced_merge_is_not_a_gap():
    losses = power_law([(6, 5)])
    losses[100] *= 100
    assert cuts.by_gap(history(losses)) == 6


@pytest.mark.parametrize(
    ("losses", "count"),
    [([], 1), ([0], 1), ([0] * 50, 1), ([0.5], 2), ([0.5, 0, 0], 2), ([0.5, 0.4] + [0] * 50, 3)],
)
def test_few_or_identical_trajectories(losses, count):
    assert cuts.by_gap(history(np.array(losses, float))) == count


def test_a_count_or_a_share_overrides_the_gap():
    hierarchy = history(np.array([0.5, 0.3, 0.15, 0.05]))
    assert cuts.choose(hierarchy, CutParameters(clusters=4)) == 4
    assert cuts.choose(hierarchy, CutParameters(retain=0.75)) == 3


@pytest.mark.parametrize("place", [180, 198])
def test_a_cheap_merge_after_a_forced_one_is_no_gap(place):
    losses = power_law([(7, 3)])
    losses[place] /= 2
    assert cuts.suggestions(history(losses), forced=True).default.clusters == 7
