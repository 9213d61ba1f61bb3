from typing import get_args

import numpy as np
import pytest

from tests.methods.distances import plain
from wayfold.methods.distances import crosswise
from wayfold.methods.distances.neighbours import neighbour_graph, within
from wayfold.methods.distances.parameters import Distance, DistanceParameters
from wayfold.methods.distances.paths import prepared, resolved
from wayfold.tracks import Tracks

PLACES = [(1, (5e6, 0), False), (0.01, (180, 60), True), (0.4, (0, 88), True), (12, (0, 0), True)]


def scene(name, seed, step, origin, geographic):
    """Some walks have near copies, as routes do. Gives the paths and all their distances."""
    walks = plain.wanderers(seed, 40, 24 if seed < len(PLACES) else 90, step, origin, geographic)
    rng = np.random.default_rng(seed)
    walks += [walk[rng.integers(min(len(walk), 3)) :] + np.array([step / 9, 0, 0.1]) for walk in walks[:20]]
    tracks = Tracks.from_arrays(walks, geographic)
    parameters = resolved(DistanceParameters(distance=name), tracks)
    return prepared(tracks, parameters), crosswise(tracks, tracks, parameters)


def as_matrix(graph, columns):
    matrix = np.full((len(graph), columns), np.inf)
    matrix[np.repeat(np.arange(len(graph)), np.diff(graph.starts)), graph.columns] = graph.distances
    assert np.isfinite(matrix).sum() == len(graph.columns)
    return matrix


@pytest.mark.parametrize("name", get_args(Distance))
def test_pruning_never_loses_a_neighbour(name):
    """The limits are distances that occur, so there is always a neighbour exactly on the limit."""
    for seed, place in enumerate(PLACES * 2):
        paths, matrix = scene(name, seed, *place)
        limits = np.sort(matrix)[np.arange(len(matrix)), np.arange(len(matrix)) // 2]
        expected = np.where(matrix <= limits[:, None], matrix, np.inf)
        assert np.array_equal(as_matrix(within(paths, paths, limits, threads=1), len(paths)), expected)

        np.fill_diagonal(matrix, np.inf)
        for limit in [*np.quantile(matrix[matrix < np.inf], [0, 0.02, 0.3], method="lower"), np.inf]:
            found = as_matrix(neighbour_graph(paths, limit), len(paths))
            assert np.array_equal(found, np.where(matrix <= limit, matrix, np.inf))


def test_the_nearest_come_first_and_ties_go_to_the_lowest_index():
    paths, matrix = scene("edr", 0, *PLACES[0])
    columns, distances = within(paths, paths, 0.7).nearest(5)
    matrix[matrix > 0.7] = np.inf
    assert np.array_equal(distances, np.sort(matrix)[:, :5])
    assert np.array_equal(columns, np.where(distances < np.inf, np.argsort(matrix, kind="stable")[:, :5], -1))
