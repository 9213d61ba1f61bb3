from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from tests.methods.traclass import plain
from wayfold import WayfoldError
from wayfold.methods.traclass import radius
from wayfold.methods.traclass.geography import outline
from wayfold.methods.traclass.grouping import group
from wayfold.methods.traclass.neighbours import Index
from wayfold.methods.traclass.parameters import TraclusParameters
from wayfold.methods.traclass.representatives import representative
from wayfold.methods.traclass.segments import Metric, Segments
from wayfold.methods.traclass.traclus import traclus
from wayfold.methods.traclass.untangling import densest_outside
from wayfold.tracks import Tracks
from wayfold.tracks.herds import PASSES, TRAILS, herds, migration
from wayfold.tracks.projection import Projection

SEEDS = st.integers(0, 10**6)
RUNGS = np.array([[0.0, y, 10, y] for y in (0, 1, 2, 50)])


def test_four_rungs_worked_by_hand():
    sizes = Index(RUNGS, Metric()).sizes(2)
    assert sizes.tolist() == [3, 3, 3, 1]
    assert radius.entropy(sizes) == pytest.approx(1.8955, abs=1e-4)
    found = traclus(Tracks.from_arrays(RUNGS.reshape(4, 2, 2)), TraclusParameters(eps=2, min_lns=3))
    assert found.grouping.clusters.tolist() == found.main.tolist() == [0, 0, 0, -1]
    assert found.representatives[0] == pytest.approx(np.array([[0, 1], [10, 1]]))
    assert (group(Segments(RUNGS, np.array([0, 0, 0, 1])), sizes >= 3, Metric(), 2, 3).clusters == -1).all()


@settings(max_examples=8)
@given(SEEDS, st.floats(0.1, 4), st.integers(2, 5))
def test_grouping_is_dbscan(seed, eps, min_lns):
    segments = plain.crowded(seed)
    gaps = plain.measured(segments.ends, segments.ends, Metric())
    cores = (gaps <= eps).sum(axis=1) >= min_lns
    components = connected_components((gaps <= eps) & cores & cores[:, None])[1]
    to_cores = np.where(cores, gaps, np.inf)
    expected = np.where(to_cores.min(axis=1) <= eps, components[to_cores.argmin(axis=1)], -1)
    expected[[len(set(segments.owners[expected == one])) < 3 for one in expected]] = -1
    found = group(segments, cores, Metric(), eps, 3).clusters
    assert np.array_equal(found < 0, expected < 0)
    assert np.array_equal(found[:, None] == found, expected[:, None] == expected)


