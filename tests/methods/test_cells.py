import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from wayfold.methods import cells
from wayfold.tracks.measure import earth_centred


def plain_gather(points, radius):
    groups = []
    for point in points:
        gaps = [np.linalg.norm(point - np.mean(group, axis=0)) for group in groups]
        if gaps and min(gaps) <= radius:
            groups[np.argmin(gaps)].append(point)
        else:
            groups.append([point])
    found = cdist(points, [np.mean(group, axis=0) for group in groups]).argmin(axis=1)
    return [points[found == group].mean(axis=0) for group in np.unique(found)]


@settings(max_examples=25)
@given(st.integers(0, 1000), st.integers(1, 90), st.sampled_from([0.1, 0.5, 1.5]), st.sampled_from([0, 1]))
def test_groups_equal_those_of_the_plain_version(seed, count, radius, depth):
    points = np.random.default_rng(seed).normal(0, 1, (count, 3)) * [1, 1, depth]
    np.testing.assert_allclose(cells.gather(points.T, radius).T, plain_gather(points, radius), atol=1e-12)


@given(st.integers(0, 1000), st.integers(1, 150))
def test_the_nearest_centre_is_found_and_the_lowest_wins_a_tie(seed, count):
    rng = np.random.default_rng(seed)
    centres = np.unique(rng.integers(-9, 9, (count, 3)) * [1.0, 1, 0], axis=0)
    centres, path = rng.permutation(centres), np.cumsum(rng.integers(-2, 3, (200, 3)) * [1.0, 1, 0], axis=0)
    found, squared = cells.Locator(centres.T)(path.T)
    assert found.tolist() == cdist(path, centres, "sqeuclidean").argmin(axis=1).tolist()
    assert squared.tolist() == cdist(path, centres, "sqeuclidean").min(axis=1).tolist()


@pytest.mark.parametrize("count", [1, 2, 3, 60])
@pytest.mark.parametrize("height", [0, 1])
def test_an_outline_holds_the_points_nearest_to_its_centre_even_in_a_row(count, height):
    rng = np.random.default_rng(count)
    centres, probes = (
        rng.uniform(0, 10, (count, 3)) * [1, height, 0],
        rng.uniform(-3, 13, (800, 3)) * [1, 1, 0],
    )
    shapes = np.array([shapely.Polygon(ring) for ring in cells.outlines(centres.T, reach=3)])
    inside, gaps = shapely.contains_xy(shapes, probes[:, :1], probes[:, 1:2]), cdist(probes, centres)
    near = gaps.min(axis=1) < 3
    assert (inside[near] == (gaps == gaps.min(axis=1, keepdims=True))[near]).all()
    assert not inside[gaps > 3.1].any()


def test_outlines_meet_across_the_antimeridian():
    centres = earth_centred(np.array([179.9, -179.9]), np.array([60.0, 60]))
    west, east = cells.outlines(centres, 20_000, geographic=True)
    assert (west[:, 0].max(), east[:, 0].min()) == pytest.approx((180, -180), abs=1e-4)
    assert np.ptp(west[:, 1]) == pytest.approx(0.36, abs=0.02)


def test_too_small_a_radius_is_refused():
    with pytest.raises(cells.TooManyCellsError, match="larger"):
        cells.gather(np.arange(3.0 * (cells.MOST_CELLS + 5)).reshape(3, -1), 0.1)
