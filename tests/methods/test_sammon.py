import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.spatial.distance import cdist, pdist, squareform

from wayfold.methods.sammon.projection import classical, place, project
from wayfold.methods.sammon.tessellation import colours, tessellate


def plain_stress(wanted, points):
    return np.sum((wanted - pdist(points)) ** 2 / wanted) / wanted.sum()


def test_a_triangle_has_no_stress():
    layout = project(np.array([3.0, 4, 5]))
    assert layout.stress == pytest.approx(0, abs=1e-12)
    assert pdist(layout.points) == pytest.approx([3, 4, 5])


def test_four_objects_at_one_distance_make_a_square():
    layout = project(np.ones(6))
    assert layout.stress == pytest.approx(0.028595, abs=1e-6)
    assert np.sort(pdist(layout.points))[:4] == pytest.approx([0.85355] * 4, abs=1e-3)


@settings(max_examples=20)
@given(st.integers(0, 1000), st.sampled_from([3, 9, 120]), st.sampled_from(["euclidean", "sqeuclidean"]))
def test_the_stress_is_the_plain_one_and_no_worse_than_at_the_start(seed, count, metric):
    wanted = 1000 * pdist(np.random.default_rng(seed).normal(0, 1, (count, 5)), metric)
    layout, start = project(wanted), classical(squareform(wanted)).T
    assert layout.stress == pytest.approx(plain_stress(wanted, layout.points), abs=1e-12)
    assert layout.first_stress == pytest.approx(plain_stress(wanted, start), abs=1e-9)
    assert layout.stress <= layout.first_stress * (0.8 if count > 100 else 1)
    assert (layout.points.max(axis=0) >= -layout.points.min(axis=0)).all()


def test_twins_share_a_point_and_infinity_is_twice_the_greatest_distance():
    layout = project(np.array([0, 2, np.inf, 2, np.inf, np.inf]))
    assert pdist(layout.points) == pytest.approx([0, 2, 4, 2, 4, 4], abs=1e-6)
    assert project(np.zeros(0)).points.tolist() == [[0, 0]]
    assert not project(np.zeros(3)).points.any()
    assert pdist(project(np.array([7.0])).points) == pytest.approx([7])


def test_a_placed_object_has_the_least_stress_near_it():
    objects = np.random.default_rng(0).normal(0, 1, (50, 3)) * [3, 2, 0.5]
    layout, rows = project(pdist(objects[:40])), cdist(objects[39:], objects[:40])
    placed = place(rows, layout.points, layout.infinity)
    assert placed[0].tolist() == layout.points[39].tolist()
    for wanted, point in zip(rows[1:], placed[1:], strict=True):
        best = minimize(lambda at, d=wanted: np.sum((d - cdist([at], layout.points)) ** 2 / d), point)
        assert point == pytest.approx(best.x, abs=0.01)


def test_cells_are_clusters_with_the_largest_first_and_near_ones_look_alike():
    rng = np.random.default_rng(0)
    points = np.repeat([[0, 0], [100, 0], [80, 0]], [10, 30, 20], axis=0) + rng.normal(0, 1, (60, 2))
    found = tessellate(points)
    assert found.clusters.tolist() == [2] * 10 + [0] * 30 + [1] * 20
    near, far, _ = pdist(found.colours[:, None] >> [16, 8, 0] & 255)
    assert near < far / 2
    assert not tessellate(points, radius=500).clusters.any()


def test_colours_are_those_of_cielab_and_fit_the_screen():
    assert colours(np.array([[0.0, 0], [0.5, 0]])) == pytest.approx(
        np.array([[158] * 3, [204, 140, 159]]), abs=1
    )
    turn = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    rim = colours(np.column_stack([np.cos(turn), np.sin(turn)]))
    assert 0 <= rim.min() <= rim.max() <= 255
    assert pdist(rim).min() > 5
