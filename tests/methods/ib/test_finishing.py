from functools import cache

import numpy as np
import pytest
from scipy.cluster.hierarchy import is_valid_linkage

from benchmarks.scenes import Recipe, curves, lanes, streets, wanderers, with_strays
from wayfold.methods.ib import agglomerate, branch, finishing, strays
from wayfold.methods.ib.bandwidth import settled
from wayfold.methods.ib.densities import estimate
from wayfold.methods.ib.finishing import finish
from wayfold.methods.ib.grid import Grid
from wayfold.methods.ib.parameters import IBParameters
from wayfold.methods.scores import against_labels
from wayfold.tracks import Tracks
from wayfold.tracks.scenes import crossroads


def tree_of(tracks, **values):
    parameters = settled(tracks, IBParameters(**values))
    matrix = estimate(tracks, parameters).matrix
    return matrix, agglomerate(matrix), parameters


@cache
def among_strays():
    return tree_of(with_strays(crossroads().tracks, 0.05))[:2]


def accuracy(clusters, labels):
    return against_labels(clusters, labels)["accuracy"]


@pytest.mark.parametrize(
    "recipe",
    [
        Recipe(curves, 3, 300, 15, skew=5),
        Recipe(lanes, 10, 400, 8),
        Recipe(streets, 40, 600, 8, skew=2),
        Recipe(streets, 8, 200, 12, noise=4, stops=True),
    ],
    ids=str,
)
def test_the_defaults_find_the_routes_and_set_nothing_aside(recipe):
    tracks, labels = recipe.make(7)
    outcome = finish(*tree_of(tracks))
    assert outcome.count == pytest.approx(recipe.routes, rel=0.03)
    assert outcome.suggestions.stands_out
    assert accuracy(outcome.clusters, labels) > 0.97
    assert np.all(np.diff(np.bincount(outcome.clusters)) <= 0)
    assert np.mean(outcome.tree_clusters == outcome.clusters) > 0.95


def test_wide_routes_get_a_wider_kernel_than_close_lanes_on_any_threads():
    wide, close = Recipe(curves, 6, 150, 40).make()[0], Recipe(lanes, 20, 600, 5).make()[0]
    assert settled(wide, IBParameters()).bandwidth > settled(close, IBParameters()).bandwidth
    assert len({settled(wide, IBParameters(), threads=threads) for threads in (1, 3)}) == 1
    assert settled(wide, IBParameters(bandwidth=0.3)).bandwidth == 0.3
    with pytest.raises(ValueError, match="bandwidth is not set"):
        estimate(wide, IBParameters())


