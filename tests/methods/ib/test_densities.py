import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wayfold.methods.ib.densities import estimate
from wayfold.methods.ib.grid import Grid
from wayfold.methods.ib.parameters import DensityParameters
from wayfold.tracks import Tracks
from wayfold.tracks.scenes import crossroads

ATTRIBUTES = ["route", "location", "angle", "speed"]


def rows(tracks, **values):
    return estimate(tracks, DensityParameters(**{"bandwidth": 1} | values)).matrix.toarray()


def plain_density(path, grid, parameters):
    """One trajectory's density, sample by sample over the whole grid."""
    bins, width = parameters.bins, parameters.bandwidth
    low, cell = np.array([grid.x[0], grid.y[0]]), np.array([np.ptp(grid.x), np.ptp(grid.y)]) / bins
    at = np.clip((path[:, :2] - low) / cell, 0, bins)
    travelled = np.append(0, np.cumsum(np.linalg.norm(np.diff(at, axis=0), axis=1)))
    speeds = np.linalg.norm(np.diff(path[:, :2], axis=0), axis=1) / np.diff(path[:, 2])
    if parameters.weighting == "fix":
        samples = [(s, 1, speeds[max(i - 1, 0)]) for i, s in enumerate(travelled)]
    else:
        distances = np.linalg.norm(np.diff(at, axis=0) * cell, axis=1)
        weights, samples = np.diff(path[:, 2]) if parameters.weighting == "time" else distances, []
        for start, length, weight, speed in zip(travelled, np.diff(travelled), weights, speeds, strict=False):
            pieces = int(2 * length / width) + 1
            samples += [(start + length * (k + 0.5) / pieces, weight / pieces, speed) for k in range(pieces)]

    def point(s):
        return np.array([np.interp(s, travelled, at[:, 0]), np.interp(s, travelled, at[:, 1])])

    def bell(offsets):
        return np.exp(-0.5 * (offsets / width) ** 2) * (np.abs(offsets) <= 3 * width)

    total, window, centres = 0, min(1, travelled[-1] / 8), np.arange(bins) + 0.5
    for s, weight, speed in samples:
        dx, dy = (point(s + window) - point(s - window)) * cell
        angle, (x, y) = np.arctan2(dy, dx), point(s)
        place = np.outer(bell(centres - y), bell(centres - x))
        kernel = {
            "location": place,
            "route": place[..., None] * np.exp(2 * np.cos(angle - np.arange(4) * np.pi / 2)),
            "angle": sum(
                bell(np.arange(bins) + turn * bins - angle * bins / 2 / np.pi) for turn in range(-4, 5)
            ),
            "speed": bell(centres - np.clip((speed - grid.speed[0]) / np.ptp(grid.speed), 0, 1) * bins),
        }[parameters.attribute].ravel()
        total = total + weight * kernel / kernel.sum()
    total /= total.sum()
    total[total < min(1e-4, 0.05 / len(total))] = 0
    return total / total.sum()


@pytest.mark.parametrize("attribute", ATTRIBUTES)
@given(
    st.sampled_from(["distance", "time", "fix"]), st.integers(3, 12), st.floats(0.3, 2.9), st.integers(0, 999)
)
def test_the_kernel_equals_a_plain_version(attribute, weighting, bins, bandwidth, seed):
    rng = np.random.default_rng(seed)
    paths = [
        np.column_stack([rng.random((n, 2)) * [30, 7], np.cumsum(rng.uniform(1, 5, n))]) for n in (2, 5, 9)
    ]
    # An irrational bandwidth keeps the cut-off from falling exactly on the centre of a bin.
    parameters = DensityParameters(
        attribute=attribute, weighting=weighting, bins=bins, bandwidth=bandwidth + np.pi / 1e3
    )
    grid = replace(Grid.fit(Tracks.from_arrays(paths), parameters), x=(1.0, 30.0), y=(0.0, 7.0))
    if any((path[:, 0] < 1).sum() > 1 for path in paths):
        grid = replace(grid, x=(0.0, 30.0))
    found = estimate(Tracks.from_arrays(paths), parameters, grid).matrix.toarray()
    np.testing.assert_allclose(found, [plain_density(path, grid, parameters) for path in paths], atol=1e-6)


def test_a_dense_logger_and_a_stop_do_not_change_a_route():
    sparse = [(0, 0), (10, 0), (10, 10)]
    dense = (
        [(x, 0) for x in np.linspace(0, 10, 200)] + [(10, 0)] * 500 + [(10, y) for y in np.linspace(0, 10, 7)]
    )
    first, second = rows(Tracks.from_arrays([sparse, dense]), weighting="distance")
    assert np.abs(first - second).sum() < 0.01


def test_location_is_blind_to_direction_and_route_is_not():
    tracks = Tracks.from_arrays([[(0, 0), (10, 10)], [(10, 10), (0, 0)]])
    assert np.abs(np.subtract(*rows(tracks, attribute="location"))).sum() < 1e-5
    assert np.abs(np.subtract(*rows(tracks, attribute="route"))).sum() > 1.5


def test_the_angle_wraps_around_the_circle():
    (east,) = rows(Tracks.from_arrays([[(0, 0), (10, 0)]]), attribute="angle")
    assert east.argmax() == 0
    assert east[1] == pytest.approx(east[-1])


@pytest.mark.parametrize("attribute", ATTRIBUTES)
@pytest.mark.parametrize("weighting", ["distance", "time", "fix"])
@pytest.mark.parametrize(
    "paths", [[[(1, 1, 0)]], [[(1, 1, 0), (1, 1, 5)], [(4, 1, 0), (5, 1, 0), (5, 1, 0)]]]
)
def test_trajectories_that_stand_still_have_densities(attribute, weighting, paths):
    assert rows(Tracks.from_arrays(paths), attribute=attribute, weighting=weighting).sum(
        axis=1
    ) == pytest.approx(1)


@pytest.mark.parametrize("count", [3, 200])
def test_one_wild_fix_does_not_stretch_the_grid(count):
    tracks = crossroads(count).tracks
    tracks.x[5] = 1e7
    assert np.ptp(Grid.fit(tracks, DensityParameters(bandwidth=1)).x) < 250


def test_the_antimeridian_is_no_seam():
    def at(lon):
        paths = [[((lon + d + 180) % 360 - 180, lat + d / 3) for d in (-0.4, 0, 0.5)] for lat in (0, 0.3)]
        return rows(Tracks.from_arrays(paths, geographic=True))

    np.testing.assert_allclose(at(180), at(10), atol=1e-5)


def test_threads_do_not_change_the_values():
    tracks, parameters = crossroads(1500).tracks, DensityParameters(bandwidth=1)
    one, three = (estimate(tracks, parameters, threads=threads).matrix for threads in (1, 3))
    assert (one != three).nnz == 0


def test_a_grid_survives_json():
    grid = Grid.fit(Tracks.from_arrays([[(4, 52), (5, 53)]], geographic=True), DensityParameters(bandwidth=1))
    assert Grid.from_json(json.loads(json.dumps(asdict(grid)))) == grid


def test_milling_about_within_the_kernels_width_is_no_progress():
    road = [(x, x) for x in range(33)]
    milling = road + [(32 - 2 * (i % 2), 32) for i in range(60)] + road[-1:]
    tracks = Tracks.from_arrays([road, milling])
    assert np.abs(np.subtract(*rows(tracks, bandwidth=2))).sum() < 0.1
    assert np.abs(np.subtract(*rows(tracks, bandwidth=2, weighting="distance"))).sum() > 1
