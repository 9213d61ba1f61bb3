from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.methods.traclass import plain
from wayfold.methods.traclass import neighbours
from wayfold.methods.traclass.neighbours import Index
from wayfold.methods.traclass.partitioning import merged_bits, partition
from wayfold.methods.traclass.segments import Metric, inside
from wayfold.tracks import Tracks

SEEDS = st.integers(0, 10**6)
WEIGHTS = st.sampled_from([1.0, 1.0, 0.0, 0.2, 3.0])
A = np.array([[0.0, 0, 10, 0]])


@pytest.mark.parametrize(
    ("b", "expected", "undirected"),
    [
        ((2, 1, 6, 4), (3.4, 2, 3), 8.4),
        ((6, 4, 2, 1), (3.4, 2, 5), 8.4),
        ((12, 0, 15, 0), (0, 2, 0), 2),
        ((4, 0, 6, 0), (0, 4, 0), 4),
        ((0, 2, 10, 2), (2, 0, 0), 2),
    ],
)
def test_distances_that_were_worked_by_hand(b, expected, undirected):
    b = np.array([b], float)
    assert [plain.measured(A, b, Metric(*weights)).item() for weights in np.eye(3).tolist()] == pytest.approx(
        expected
    )
    assert plain.measured(A, b, Metric()) == plain.measured(b, A, Metric()) == pytest.approx(sum(expected))
    assert plain.measured(A, b, Metric(directed=False)) == pytest.approx(undirected)


@settings(max_examples=20)
@given(SEEDS, st.floats(0.3, 20), WEIGHTS, WEIGHTS, WEIGHTS, st.booleans(), st.booleans())
def test_the_index_answers_as_a_full_scan_does(seed, eps, across, along, angle, directed, on_lattice):
    ends, metric = plain.crowded(seed).ends, Metric(across, along, angle, directed)
    if on_lattice:  # Shared ends, equal lengths, right angles, copies, and distances of exactly eps.
        ends, eps = np.round(ends / 4) * 4, round(eps / 4) * 4
        ends = ends[(ends[:, :2] != ends[:, 2:]).any(axis=1)]
    gaps = plain.measured(ends, ends, metric)
    assert np.array_equal(gaps, gaps.T)
    assert gaps[:15, :15] == pytest.approx(plain.distances(ends[:15], ends[:15], metric), abs=1e-6)

    index, radii, groups = Index(ends, metric), eps * np.array([0.25, 1, 4]), np.arange(len(ends)) % 3
    sizes, near = (gaps[..., None] <= radii).sum(axis=1), np.where(gaps <= eps, gaps, np.inf)
    beyond = np.where(near > 1e-6, near, np.inf)
    lowest = np.where(np.isfinite(beyond).any(axis=1), beyond.argmin(axis=1), -1)
    met = [np.flatnonzero((gaps[:, groups == group] <= eps).any(axis=1)) for group in range(3)]
    with patch.object(neighbours, "QUERIES_PER_TASK", 100):
        assert np.array_equal(index.tally(ends, radii), sizes)
        assert np.array_equal(index.sizes(eps), sizes[:, 1])
        assert np.array_equal(index.sizes(eps, enough=3).clip(max=3), sizes[:, 1].clip(max=3))
        np.testing.assert_equal(
            index.nearest(ends, eps, 2, 1e-6), (lowest, beyond.min(axis=1), np.sort(near)[:, 2])
        )
        np.testing.assert_equal(index.meetings(ends, eps, groups), met)


def test_a_corner_is_cut():
    tracks = Tracks.from_arrays([[(0, 0), (100, 0), (200, 0), (200, 100), (200, 200)]])
    assert merged_bits(tracks.x, tracks.y, 0, 3, 1.0) == pytest.approx(43.4391, abs=1e-4)
    assert partition(tracks, 1, 0).ends.tolist() == [[0, 0, 200, 0], [200, 0, 200, 200]]
    # Keeping those three steps costs 19.9316 bits, so the cut saves 23.5075.
    assert partition(tracks.at(slice(4), np.array([0, 4])), 1, 23.507).owners.tolist() == [0, 0]
    assert partition(tracks.at(slice(4), np.array([0, 4])), 1, 23.508).owners.tolist() == [0]


@settings(max_examples=25)
@given(SEEDS, st.floats(0.01, 1), st.floats(0, 20))
def test_cuts_equal_the_plain_scan(seed, unit, advantage):
    rng = np.random.default_rng(seed)
    paths = [rng.normal(rng.normal(0, 1, 2), 0.5, (size, 2)).cumsum(axis=0) for size in (2, 3, 30)]
    corners = [path[plain.cuts(path, unit, advantage)] for path in paths]
    found = partition(Tracks.from_arrays([np.repeat(path, 2, axis=0) for path in paths]), unit, advantage)
    assert np.array_equal(found.ends, np.vstack([np.hstack([kept[:-1], kept[1:]]) for kept in corners]))


def test_still_trajectories_have_no_segments_and_long_ones_are_cut():
    straight = np.column_stack([np.arange(601), np.zeros(601)])
    tracks = Tracks.from_arrays([[(1, 1)], [(2, 2), (2, 2)], [(0, 0), (5, 0), (0, 0)], straight])
    assert partition(tracks, 0.1, 5).lengths.tolist() == [5, 5, 256, 256, 88]
    assert partition(tracks, 0.1, 5, min_length=6).owners.tolist() == [3, 3, 3]


@settings(max_examples=25)
@given(SEEDS)
def test_clipping_agrees_with_shapely(seed):
    ends, box, shares = plain.scattered(seed).ends, (4.0, 6.0, 15.0, 12.0), np.zeros(40)
    rows, enters, leaves = inside(ends, box)
    shares[rows] = leaves - enters
    assert shares == pytest.approx(plain.shares_inside(ends, box))


def test_a_segment_on_a_shared_side_is_in_one_rectangle():
    assert [len(inside(A, box)[0]) for box in ((0.0, -1.0, 10.0, 0.0), (0.0, 0.0, 10.0, 1.0))] == [0, 1]
