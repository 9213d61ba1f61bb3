from math import inf

import numpy as np
import pytest
from scipy.spatial.distance import squareform
from sklearn.cluster import DBSCAN, compute_optics_graph
from sklearn.metrics import adjusted_rand_score

from tests.methods.distances.plain import wanderers
from wayfold.methods.density.clustering import optics
from wayfold.methods.distances import pairwise


def test_the_worked_example():
    found = optics([[(x, 0)] for x in (0, 1, 2, 10, 11, 12, 30)], "start", min_pts=3, eps=10, cut=2)
    plot = found.ordering.plot
    assert plot.order.tolist() == list(range(7))
    assert plot.core.tolist() == [2, 1, 2, 2, 1, 2, inf]
    assert plot.reach.tolist() == [inf, 2, 1, 8, 2, 1, inf]
    assert found.labels.tolist() == [0, 0, 0, 1, 1, 1, -1]


@pytest.mark.filterwarnings("ignore:All reachability values are inf")
@pytest.mark.parametrize("distance", ["checkpoints", "route", "dtw", "frechet", "sspd", "edr"])
@pytest.mark.parametrize(("min_pts", "share"), [(2, 0.02), (4, 0.05), (9, 0.2)])
def test_the_plot_and_its_cuts_agree_with_scikit_learn(distance, min_pts, share):
    paths = wanderers(min_pts, 80, 12)
    paths += paths[:5] * 2
    matrix = np.minimum(squareform(pairwise(paths, distance)), 1e9)
    eps = np.quantile(matrix[matrix > 0], share, method="lower")
    plot = optics(paths, distance, min_pts=min_pts, eps=eps).ordering.plot
    order, core, reach, _ = compute_optics_graph(
        matrix, min_samples=min_pts, max_eps=eps, metric="precomputed", p=2, metric_params=None,
        algorithm="brute", leaf_size=30, n_jobs=1,
    )  # fmt: skip
    assert plot.order.tolist() == order.tolist()
    assert (plot.core, plot.reach) == (pytest.approx(core), pytest.approx(reach))

    for cut in (1e-9, eps / 2, 0.8 * eps, eps):
        labels, peer = plot.labels(cut), DBSCAN(cut, min_samples=min_pts, metric="precomputed").fit(matrix)
        cores = peer.core_sample_indices_
        assert adjusted_rand_score(labels[cores], peer.labels_[cores]) == 1
        assert np.array_equal(labels < 0, peer.labels_ < 0)
        assert np.all(np.diff(np.bincount(labels[labels >= 0])) <= 0)
        for border in np.setdiff1d(np.flatnonzero(labels >= 0), cores):
            assert labels[border] == labels[cores[matrix[border, cores].argmin()]]
