import numpy as np
import pytest
from scipy.spatial.distance import pdist

from wayfold.methods.linkage import trees

POINTS = np.random.default_rng(0).normal(size=(60, 2)) + np.repeat([[0, 0], [30, 0], [0, 30]], 20, axis=0)


def test_what_ward_retains_is_the_variance_between_clusters():
    tree = trees.link(pdist(POINTS), "ward")
    labels = tree.labels(5)
    within = sum(np.var(POINTS[labels == k], axis=0).sum() * np.mean(labels == k) for k in range(5))
    assert tree.retained_at(5) == pytest.approx(1 - within / np.var(POINTS, axis=0).sum())


@pytest.mark.parametrize("scale", [1e-9, 1e6])
@pytest.mark.parametrize("method", ["ward", "average", "complete"])
def test_the_default_cut_does_not_depend_on_the_unit(method, scale):
    assert trees.suggestions(trees.link(pdist(POINTS * scale), method), method).default.clusters == 3


def test_infinite_distances_merge_last():
    assert trees.link(np.array([np.inf, 3, np.inf]), "complete").linkage.tolist() == [
        [0, 2, 3, 2],
        [1, 3, 6, 3],
    ]
    assert trees.link(np.full(3, np.inf), "average").losses.tolist() == [1, 1]
