import numpy as np
from hypothesis import given, settings

from tests.methods.ib.plain import assert_greedy, bumps, problems
from wayfold.methods.ib import agglomerate


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(problems())
def test_every_merge_loses_the_least(problem):
    densities, weights = problem
    assert_greedy(densities, agglomerate(densities, weights).linkage, weights)


def test_merges_stay_exact_in_a_deep_tree():
    densities = bumps(600, 100, seed=1)
    assert_greedy(densities, agglomerate(densities).linkage)
