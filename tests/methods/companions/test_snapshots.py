from dataclasses import replace

import numpy as np
import pyproj
import pytest

from tests.methods.companions.plain import listed
from wayfold.methods.companions import snapshots
from wayfold.methods.companions.defaults import chosen, rules_of
from wayfold.methods.companions.parameters import CompanionParameters
from wayfold.methods.companions.paths import MOST_VERTICES, paths
from wayfold.methods.companions.search import search
from wayfold.methods.companions.snapshots import Fixes, Presence
from wayfold.tracks import Tracks
from wayfold.tracks.convoys import convoys


def found_in(tracks, objects=None, **values):
    fixes = Fixes.of(tracks, objects)
    return search(fixes, rules_of(chosen(fixes, CompanionParameters(**values))))


def test_positions_are_interpolated_within_the_gap_and_never_beyond(monkeypatch):
    rng = np.random.default_rng(0)
    monkeypatch.setattr(snapshots, "BLOCK_POSITIONS", 20)
    monkeypatch.setattr(snapshots, "PART_FIXES", 7)
    for _ in range(50):
        objects, times, x = rng.integers(0, 4, 30), rng.integers(-60, 60, 30), rng.random(30)
        fixes, wanted = Fixes.sorted(objects, times, (x, x, x), False), np.arange(-20, 21) * 3
        expected = np.full((len(wanted), len(fixes)), np.nan)
        for mover in range(len(fixes)):
            own = dict(zip(times[objects == mover], x[objects == mover], strict=True))
            for row, t in enumerate(wanted):
                a, b = (
                    max((u for u in own if u <= t), default=-999),
                    min((u for u in own if u >= t), default=999),
                )
                if b - a <= 10:
                    expected[row, mover] = np.interp(t, [a, b], [own[a], own[b]])
        np.testing.assert_allclose(fixes.at(np.arange(len(fixes)), wanted, 10)[:, :, 0], expected)
        covered = np.zeros(expected.shape, int)
        for some, first, count in Presence.of(fixes, 3, 10).blocks():
            covered[first + 20 : first + 20 + count, some] += 1
        assert (covered[~np.isnan(expected)] == 1).all()


def test_fast_companions_with_clocks_out_of_step_stay_together():
    tracks = Tracks.from_arrays(
        [np.column_stack([30 * t, 0 * t, t]) for t in np.add(np.arange(0, 200, 10), [[0], [7]])]
    )
    assert listed(found_in(tracks, eps=1).groups) == [((0, 1), 1, 19)]


@pytest.mark.parametrize(
    ("duration", "step", "count"), [("6s", 0.4, 15), ("6.1s", 0.4, 16), (1, 1 / 30, 30), (1, 60, 1)]
)
def test_a_duration_is_rounded_up_to_whole_snapshots(duration, step, count):
    assert rules_of(CompanionParameters(min_duration=duration, interval=step)).min_snapshots == count


@pytest.mark.parametrize("start", [(179.9, -17), (10, 89.97), (-90, 0), (0, 0), (45, 35)])
def test_distances_hold_anywhere_on_the_earth(start):
    """Fixes are 30 km apart, with clocks out of step. The neighbours at 99 m are in, and those at 101 m are out."""
    earth, arrays = pyproj.Geod(ellps="WGS84"), []
    for aside, delay in ((0, 0), (99, 50), (-101, 20)):
        t = np.arange(-300.0, 1200, 100) + delay
        lon, lat, back = earth.fwd(*np.broadcast_arrays(*start, 80, 300 * t))
        arrays.append(np.column_stack([*earth.fwd(lon, lat, back + 90, np.full(len(t), aside))[:2], t]))
    arrays.append(arrays[0] * [1, -1, 1] - np.sign(arrays[0] + 1e-9) * [180, 0, 0])  # On the far side.
    assert listed(found_in(Tracks.from_arrays(arrays, True), eps=100).groups) == [((0, 1), -2, 11)]


def test_the_trips_of_one_object_are_joined_and_never_its_own_company():
    line = np.column_stack([np.arange(40.0), np.zeros(40), np.arange(40.0)])
    tracks = Tracks.from_arrays([line[20:], line, line[:25]])
    assert listed(found_in(tracks, np.array([0, 1, 0]), eps=1).groups) == [((0, 1), 0, 39)]
    assert listed(found_in(tracks, np.array([0, 0, 0]), eps=1).groups) == []


@pytest.mark.parametrize(
    "arrays", [[[(0, 0, 0.5)]], [[(0, 0, 0)], [(0, 0, 0)]], [[(0, 0, 0.1), (1, 1, 1e9)], [(5, 5, 7)]]]
)
def test_data_that_is_too_thin_gives_no_groups(arrays):
    assert len(found_in(Tracks.from_arrays(arrays)).groups) == 0


def test_defaults_find_the_convoys_and_leave_out_the_car_park():
    scene = convoys()
    found = found_in(scene.tracks)
    parties = [scene.labels[list(members)] for members, _, _ in listed(found.groups)]
    assert sorted((party[0][-1], len(party)) for party in parties if party[0] != "alone") == [
        ("1", 5), ("1", 6), ("2", 3), ("2", 4), ("3", 2), ("3", 3), ("4", 3), ("5", 2),
    ]  # fmt: skip
    assert all(len(set(party)) == 1 for party in parties)
    assert found.parked == 1
    assert found_in(scene.tracks, min_travel=0).groups.sizes.max() == 12


def test_the_chosen_eps_keeps_ragged_groups_whole():
    rng = np.random.default_rng(0)
    centres = rng.uniform(0, 20_000, (40, 1, 2)) + rng.normal(0, 40, (40, 1, 2)) * np.arange(30)[:, None]
    places = np.repeat(centres, 5, axis=0) + rng.normal(0, 5, (200, 1, 2))
    found = found_in(Tracks.from_arrays([np.column_stack([one, np.arange(30)]) for one in places]))
    assert np.count_nonzero((found.groups.sizes == 5) & (found.groups.snapshots == 30)) >= 38


def test_a_short_interval_does_not_make_everybody_absent():
    assert found_in(convoys().tracks, eps=50, interval=1, min_duration="25min").groups.sizes.max() == 5


def test_a_long_path_is_the_thinned_mean_of_its_members():
    t = np.arange(5000.0)
    fixes = Fixes.of(Tracks.from_arrays([np.column_stack([t, 0 * t + y, t]) for y in (0, 1)]))
    rules = replace(rules_of(chosen(fixes, CompanionParameters())), threads=1)
    line = paths(fixes, search(fixes, rules).groups, rules)
    assert (len(line.x), line.t[0], line.t[-1]) == (MOST_VERTICES, 0, 4999)
    assert (line.x == line.t).all() and (line.y == 0.5).all()
