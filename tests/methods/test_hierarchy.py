import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import cut_tree, linkage
from sklearn.metrics import adjusted_rand_score

from wayfold.methods import cuts
from wayfold.methods.hierarchy import Hierarchy

TREE = Hierarchy(np.array([[2, 3, 1, 2], [1, 4, 3, 3], [0, 5, 6, 4]], float))


@given(st.integers(2, 30), st.integers(0, 99), st.data())
def test_cuts_equal_those_of_scipy(count, seed, data):
    merges = linkage(np.random.default_rng(seed).random((count, 2)), "ward")
    clusters = data.draw(st.integers(1, count))
    labels = Hierarchy(merges).labels(clusters)
    assert adjusted_rand_score(labels, cut_tree(merges, clusters).ravel()) == 1
    assert np.all(np.diff(np.bincount(labels)) <= 0)


def test_retained_falls_to_nothing():
    assert TREE.retained.tolist() == [0.9, 0.6, 0]
    assert [TREE.retained_at(count) for count in (4, 2, 1)] == [1, 0.6, 0]


@pytest.mark.parametrize(("share", "clusters"), [(1, 4), (0.9, 3), (0.89, 3), (0.6, 2), (0.01, 2)])
def test_retain_gives_the_fewest_clusters_that_keep_enough(share, clusters):
    assert cuts.by_retained(TREE, share) == clusters


def test_a_leaf_knows_its_steps():
    assert [TREE.steps_of(leaf) for leaf in range(4)] == [[3], [2, 3], [1, 2, 3], [1, 2, 3]]


def test_one_leaf_is_one_cluster():
    alone = Hierarchy(np.empty((0, 4)))
    assert (alone.labels(1).tolist(), alone.retained_at(1), alone.steps_of(0)) == ([0], 1, [])
