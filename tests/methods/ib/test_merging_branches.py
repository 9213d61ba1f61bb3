import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.methods.ib.plain import LARGE, assert_greedy, problems
from wayfold.methods.hierarchy import Hierarchy
from wayfold.methods.ib import agglomerate, branch, candidates


def alive_before(hierarchy, step):
    gone = hierarchy.linkage[: step - 1, :2]
    return np.setdiff1d(np.arange(hierarchy.leaves + step - 1), gone).astype(int).tolist()


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(problems(most=25), st.randoms(use_true_random=False))
def test_a_branch_of_a_branch_is_greedy_wherever_it_is_not_forced(problem, random):
    densities, weights = problem
    parent, forced = agglomerate(densities, weights), set()
    for _ in range(2 if parent.leaves > 1 else 0):
        step = random.randint(1, parent.leaves - 1)
        pair = random.sample(alive_before(parent, step), 2)
        before = parent.linkage.copy()
        child = branch(densities, parent, step, *pair, weights)
        forced = {earlier for earlier in forced if earlier < step} | {step}
        assert np.array_equal(parent.linkage, before)
        assert np.array_equal(child.linkage[: step - 1], before[: step - 1])
        assert child.linkage[step - 1, :2].tolist() == sorted(pair)
        assert_greedy(densities, child.linkage, weights, forced)
        parent = child


def assert_first_candidates_reproduce(densities, weights, stride):
    parent = agglomerate(densities, weights)
    first = candidates(densities, parent, weights, count=1)
    for row in range(0, parent.leaves - 1, stride):
        child = branch(densities, parent, row + 1, first.left[row, 0], first.right[row, 0], weights)
        assert np.array_equal(child.linkage, parent.linkage), row


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(problems(most=20))
def test_forcing_the_first_candidate_reproduces_the_parent(problem):
    assert_first_candidates_reproduce(*problem, stride=1)


@pytest.mark.parametrize("name", LARGE)
def test_forcing_the_first_candidate_reproduces_a_large_parent(name):
    assert_first_candidates_reproduce(*LARGE[name](), stride=130)


@pytest.mark.parametrize(
    ("step", "left", "right", "message"),
    [
        (0, 0, 1, "no step 0"),
        (4, 0, 1, "no step 4"),
        (1, 2, 2, "with itself"),
        (1, 0, 4, "Node 4 does not exist before step 1"),
        (1, -1, 2, "Node -1 does not exist"),
        (3, 2, 4, "Node 2 is gone by step 3: it was merged at step 2"),
    ],
)
def test_a_merge_that_cannot_be_made_is_refused(step, left, right, message):
    with pytest.raises(ValueError, match=message):
        branch(np.eye(4), agglomerate(np.eye(4)), step, left, right)


def test_a_hierarchy_of_other_densities_is_refused():
    with pytest.raises(ValueError, match="4 leaves, but densities has 3 rows"):
        branch(np.eye(3), agglomerate(np.eye(4)), 1, 0, 1)


@pytest.mark.parametrize("merges", [[(0, 1), (1, 3)], [(0, 3), (1, 2)], [(0, 1), (2, 9)], [(0, 1.5), (2, 3)]])
def test_a_broken_history_is_refused(merges):
    with pytest.raises(ValueError, match="not a merge history"):
        branch(np.eye(3), Hierarchy(np.pad(np.array(merges, float), ((0, 0), (0, 2)))), 1, 0, 1)
