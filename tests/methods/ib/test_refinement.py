import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import entr

from wayfold.methods.ib import refinement
from wayfold.methods.ib.outliers import fits, outlier_scores
from wayfold.methods.ib.refinement import refine


def case(seed, count=60, clusters=5):
    rng = np.random.default_rng(seed)
    rows = rng.dirichlet(np.full(37, 0.3), count)
    rows[rows < 0.01] = 0
    rows = (rows / rows.sum(axis=1, keepdims=True)).astype(np.float32)
    return (
        rows.astype(np.float64),
        csr_array(rows),
        rng.permutation(count) % clusters,
        rng.uniform(0.2, 3, count),
    )


def plain_loss(rows, weights, first, second):
    def cost(members):
        return entr(weights[members] @ rows[members]).sum() - entr(weights[members].sum())

    return cost(first | second) - cost(first) - cost(second)


def plain_sweep(rows, weights, clusters, units):
    clusters = clusters.copy()
    for unit in units:
        if ((clusters == clusters[unit][0]) & ~unit).any():
            others = [(clusters == cluster) & ~unit for cluster in range(clusters.max() + 1)]
            clusters[unit] = np.argmin([plain_loss(rows, weights, unit, other) for other in others])
    return clusters


@pytest.mark.parametrize(("seed", "count"), [(0, 2), (1, 5), (2, 20)])
def test_a_sweep_equals_a_plain_version(seed, count, monkeypatch):
    monkeypatch.setattr(refinement, "MOST_ROUNDS", 1)
    monkeypatch.setattr(refinement, "DOUBTFUL_SWEEPS", 0)
    rows, matrix, clusters, weights = case(seed, clusters=count)
    units = np.eye(len(rows), dtype=bool)[np.argsort(clusters, kind="stable")]
    assert (
        refine(matrix, clusters, weights=weights).tolist()
        == plain_sweep(rows, weights, clusters, units).tolist()
    )


@pytest.mark.parametrize("seed", range(3))
def test_it_ends_where_no_row_or_group_gains_by_moving(seed):
    rows, matrix, clusters, weights = case(seed)
    groups = np.where((np.arange(60) < 20) & (clusters < 3), clusters, -1)
    refined = refine(matrix, clusters, weights=weights, groups=groups)
    units = [*np.eye(60, dtype=bool)[groups < 0], *(groups == group for group in set(groups) - {-1})]
    assert all(len(set(refined[unit])) == 1 for unit in units)
    assert plain_sweep(rows, weights, refined, units).tolist() == refined.tolist() != clusters.tolist()


def test_fixed_rows_and_noise_stay_put():
    _, matrix, clusters, _ = case(0)
    clusters[:5] = -1
    assert refine(matrix, clusters, fixed=np.arange(60) % 30 > 4)[:30].tolist() == clusters[:30].tolist()
    assert refine(matrix, clusters, fixed=np.ones(60, bool)).tolist() == clusters.tolist()


def test_no_cluster_is_emptied():
    _, matrix, clusters, _ = case(0, clusters=40)
    assert set(refine(matrix, clusters)) == set(range(40))


def test_progress_rises_and_can_stop_the_work():
    _, matrix, clusters, _ = case(0)
    shares = []
    refine(matrix, clusters, progress=shares.append)
    assert shares == sorted(shares) and 0 < shares[0] <= shares[-1] <= 1
    with pytest.raises(ZeroDivisionError):
        refine(matrix, clusters, progress=lambda share: 1 / 0)


def test_bad_input_is_refused():
    _, matrix, clusters, _ = case(0)
    with pytest.raises(ValueError, match="each of the 60 rows"):
        refine(matrix, clusters[1:])
    with pytest.raises(ValueError, match="share a group"):
        refine(matrix, clusters, groups=np.zeros(60, int))
    with pytest.raises(ValueError, match="positive"):
        refine(matrix, clusters, weights=np.zeros(60))


def test_the_losses_behind_outlier_scores_equal_a_plain_version():
    rows, matrix, clusters, _ = case(3)
    clusters[:2] = -1, 5
    found = fits(matrix, clusters)
    for row, unit in enumerate(np.eye(60, dtype=bool)):
        losses = [
            plain_loss(rows, np.ones(60), unit, (clusters == c) & ~unit) for c in range(5 if row else 6)
        ]
        assert found.nearest[row] == (np.argmin(losses) if row < 2 else clusters[row])
        assert found.losses[row] == pytest.approx(losses[found.nearest[row]])
    assert np.median(outlier_scores(matrix, clusters)) == pytest.approx(1, abs=0.1)
