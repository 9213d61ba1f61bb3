from itertools import combinations
from math import inf
from typing import get_args

import numpy as np
import pyproj
import pytest
from scipy.spatial.distance import squareform

from tests.methods.distances import plain
from wayfold.errors import WayfoldError
from wayfold.methods.distances import crosswise, pairwise
from wayfold.methods.distances.parameters import Distance

DISTANCES = get_args(Distance)
A = np.array([(0, 0), (1, 0), (2, 0), (3, 0)])
B = np.array([(0, 1), (1, 1), (2, 1), (3, 1)])
AGAINST_A = [B, B[[0, 3]], np.array([*B, (4, 1), (5, 1)]), A[::-1]]


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "route": [1, 1, 2.4954, inf],
        "dtw": [4, 4.8284, 7.6503, 8],
        "frechet": [1, 1.4142, 2.2361, 3],
        "hausdorff": [1, 1, 2.2361, 0],
        "hausdorff-fixes": [1, 1.4142, 2.2361, 0],
        "sspd": [1, 1, 1.1375, 0],
        "lcss": [0, 0, 0, 0.5],
        "edr": [0, 0.5, 0.3333, 0.5],
        "erp": [4, 4.2361, 11.3585, 4],
    }.items(),
)
def test_worked_examples(name, expected):
    found = crosswise([A], AGAINST_A, name, spacing=0, tolerance=1.2, gap_x=0, gap_y=0)
    assert found[0] == pytest.approx(expected, abs=5e-5)


def test_worked_examples_with_times():
    pair = [np.column_stack([A, [0, 1, 2, 3]]), np.column_stack([B, [0, 2, 4, 6]])]
    assert pairwise(pair, "route+dynamics", time_step=1) == pytest.approx([2.4140], abs=5e-5)
    assert pairwise(pair, "coincidence") == pytest.approx([1.2996], abs=5e-5)


def agree(on, name, paths, settings, tolerance):
    found = pairwise(paths, name, geographic=isinstance(on, plain.Sphere), **settings)
    expected = [plain.distance(on, name, p, q, **settings) for p, q in combinations(paths, 2)]
    # The plain coincidence is a numerical integral.
    assert found == pytest.approx(expected, rel=2e-3 if name == "coincidence" else tolerance, abs=tolerance)


@pytest.mark.parametrize("spacing", [0, 1.5])
@pytest.mark.parametrize("name", DISTANCES)
def test_a_distance_equals_its_plain_version(name, spacing):
    paths = plain.wanderers([DISTANCES.index(name), int(spacing)], 11, 20 if "hausdorff" in name else 9)
    settings = {
        "spacing": spacing,
        "checkpoints": 3,
        "time_step": 0.7,
        "tolerance": 2,
        "gap_x": 1,
        "gap_y": -2,
    }
    agree(plain.Plane(), name, paths, settings, 1e-9)


@pytest.mark.parametrize(("step", "origin"), [(0.01, (180, 60)), (0.3, (20, 89)), (15, (-170, 0))])
@pytest.mark.parametrize("name", DISTANCES)
def test_it_does_so_across_the_antimeridian_at_a_pole_and_round_the_globe(name, step, origin):
    paths = plain.wanderers(DISTANCES.index(name), 5, 6, step, origin, geographic=True)
    settings = {
        "spacing": 0,
        "checkpoints": 2,
        "time_step": 0.7,
        "tolerance": 2e5 * step,
        "gap_x": 9,
        "gap_y": 0,
    }
    agree(plain.Sphere(), name, paths, settings, 1e-5)


def test_lengths_are_within_one_percent_of_the_ellipsoids():
    rng = np.random.default_rng(0)
    places = np.column_stack([rng.uniform(-180, 180, 60), rng.uniform(-90, 90, 60)])
    antipodes = np.column_stack([places[:, 0] - 180, -places[:, 1]])
    places = np.concatenate([places, places * (1 - 1e-6), antipodes, [(0, 0), (0, 1e-4), (0, 90), (0, 89.9)]])
    i, j = np.triu_indices(len(places), 1)
    true = pyproj.Geod(ellps="WGS84").inv(*places[i].T, *places[j].T)[2]
    assert pairwise(places[:, None], "dtw", geographic=True) == pytest.approx(true, rel=0.006)


@pytest.mark.parametrize("name", DISTANCES)
def test_the_rectangle_is_part_of_the_square_whatever_the_threads(name):
    paths = plain.wanderers(1, 45, 40)
    square = squareform(pairwise(paths, name, threads=1))
    assert np.array_equal(crosswise(paths[:19], paths, name, threads=3), square[:19])


def test_none_or_one_trajectory_has_no_pairs():
    assert pairwise([]).shape == pairwise([A]).shape == (0,)
    assert crosswise([], [A]).shape == (0, 1)


def test_a_wild_fix_or_time_is_not_resampled_into_millions():
    wild = np.array([*A, (1e12, 0), *A])
    assert pairwise([wild, wild], "dtw", spacing=1) == [0]
    paused = np.column_stack([A, [0, 1, 2, 1e15]])
    assert pairwise([paused, paused], "route+dynamics", time_step=1) == [0]


@pytest.mark.parametrize(
    ("paths", "settings", "message"),
    [
        ([A, np.empty((0, 2))], {}, "Trajectory 1 has the shape"),
        ([A, A.T], {}, "Trajectory 1 has the shape"),
        ([A, [(0, np.nan)]], {}, "Trajectory 1 has a value that is not finite"),
        ([A, [(0, 0), (1e200, 0)]], {"distance": "route"}, "too large to measure"),
        ([[(0, 0, 2), (1, 1, 1)]], {}, "Sort its fixes"),
        ([A, [(10, 100)]], {"geographic": True}, "longitude first"),
        ([A, B], {"distance": "coincidence"}, "has no times.*Use distance=dtw"),
        ([A, B], {"distance": "euclid"}, "distance cannot be 'euclid'"),
        ([A, B], {"tolerence": 1}, "Did you mean tolerance"),
    ],
)
def test_bad_input_is_explained(paths, settings, message):
    with pytest.raises(WayfoldError, match=message):
        pairwise(paths, **settings)