@settings(max_examples=8)
@given(SEEDS, st.floats(0.2, 6))
def test_the_densest_neighbour_outside_a_group_equals_a_full_scan(seed, eps):
    ends = plain.crowded(seed).ends
    groups = (ends[:, 0] // 7).astype(np.int64)
    eligible = (plain.measured(ends, ends, Metric()) <= eps) & (groups[:, None] != groups)
    found = densest_outside(Index(ends, Metric()), eps, groups)
    assert np.array_equal(found, np.where(eligible, np.arange(len(ends)), -1).max(axis=1))


def test_the_curve_equals_a_full_scan():
    ends = plain.scattered(1, 70).ends
    gaps, curve = np.sort(plain.distances(ends, ends, Metric())), radius.entropy_curve(Index(ends, Metric()))
    span = np.percentile(gaps[:, 1], 5, method="lower"), np.percentile(gaps[:, 30], 95, method="lower")
    assert curve.eps == pytest.approx(np.geomspace(*span, 32))
    sizes = (gaps[..., None] <= curve.eps[1:-1]).sum(axis=1)
    assert curve.neighbours[1:-1] == pytest.approx(sizes.mean(axis=0))
    assert curve.entropy[1:-1] == pytest.approx(radius.entropy(sizes))


@settings(max_examples=25)
@given(SEEDS, st.integers(1, 6), st.floats(0.1, 3), st.floats(0, 6))
def test_the_sweep_equals_the_plain_one_in_any_direction(seed, min_lns, gamma, angle):
    rng = np.random.default_rng(seed)
    starts, steps = rng.uniform(0, 10, (15, 2)), rng.uniform((2, -1), (6, 1), (15, 2))
    ends = np.hstack([starts, starts + steps - (0, steps[:, 1].mean())])
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    turned = (ends.reshape(-1, 2) @ turn).reshape(-1, 4)
    assert representative(turned, min_lns, gamma) == pytest.approx(plain.sweep(ends, min_lns, gamma) @ turn)


@pytest.mark.parametrize("directed", [True, False])
def test_opposite_members_still_give_a_line_along_them(directed):
    line = representative(np.array([[0.0, 0, 10, 0], [10, 2, 0, 2]]), 2, 1, directed)
    assert np.sort(line, axis=0) == pytest.approx(np.array([[0, 1], [10, 1]]))


def test_defaults_find_the_shared_passes_at_any_scale_and_place():
    tracks = migration().tracks
    found = traclus(tracks)
    assert len(found.representatives) == 2
    for way in PASSES:  # Steps are 100 long, and a cut may overshoot a corner by one.
        middle = shapely.points(np.linspace(*way, 10)[1:-1].view(float).reshape(-1, 2))
        assert any(
            shapely.distance(middle, shapely.LineString(line)).max() < 100 for line in found.representatives
        )
    assert np.bincount(found.main)[:2].min() >= 36
    moved = traclus(replace(tracks, x=tracks.x / 1000 + 500, y=tracks.y / 1000 - 70))
    assert np.array_equal(moved.grouping.clusters, found.grouping.clusters)
    assert moved.parameters.eps == pytest.approx(found.parameters.eps / 1000)


def test_a_trail_is_not_lost_beside_crowded_pastures():
    middle = shapely.Point(TRAILS[0].mean().real, TRAILS[0].mean().imag)
    assert (
        min(middle.distance(shapely.LineString(line)) for line in traclus(herds().tracks).representatives)
        < 40
    )


@pytest.mark.parametrize(("busy", "few"), [(100, 6), (1000, 20)])
def test_a_quiet_route_beside_busy_ones_is_found_and_their_fringes_are_not(busy, few):
    rng, heights = np.random.default_rng(0), np.repeat([0, 1000, 2000], [busy, busy, few])
    ways = np.column_stack([np.arange(30) * 100, np.zeros(30)]) + rng.normal(0, 25, (len(heights), 1, 2))
    ways[..., 1] += heights[:, None]
    tracks = Tracks.from_arrays(ways + rng.normal(0, 6, ways.shape))
    found = traclus(tracks)
    (quiet,) = np.flatnonzero(np.array(found.reaches) != found.parameters.eps)
    assert found.representatives[quiet][:, 1] == pytest.approx(2000, abs=30)
    assert np.mean(found.main[-few:] == quiet) > 0.7
    assert len(traclus(tracks, found.parameters).representatives) == len(found.representatives) - 1


def test_corridors_that_touch_are_untangled():
    """Two arms of a V, as short dashes that DBSCAN chains through the tip."""
    rng = np.random.default_rng(0)
    heading = np.exp(1j * rng.choice([0.6, -0.6], 3000))
    starts = heading * (100 * rng.beta(1.6, 1.6, 3000) + 1j * rng.normal(0, 1.5, 3000))
    dashes = np.column_stack([starts, starts + heading]).view(float).reshape(-1, 2, 2)
    asked = TraclusParameters(eps=4, min_lns=5, untangle=False)
    assert len(traclus(Tracks.from_arrays(dashes), asked).representatives) == 1
    found = traclus(Tracks.from_arrays(dashes), asked.model_copy(update={"untangle": True}))
    bearings = sorted(np.angle((line[-1] - line[0]) @ [1, 1j]) for line in found.representatives)
    assert bearings == pytest.approx([-0.6, 0.6], abs=0.08)


@pytest.mark.parametrize("copies", [1, 2, 50])
def test_copies_of_one_step_are_one_corridor_or_none(copies):
    found = traclus(Tracks.from_arrays([[(0, 0), (3, 4)]] * copies))
    assert [line.round(9).tolist() for line in found.representatives] == [[[0, 0], [3, 4]]] * (copies > 2)


def test_data_that_never_moves_is_refused():
    with pytest.raises(WayfoldError, match="No trajectory moves"):
        traclus(Tracks.from_arrays([[(0, 0)], [(1, 1), (1, 1)]]))


@pytest.mark.parametrize(
    ("centre", "half"),
    [((10, 50), 1e5), ((179.9, 0), 1e5), ((30, 85), 1e6), ((0, -80), 3e6), ((100, 5), 1.1e7)],
)
def test_a_region_holds_the_same_places_on_the_earth(centre, half):
    projection, box = Projection(*centre), np.array([-half, -half, half, half])
    x, y = np.random.default_rng(0).uniform(-2 * half, 2 * half, (2, 500))
    on_map = np.hypot(x, y) < 1.25e7
    shape = outline(box, projection)
    assert shape.is_valid
    assert shapely.box(-180, -90, 180, 90).covers(shape)
    held = shapely.contains_xy(shape, *projection.degrees(x[on_map], y[on_map]))
    assert np.array_equal(held, (np.maximum(abs(x), abs(y)) < half)[on_map])
