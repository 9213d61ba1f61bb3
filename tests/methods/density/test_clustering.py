import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from benchmarks.scenes import Recipe, curves, streets, with_strays
from wayfold.errors import WayfoldError
from wayfold.methods.density import defaults
from wayfold.methods.density.clustering import optics
from wayfold.methods.distances import crosswise
from wayfold.tracks.scenes import crossroads

LINE = np.array([(0.0, 0), (100, 0)])


@pytest.mark.parametrize(
    "recipe", [Recipe(curves, 4, 300, 12, skew=4), Recipe(streets, 25, 1500, 10, skew=3)], ids=str
)
def test_defaults_find_the_routes_and_leave_strays_as_noise(recipe):
    tracks, routes = recipe.make(seed=7)
    labels = optics(with_strays(tracks, 0.2)).labels
    assert adjusted_rand_score(routes, labels[: len(routes)]) > 0.95
    assert np.mean(labels[len(routes) :] < 0) > 0.9


def test_a_lone_route_is_not_broken_up():
    labels = optics(Recipe(curves, 1, 200, 20).make(seed=7)[0]).labels
    assert np.mean(labels == 0) > 0.8


def test_prototypes_are_the_greedy_cover_of_each_cluster():
    tracks = crossroads(240).tracks
    found = optics(tracks, cut=2.2)
    matrix, labels = crosswise(tracks, tracks, "checkpoints"), found.labels
    is_core = found.ordering.plot.core <= 2.2
    covers = (matrix <= np.where(is_core, 1.1, 2.2)) & (labels == labels[:, None]) & is_core[:, None]
    chosen = []
    while covers.any():
        chosen.append(covers.sum(axis=1).argmax())
        covers[:, covers[chosen[-1]].copy()] = False
    assert found.prototypes.tolist() == sorted(chosen)
    assert len(chosen) > labels.max() + 1 and (labels < 0).any()

    to_prototypes = matrix[:, found.prototypes]
    given = np.where(
        to_prototypes.min(axis=1) <= 2.2, labels[found.prototypes][to_prototypes.argmin(axis=1)], -1
    )
    assert found.reproduced == np.mean(given == labels)


def test_later_rounds_find_rare_routes_and_make_no_clusters_of_fringes():
    tracks, routes = Recipe(curves, 12, 6000, 10, skew=60).make(seed=3)
    found = optics(tracks, sample=300)
    assert found.ordering.plot.labels(found.parameters.cut).max() + 1 < 12 == found.labels.max() + 1
    assert found.rounds.max() > 1
    assert adjusted_rand_score(routes, found.labels) > 0.99
    assert np.array_equal(optics(tracks, sample=300, threads=1).labels, found.labels)


@pytest.mark.parametrize(
    ("paths", "labels"),
    [
        ([LINE], [-1]),
        ([LINE, LINE], [-1, -1]),
        ([LINE] * 5, [0] * 5),
        ([LINE[:1]] * 5, [0] * 5),
        ([LINE] * 3 + [LINE + 500] * 4, [1] * 3 + [0] * 4),
    ],
)
@pytest.mark.parametrize("distance", ["checkpoints", "route", "lcss"])
def test_few_trajectories_and_exact_copies(paths, labels, distance):
    assert optics(paths, distance).labels.tolist() == labels


def test_infinite_distances_are_never_neighbours():
    days = [np.column_stack([LINE, [day, day + 1]]) for day in (0, 0, 0, 5, 5, 5, 9)]
    assert optics(days, "coincidence").labels.tolist() == [0, 0, 0, 1, 1, 1, -1]


def test_the_neighbours_are_kept_within_memory(monkeypatch):
    monkeypatch.setattr(defaults, "USUAL_PAIRS", 5000)
    monkeypatch.setattr(defaults, "MOST_PAIRS", 20_000)
    tracks = crossroads(600).tracks
    eps = optics(tracks).parameters.eps
    assert 4000 < (np.sum(crosswise(tracks, tracks, "checkpoints") <= eps) - 600) / 2 <= 5000
    found = optics(tracks, eps=1000)
    assert len(found.ordering.rows) == found.parameters.sample == 100
    with pytest.raises(WayfoldError, match="Lower eps"):
        optics(tracks, eps=1000, sample=600)