@pytest.mark.parametrize("attribute", ["route+speed", "location+speed", "angle+speed"])
def test_a_product_tells_apart_both_way_and_speed(attribute):
    rng, labels = np.random.default_rng(0), np.arange(80) % 4
    along = np.linspace(0, 100, 15)[:, None]
    paths = [
        along * [1, label // 2, (1 + label % 2) * rng.normal(1, 0.02)]
        + rng.normal(0, 0.1, (15, 3)) * [1, 1, 0]
        for label in labels
    ]
    outcome = finish(*tree_of(Tracks.from_arrays(paths), attribute=attribute))
    assert accuracy(outcome.clusters, labels) == 1


@pytest.mark.parametrize("clusters", [None, 12])
def test_strays_take_no_place_and_score_highest(clusters):
    outcome = finish(*among_strays(), IBParameters(clusters=clusters))
    assert len(set(outcome.tree_clusters)) == outcome.clusters.max() + 1 == 12
    assert accuracy(outcome.clusters[:600], crossroads().labels) == 1
    assert outcome.clusters[:600].min() == 0 and np.mean(outcome.clusters[600:] == -1) > 0.8
    assert outcome.outlier_scores[600:].min() > outcome.outlier_scores[:600].max()


def test_the_history_without_strays_is_a_history():
    matrix, hierarchy = among_strays()
    rest = strays.without(matrix, hierarchy, np.arange(630) >= 600)
    assert is_valid_linkage(rest.linkage) and rest.linkage[-1, 3] == 600
    assert rest.losses[-11:] == pytest.approx(agglomerate(matrix[:600]).losses[-11:], rel=1e-4)


def test_far_strays_do_not_bend_the_grid_but_a_remote_route_does():
    tracks = crossroads(200).tracks
    paths = np.split(np.column_stack([tracks.x, tracks.y]), tracks.offsets[1:-1])
    far = wanderers(10, np.full(2, -5000), np.full(2, 5000))
    assert np.ptp(Grid.fit(Tracks.from_arrays(paths + far), IBParameters()).x) < 210
    assert np.ptp(Grid.fit(Tracks.from_arrays(paths + [paths[0] + 900] * 4), IBParameters()).x) > 800


def test_without_refinement_the_clusters_are_the_cut():
    matrix, hierarchy = among_strays()
    outcome = finish(matrix, hierarchy, IBParameters(clusters=9, refine=False))
    assert outcome.clusters.tolist() == outcome.tree_clusters.tolist() == hierarchy.labels(9).tolist()


@pytest.mark.parametrize("alive", [630, 100, 20, 13])
def test_a_forced_merge_is_never_undone(alive):
    matrix, hierarchy = among_strays()
    nodes, step, labels = hierarchy.nodes_at(alive), 631 - alive, crossroads().labels
    pair = nodes[0], nodes[:600][(labels != labels[0]) & (nodes[:600] != nodes[0])][0]
    forced = branch(matrix, hierarchy, step, *pair)
    clusters = finish(matrix, forced, IBParameters(clusters=12), forced_steps=[step]).clusters
    assert len(set(clusters[np.isin(nodes, pair)]) | {-1}) == 2
    assert clusters[np.isin(nodes, pair)].min() >= 0 and clusters.max() == 11


@pytest.mark.parametrize("clusters", [1, 400, 625, 630])
def test_any_count_is_met(clusters):
    outcome = finish(*among_strays(), IBParameters(clusters=clusters))
    assert len(set(outcome.tree_clusters)) == outcome.clusters.max() + 1 == clusters
    assert np.isfinite(outcome.outlier_scores).all()


def test_a_cut_too_fine_for_memory_is_left_as_it_is(monkeypatch):
    monkeypatch.setattr(finishing, "MOST_POOLED_BINS", 10_000)
    outcome = finish(*among_strays(), IBParameters(clusters=12))
    assert outcome.clusters.tolist() == outcome.tree_clusters.tolist()
    assert np.isnan(outcome.outlier_scores).all()


@pytest.mark.parametrize("path", [[(0, 0), (3, 4)], [(1, 1)]])
@pytest.mark.parametrize("count", [1, 2, 30])
def test_one_trajectory_or_copies_of_it_are_one_cluster(path, count):
    outcome = finish(*tree_of(Tracks.from_arrays([path] * count)))
    assert outcome.clusters.tolist() == [0] * count
    assert outcome.outlier_scores.max() <= 1


def test_no_cut_stands_out_in_random_walks():
    outcome = finish(*tree_of(Tracks.from_arrays(wanderers(400, np.zeros(2), np.ones(2)))))
    assert not outcome.suggestions.stands_out
    assert 5 <= outcome.count <= 40


def corridor(offsets, backwards):
    along = np.linspace(0, 10_000, 21)
    paths = [
        np.column_stack([along[:: -1 if back else 1], np.full(21, y)])
        for y, back in zip(offsets, backwards, strict=True)
    ]
    tracks = Tracks.from_arrays(paths)
    parameters = settled(tracks, IBParameters())
    matrix = estimate(tracks, parameters).matrix
    return finish(matrix, agglomerate(matrix), parameters)


@pytest.mark.parametrize("seed", range(3))
def test_a_long_thin_corridor_is_parted_by_direction_and_by_real_lanes_only(seed):
    rng, back = np.random.default_rng(seed), np.arange(300) % 2
    spread, lanes = rng.normal(0, 50, 300), np.arange(300) % 4
    assert not corridor(spread, 0 * back).suggestions.stands_out
    assert corridor(spread, back).clusters.tolist() == back.tolist()
    assert corridor(3.5 * lanes + rng.normal(0, 0.3, 300), lanes > 1).clusters.tolist() == lanes.tolist()
