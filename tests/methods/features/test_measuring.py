import math
import statistics
from itertools import pairwise

import numpy as np
import pyproj
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wayfold.methods.features import scaling
from wayfold.methods.features.catalogue import FEATURES
from wayfold.methods.features.measuring import StopRule, measure
from wayfold.tracks import Tracks

moves = st.lists(st.tuples(st.integers(-2, 2), st.integers(-2, 2), st.integers(0, 3)), min_size=1, max_size=9)


def row(fixes, rule=None, geographic=False):
    return {
        name: column[0] for name, column in measure(Tracks.from_arrays([fixes], geographic), rule).items()
    }


def plain_features(fixes):
    deltas = np.diff(fixes, axis=0)
    steps = [math.hypot(x, y) for x, y, _ in deltas]
    headings = [math.atan2(y, x) for x, y, _ in deltas if x or y]
    turns = [abs(math.remainder(b - a, math.tau)) for a, b in pairwise(headings)]
    speeds = [step / t for step, t in zip(steps, deltas[:, 2], strict=True) if t]
    east, north, duration = fixes[-1] - fixes[0]
    length, displacement = sum(steps), math.hypot(east, north)
    found = {"points": len(fixes), "duration": duration, "length": length, "displacement": displacement}
    if displacement:
        found |= {
            "direction": math.degrees(math.atan2(east, north)) % 360,
            "sinuosity": length / displacement,
        }
    if length:
        found |= {"straightness": displacement / length, "tortuosity": sum(turns) / length}
    if speeds:
        found |= {"mean_speed": length / duration, "median_speed": statistics.median(speeds)}
        found["max_speed"] = max(speeds)
    if turns:
        c, p = statistics.mean(map(math.cos, turns)), statistics.mean(steps)
        inner = math.inf if c == 1 else p * ((1 + c) / (1 - c) + statistics.variance(steps) / p**2)
        found["benhamou"] = 2 / math.sqrt(inner) if inner else math.nan
    return found


@given(st.lists(moves, min_size=1, max_size=4))
def test_features_equal_those_of_the_plain_version(walks):
    arrays = [np.cumsum(walk, axis=0, dtype=float) for walk in walks]
    table = measure(Tracks.from_arrays(arrays))
    assert list(table) == list(FEATURES)
    for name in set(FEATURES) - {"stops", "stop_duration", "longest_stop"}:
        expected = [plain_features(fixes).get(name, np.nan) for fixes in arrays]
        np.testing.assert_allclose(table[name], expected, atol=1e-7, err_msg=name)


def test_a_right_angle_has_the_known_features_and_no_speed_without_times():
    found = row([(0, 0), (100, 0), (200, 0), (200, 100), (200, 200)])
    assert [found[name] for name in ("sinuosity", "direction", "tortuosity")] == pytest.approx(
        [2**0.5, 45, math.pi / 800]
    )
    assert {name for name, value in found.items() if math.isnan(value)} == {
        name for name, feature in FEATURES.items() if feature.timed
    }


def test_only_stops_on_the_way_count():
    x = [0, 0, 0, 100, 200, 200, 200, 300, 400, 400, 400, 400, 500, 500, 500]
    found = row([(value, 0, 60 * i) for i, value in enumerate(x)], StopRule(10, 120))
    assert (found["stops"], found["stop_duration"], found["longest_stop"]) == (2, 300, 180)


def test_a_geodesic_across_the_antimeridian_is_straight():
    geod = pyproj.Geod(ellps="WGS84")
    found = row(geod.npts(170, 50, -160, 55, 20, initial_idx=0, terminus_idx=0), geographic=True)
    bearing, _, distance = geod.inv(170, 50, -160, 55)
    assert (found["direction"], found["length"]) == pytest.approx((bearing, distance), rel=1e-5)
    assert found["straightness"] == pytest.approx(1, abs=1e-5)
    assert found["tortuosity"] * found["length"] < 0.005


def test_scaling_drops_what_says_nothing_and_ignores_units():
    rng = np.random.default_rng(0)
    length, turning = rng.lognormal(0, 1, (2, 200))
    turning[0] = np.nan
    table = {
        "points": np.full(200, 9.0),
        "length": length,
        "duration": length**2,
        "tortuosity": turning,
        "stops": np.full(200, np.nan),
        "direction": np.tile([359.0, 1.0], 100),
    }
    scales = scaling.fit(table)
    assert [scale.feature for scale in scales] == ["length", "tortuosity", "direction"]
    points = scaling.scaled(table, scales)
    assert points[0, 1] == 0
    assert np.ptp(np.quantile(points[:, 0], [0.25, 0.75])) == pytest.approx(1)
    assert np.ptp(points[:, 2:], axis=0).max() < 0.04
    in_millimetres = table | {"length": length * 1000, "tortuosity": turning / 1000}
    np.testing.assert_allclose(scaling.scaled(in_millimetres, scaling.fit(in_millimetres)), points, atol=1e-9)
