from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.methods.movements.plain import Plain, lettered, listed, route, sequences, wanderings
from wayfold.errors import WayfoldError
from wayfold.methods.movements import automaton, mining
from wayfold.methods.movements.automaton import Indexed
from wayfold.methods.movements.clock import Clock
from wayfold.methods.movements.graph import build
from wayfold.methods.movements.grid import Grid
from wayfold.methods.movements.mining import mine
from wayfold.methods.movements.recount import recount
from wayfold.methods.movements.trips import Trips
from wayfold.tracks.commutes import commutes


def test_the_worked_example_has_its_nine_closed_routes():
    trips = lettered(*["ABCD"] * 4, *["ABCE"] * 3, "FBCD", "FBCE", "FBG", "FBG", "ABG")
    expected = {"AB": (8, 8, 1), "BC": (9, 2, 0), "FB": (4, 4, 4), "BG": (3, 3, 3), "ABC": (7, 7, 0)}
    expected |= {"BCD": (5, 1, 5), "BCE": (4, 1, 4), "ABCD": (4, 4, 4), "ABCE": (3, 3, 3)}
    found = {cells: counts[:3] for cells, counts in listed(mine(trips, 3)).items()}
    assert found == {route(word): counts for word, counts in expected.items()}


def test_occurrences_that_overlap_each_count():
    assert mine(lettered("ABABA"), 2).support_of(lettered("ABA")) == 2
    assert mine(lettered("ABABA"), 2).support_of(lettered("BAB")) is None


@given(wanderings(), st.integers(2, 5))
def test_mining_equals_counting_every_substring(trips, min_sup):
    expected = Plain(trips, min_sup).table()
    assert listed(mine(trips, min_sup)) == expected
    assert listed(mine(trips.distinct(), min_sup)) == expected


@given(wanderings(), wanderings(4), st.integers(2, 5), st.integers(1, 3))
def test_a_recount_is_exact_or_says_that_it_missed_a_route(trips, others, min_sup, lowered):
    both = Trips.joined([trips, others])
    indexed, plain = Indexed.of(trips, np.unique(both.keys()[0])), Plain(trips, min_sup)
    for source in (both, others):
        routes = recount(indexed, mine(source, lowered), min_sup)
        assert (routes is not None) == (plain.sup.keys() <= Plain(source, lowered).sup.keys())
        if routes is not None:
            assert listed(routes) == plain.table()
            for transitions in ("strict", "smoothed"):
                logs = [
                    build(one, transitions).log_likelihoods(both) for one in (routes, mine(trips, min_sup))
                ]
                assert logs[0] == pytest.approx(logs[1])


def test_many_trips_are_mined_through_a_sample_with_the_same_result(monkeypatch):
    trips = Grid(300).trips(commutes(3000).tracks, Clock("absolute")).trips
    expected, sizes = listed(mine(trips, 100)), []
    monkeypatch.setattr(mining, "FEW_STEPS", 0)
    monkeypatch.setattr(
        mining, "count_all", lambda one, n: sizes.append(one.trips.count) or automaton.count_all(one, n)
    )
    assert listed(mine(trips, 100)) == expected
    assert len(expected) > 100
    assert max(sizes) < trips.count / 2


def test_a_route_that_is_closed_in_one_slice_and_implied_in_another_adds_up():
    slices = [lettered("AB", "AB"), lettered("ABC", "ABC"), lettered("ABC")]
    assert {cells: counts[0] for cells, counts in listed(mine(Trips.joined(slices), 3)).items()} == {
        route("AB"): 5,
        route("ABC"): 3,
    }


def test_very_long_repeats_take_linear_room():
    line = np.column_stack([np.arange(50_000), np.zeros(50_000)])
    lap = np.tile([(0, 5), (1, 5), (1, 6), (0, 6)], (10_000, 1))
    routes = mine(Trips.from_cells([line, line, lap]), 2)
    assert routes.closed.steps.max() == 49_999
    assert len(routes.closed.text.steps) < 200_000


def test_mining_that_would_not_fit_in_memory_says_what_to_change(monkeypatch):
    monkeypatch.setattr(automaton, "MOST_STATES", 5)
    with pytest.raises(WayfoldError, match="Raise min_sup"):
        mine(lettered("ABCD", "FBG"), 2)


@given(wanderings(), wanderings())
def test_trips_survive_packing_and_can_be_taken_back(trips, others):
    others = replace(others, slices=others.slices + np.arange(len(others)) % 2)
    left = Trips.unpacked(Trips.joined([others, trips, -others]).distinct().packed())
    assert sorted(sequences(left)) == sorted(sequences(trips))
    assert trips.lasts().tolist() == [one[-1] for one in sequences(trips)]
    assert len(Trips.joined([trips, -trips]).distinct()) == 0
