import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import xlogy

from wayfold.errors import WayfoldError
from wayfold.methods import cuts
from wayfold.methods.hierarchy import Hierarchy
from wayfold.methods.ib import agglomerate, strays, summaries, weights
from wayfold.methods.ib.densities import estimate, shares_outside
from wayfold.methods.ib.footprint import EXACT_LIMIT, USUAL_LEAVES, Workload, likely_values
from wayfold.methods.ib.outliers import Fits
from wayfold.methods.ib.parameters import DensityParameters
from wayfold.methods.ib.prototypes import Prototypes, with_outside
from wayfold.tracks import Tracks
from wayfold.tracks.scenes import city_trips, crossroads

PARAMETERS = DensityParameters(bins=16, bandwidth=1)
TRACKS = city_trips(300).tracks
WEIGHTS = np.random.default_rng(0).uniform(0.2, 1.8, len(TRACKS))


@pytest.fixture(scope="module")
def city():
    return estimate(TRACKS, PARAMETERS)


def information(rows, shares):
    """I(X;Y) of weighted rows, in the rows' own unit of weight."""
    rows = np.asarray(rows, np.float64)
    mean = shares @ rows / shares.sum()
    return shares @ xlogy(rows, rows).sum(axis=1) - shares.sum() * xlogy(mean, mean).sum()


@pytest.mark.parametrize("count", [2, 30, 120, 299])
def test_leaves_are_their_members_means_and_no_information_goes_uncounted(city, count):
    parts = summaries.dealt(summaries.outlines(TRACKS, city.grid), 70)
    assert sorted(np.concatenate(parts)) == list(range(300))
    assert max(map(len, parts)) <= 70
    condensed = (
        summaries.condense(city.matrix[rows], WEIGHTS[rows], quota)
        for rows, quota in zip(parts, summaries.quotas(parts, count), strict=True)
    )
    matrix, summary = summaries.joined(parts, condensed, WEIGHTS, count)
    rows = city.matrix.toarray()
    means = [np.average(rows[summary.leaves == i], 0, WEIGHTS[summary.leaves == i]) for i in range(count)]
    assert matrix.toarray() == pytest.approx(np.array(means), abs=1e-7)
    assert list(dict.fromkeys(summary.leaves)) == list(range(count))
    tree = Hierarchy(agglomerate(matrix, np.bincount(summary.leaves, WEIGHTS)).linkage, lost=summary.lost)
    assert tree.information == pytest.approx(information(rows, WEIGHTS) / WEIGHTS.sum(), rel=1e-5)
    assert tree.retained_at(count) * tree.information == pytest.approx(tree.losses.sum())


def test_no_cut_keeps_more_than_the_leaves_do():
    tree = Hierarchy(np.array([[0, 1, 0.1, 2], [2, 3, 0.7, 3]]), lost=0.2)
    assert [cuts.by_retained(tree, share) for share in (0.5, 0.75)] == [2, 3]
    with pytest.raises(WayfoldError, match=r"keep 80\.0% of the information.*more leaves"):
        cuts.by_retained(tree, 0.9)


def test_a_row_is_placed_where_it_loses_least(city):
    rows, clusters = city.matrix.toarray().astype(np.float64), np.arange(300) % 7
    clusters[200:] = -1
    known = Prototypes.of(city.matrix[:200], clusters[:200])
    movable = np.arange(300) % 2 == 0
    nearest, losses = known.place(city.matrix, np.ones(300), clusters, movable)
    for i in range(0, 300, 3):
        others = [rows[(clusters == c) & (np.arange(300) != i)] for c in range(7)]
        plain = [information([rows[i], one.mean(axis=0)], np.array([1.0, len(one)])) for one in others]
        assert nearest[i] == (np.argmin(plain) if movable[i] or i >= 200 else clusters[i])
        assert losses[i] == pytest.approx(plain[nearest[i]], abs=1e-4)


@pytest.mark.parametrize("members", [1, 2, 50])
def test_a_road_beyond_the_grid_is_novel_though_a_cluster_runs_along_the_border(members):
    roads = [[(0, y), (100, y)] for y in (0, 100) for _ in range(members)]
    seen = estimate(Tracks.from_arrays(roads), PARAMETERS)
    known = Prototypes.of(seen.matrix, np.repeat([0, 1], members))
    new = Tracks.from_arrays([[(0, y), (100, y)] for y in (1, 102, 50, 140, 1e6)])
    rows = estimate(new, PARAMETERS, seen.grid).matrix
    rows = with_outside(rows, shares_outside(new, PARAMETERS, seen.grid))
    fit = Fits(*known.place(rows, np.ones(5), np.full(5, -1), np.ones(5, bool)), known.usual)
    assert known.novel(fit).tolist() == [False, False, True, True, True]
    assert fit.nearest[:2].tolist() == [0, 1]


def test_each_object_has_the_same_say():
    objects = ["ferry"] * 900 + [f"ship{i // 2}" for i in range(200)]
    shares = weights.by_object(objects)
    assert shares.mean() == pytest.approx(1)
    assert shares[:900].sum() == pytest.approx(shares[-2:].sum())
    assert np.bincount(weights.spokesmen(objects) >= 900).tolist() == [2, 200]


def test_a_heavy_row_is_no_more_isolated_than_a_light_one():
    rows = estimate(crossroads(240).tracks, PARAMETERS).matrix
    rows = csr_array(rows[np.append(np.zeros(2400, int), np.arange(240))])
    shares = weights.by_object(["ferry"] * 2400 + list(map(str, range(240))))
    assert strays.isolation(agglomerate(rows, shares), shares).max() < strays.LEAST_ISOLATION


def test_only_what_is_too_large_is_summarised(monkeypatch):
    monkeypatch.setenv("WAYFOLD_MEMORY_GB", "16")
    exact, larger = (Workload(count, 30 * count, 500, 4096) for count in (EXACT_LIMIT, EXACT_LIMIT + 1))
    assert (exact.leaves(None), larger.leaves(None)) == (None, USUAL_LEAVES)
    assert (exact.leaves(50), larger.leaves(10**6)) == (50, None)
    monkeypatch.setenv("WAYFOLD_MEMORY_GB", "0.7")
    assert exact.gigabytes(exact.leaves(None)) <= 0.7 < exact.gigabytes(USUAL_LEAVES)
    monkeypatch.setenv("WAYFOLD_MEMORY_GB", "0.1")
    with pytest.raises(WayfoldError, match=r"GB of memory, and the worker may use 0\.1\. Choose fewer bins"):
        exact.leaves(None)


@pytest.mark.parametrize("attribute", ["route", "location", "angle", "speed", "route+speed"])
@pytest.mark.parametrize(("bins", "bandwidth"), [(32, 1), (32, 4), (96, 1)])
def test_the_guess_at_the_values_is_within_a_factor_of_three(attribute, bins, bandwidth):
    parameters = DensityParameters(attribute=attribute, bins=bins, bandwidth=bandwidth)
    some = TRACKS.between(0, 40)
    assert 1 / 3 < likely_values(some, parameters) / (estimate(some, parameters).matrix.nnz / 40) < 3
