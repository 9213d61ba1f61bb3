import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.methods.ib.plain import LARGE, TOLERANCE, bumps, problems, replay
from wayfold.methods.hierarchy import Hierarchy
from wayfold.methods.ib import agglomerate, candidates
from wayfold.methods.ib.shortlists import agglomerate_with_candidates


def assert_least_pairs(densities, hierarchy, weights, found, count):
    assert found.loss.shape == (hierarchy.leaves - found.first_step, count)
    for row, losses in enumerate(replay(densities, hierarchy.linkage, weights), 1 - found.first_step):
        if row < 0:
            continue
        live = losses[losses < np.inf]
        size = min(count, len(live))
        expected = np.sort(np.partition(live, size - 1)[:size])
        left, right, loss = found.left[row], found.right[row], found.loss[row]
        assert np.abs(loss[:size] - expected).max() <= TOLERANCE, row
        assert np.abs(loss[:size] - losses[left[:size], right[:size]]).max() <= TOLERANCE, row
        assert len(set(zip(left[:size], right[:size], strict=True))) == size, row
        assert (np.diff(loss[:size]) >= 0).all()
        assert (left[size:] == -1).all() and (right[size:] == -1).all() and np.isnan(loss[size:]).all()


def random_history(n, seed):
    random, live, linkage = np.random.default_rng(seed), list(range(n)), np.zeros((n - 1, 4))
    for row in range(n - 1):
        linkage[row, :2] = sorted(live.pop(random.integers(len(live))) for _ in range(2))
        live.append(n + row)
    return Hierarchy(linkage)


def assert_greedy_candidates(densities, weights, count):
    hierarchy = agglomerate(densities, weights)
    found = candidates(densities, hierarchy, weights, count=count)
    assert_least_pairs(densities, hierarchy, weights, found, count)
    first = np.column_stack([found.left[:, 0], found.right[:, 0], found.loss[:, 0]])
    assert np.array_equal(first, hierarchy.linkage[:, :3])
    if count == 20:
        at_once, listed = agglomerate_with_candidates(densities, weights)
        assert np.array_equal(at_once.linkage, hierarchy.linkage)
        np.testing.assert_equal(vars(listed), vars(found))


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(problems(), st.sampled_from([20, 20, 1, 3]))
def test_candidates_are_the_least_pairs_and_start_with_the_merge(problem, count):
    assert_greedy_candidates(*problem, count)


@pytest.mark.parametrize("name", LARGE)
def test_candidates_of_large_inputs_are_the_least_pairs(name):
    assert_greedy_candidates(*LARGE[name](), 20)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(problems(), st.integers(0, 1000), st.sampled_from([20, 2]))
def test_candidates_follow_any_history_from_any_step(problem, seed, count):
    densities, weights = problem
    hierarchy = random_history(densities.shape[0], seed)
    found = candidates(densities, hierarchy, weights, count=count, first_step=1 + seed % hierarchy.leaves)
    assert_least_pairs(densities, hierarchy, weights, found, count)


def test_candidates_follow_a_large_history_of_forced_merges():
    densities, hierarchy = bumps(400, 40, seed=4), random_history(400, seed=4)
    assert_least_pairs(densities, hierarchy, None, candidates(densities, hierarchy), 20)


@pytest.mark.parametrize("name", LARGE)
def test_candidates_depend_on_neither_the_threads_nor_the_first_step(name):
    densities, weights = LARGE[name]()
    hierarchy = agglomerate(densities, weights)
    whole = candidates(densities, hierarchy, weights, threads=1)
    tail = candidates(densities, hierarchy, weights, threads=3, first_step=51)
    assert whole.left.dtype == whole.right.dtype == np.int32
    for column in ("left", "right", "loss"):
        assert np.array_equal(getattr(whole, column)[50:], getattr(tail, column), equal_nan=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"count": 0}, "at least 1"), ({"first_step": 0}, "no step 0"), ({"first_step": 5}, "no step 5")],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        candidates(np.eye(4), agglomerate(np.eye(4)), **options)
