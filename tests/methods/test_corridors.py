import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from wayfold.methods import corridors
from wayfold.tracks import Tracks


@given(st.integers(0, 10**6))
def test_nearest_points_are_as_near_as_shapely_finds(seed):
    rng = np.random.default_rng(seed)
    points, paths = rng.normal(size=(5, 3)) * [1, 1, 0], rng.normal(size=(3, 6, 3)) * [1, 1, 0]
    feet, _ = corridors.nearest_points(points, paths)
    expected = shapely.distance(shapely.linestrings(paths)[:, None], shapely.points(points))
    assert np.linalg.norm(feet - points, axis=2) == pytest.approx(expected)


def test_a_centre_line_keeps_to_a_corner_that_members_reach_at_different_times():
    rng = np.random.default_rng(0)
    members = [
        np.array([[-rng.uniform(30, 100), 0], [0, 0], [0, rng.uniform(30, 100)]]) + rng.uniform(-1, 1)
        for _ in range(30)
    ]
    found = corridors.trace(Tracks.from_arrays(members), np.zeros(30, int))
    assert np.minimum(np.abs(found.lines.x), np.abs(found.lines.y)).max() < 1
    assert 1.5 < found.widths[0] < 2.5


def test_a_centre_line_crosses_the_antimeridian():
    members = [[[179, lat], [180, lat], [-179, lat]] for lat in (9.99, 10, 10.01)]
    found = corridors.trace(Tracks.from_arrays(members, geographic=True), np.zeros(3, int))
    assert np.abs(found.lines.x).min() == pytest.approx(179, abs=0.01)
    assert found.lines.y == pytest.approx(10, abs=0.002)
    assert found.widths[0] == pytest.approx(2212, rel=0.02)


def test_objects_that_never_move_have_a_place_and_no_twin():
    found = corridors.trace(Tracks.from_arrays([[[1, 2]], [[1, 2]], [[5, 5]]]), np.array([0, 0, 2]))
    assert (found.numbers.tolist(), found.twins.tolist(), found.widths.tolist()) == ([0, 2], [-1, -1], [0, 0])
    assert set(found.lines.x) == {1, 5}


def test_witnesses_come_from_every_cluster_and_never_from_the_noise():
    clusters = np.repeat([-1, 0, 1], [50, 500, 2])
    assert np.bincount(clusters[corridors.witnesses(clusters, 20, 0)] + 1).tolist() == [0, 10, 2]
