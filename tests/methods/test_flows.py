import math
from collections import Counter
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from wayfold.methods.flows import summary
from wayfold.methods.flows.parameters import FlowParameters
from wayfold.methods.flows.summary import summarise
from wayfold.methods.flows.waypoints import characteristic
from wayfold.tracks import Tracks
from wayfold.tracks.measure import in_space
from wayfold.tracks.scenes import city_trips


def kept(fixes, near, far, pause):
    tracks = Tracks.from_arrays([fixes])
    found = characteristic(in_space(tracks), tracks.measures, tracks.offsets, near, far, 30.0, pause)
    return np.flatnonzero(found).tolist()


def plain_kept(fixes, near, far, pause):
    z, t = fixes[:, :2] @ [1, 1j], fixes[:, 2]
    found, j = [0], 1
    while j < len(z) - 1:
        i = found[-1]
        if abs(z[j] - z[i]) >= far:
            found, j = [*found, j], j + 1
            continue
        k = next((k for k in range(j + 1, len(z)) if abs(z[k] - z[j]) >= near), None)
        if k is None:
            break
        if t[k - 1] - t[j] >= pause:
            found, j = [*found, j], k
            continue
        j = (j + k - 1) // 2
        if z[j] != z[i] and abs(np.angle((z[k] - z[j]) / (z[j] - z[i]), deg=True)) >= 30:
            found, j = [*found, j], k
        else:
            j += 1
    return sorted({*found, len(z) - 1})


def test_the_ends_and_the_corner_of_a_right_angle_are_characteristic():
    assert kept([(0, 0), (100, 0), (200, 0), (200, 100), (200, 200)], 10.0, 1000.0, math.inf) == [0, 2, 4]


@given(
    st.lists(st.tuples(st.integers(-1, 3), st.integers(-1, 2), st.integers(0, 3)), min_size=1, max_size=40)
)
def test_characteristic_points_equal_those_of_the_plain_version(moves):
    fixes = np.cumsum(moves, axis=0, dtype=float)
    assert kept(fixes, 2.5, 9.5, 4.0) == plain_kept(fixes, 2.5, 9.5, 4.0)


def test_moves_equal_a_plain_count_and_balance_at_every_cell(monkeypatch):
    monkeypatch.setattr(summary, "BATCH_POINTS", 300)
    tracks, clusters = city_trips(60).tracks, np.arange(60) % 3 - 1
    found = summarise(tracks, FlowParameters(radius=400), clusters)
    moves, movers = Counter(), Counter()
    for row, fixes in enumerate(np.split(np.column_stack([tracks.x, tracks.y]), tracks.offsets[1:-1])):
        steps = [np.linspace(a, b, math.ceil(math.dist(a, b) / 200) + 1) for a, b in pairwise(fixes)]
        visits = [cell for cell, _ in groupby(cdist(np.concatenate(steps), found.places).argmin(axis=1))]
        own = [(clusters[row], *pair) for pair in pairwise(visits)]
        moves.update(own)
        movers.update(set(own))
    rows = found.moves.select("cluster", "origin", "destination", "moves", "trajectories").rows()
    assert rows == sorted((*key, moves[key], movers[key]) for key in moves)
    for cluster, cell, visits, _, starts, ends in found.visits.rows():
        own = found.moves.filter(cluster=cluster)
        assert starts + own.filter(destination=cell)["moves"].sum() == visits
        assert ends + own.filter(origin=cell)["moves"].sum() == visits
    assert found.visits.group_by("cell").sum().sort("cell")["visits"].is_sorted(descending=True)


def test_long_steps_over_the_antimeridian_join_neighbouring_cells_in_their_time_bins():
    noon = 1_700_000_000 // 86_400 * 86_400 + 43_200
    flights = [[(175, 10, noon + day * 86_400), (-175, 10, noon + day * 86_400 + 3000)] for day in (0, 0, 1)]
    parameters = FlowParameters(radius=50_000, by="weekday", timezone="Pacific/Auckland")
    found = summarise(Tracks.from_arrays(flights, geographic=True), parameters)
    assert (np.abs(found.places[:, 0]) >= 174.999).all()
    gaps = cdist(found.centres.T, found.centres.T)[found.moves["origin"], found.moves["destination"]]
    assert gaps.max() <= 100_000
    # Tuesday noon in Greenwich is Wednesday in Auckland.
    bins = found.moves.group_by("bin").agg(pl.col("moves").max(), pl.col("seconds").sum()).sort("bin")
    assert bins.rows() == [(3, 2, pytest.approx(3000, abs=0.1)), (4, 1, pytest.approx(3000, abs=0.1))]


@pytest.mark.parametrize("geographic", [False, True])
def test_a_single_fix_is_one_cell_and_no_move(geographic):
    found = summarise(Tracks.from_arrays([[(5, 5)]], geographic))
    assert found.visits.rows() == [(None, 0, 1, 1, 1, 1)]
    assert found.moves.is_empty()
    assert len(found.outlines()) == 1


def test_a_wild_fix_adds_one_cell_and_without_times_moves_take_no_seconds():
    tracks = replace(city_trips(60).tracks, t=None)
    usual = len(summarise(tracks).places)
    tracks.x[5] = 1e9
    found = summarise(tracks)
    assert len(found.places) <= usual + 10
    assert found.moves["seconds"].null_count() == len(found.moves)
