import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist

from wayfold.methods.linkage import chain, trees
from wayfold.progress import silent

POINTS = np.random.default_rng(0).normal(size=(60, 2)) + np.repeat([[0, 0], [30, 0], [0, 30]], 20, axis=0)


@given(st.integers(0, 2**32), st.integers(2, 70), st.sampled_from(chain.METHODS), st.sampled_from([0, 1, 9]))
def test_the_merges_are_scipys_ties_included(seed, count, method, digits):
    distances = pdist(np.random.default_rng(seed).normal(size=(count, 2)).round(digits))
    np.testing.assert_allclose(
        chain.merged(distances.copy(), method, silent), linkage(distances, method), 1e-12
    )


def test_merging_reports_progress_and_resumes_its_chain(monkeypatch):
    monkeypatch.setattr(chain, "READS_PER_CALL", 1)
    shares = []
    merges = chain.merged(pdist(POINTS), "ward", lambda _, share: shares.append(share))
    np.testing.assert_allclose(merges, linkage(POINTS, "ward"))
    assert len(shares) == 59
    assert shares == sorted(shares)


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
