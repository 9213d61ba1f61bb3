from dataclasses import replace
from datetime import date, datetime

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from wayfold.errors import WayfoldError
from wayfold.methods.movements.clock import Clock
from wayfold.methods.movements.grid import Grid
from wayfold.methods.movements.model import Model
from wayfold.methods.movements.periods import Period
from wayfold.methods.movements.questions import PatternQuestion, Question
from wayfold.methods.movements.regions import Ground
from wayfold.methods.movements.trips import columns_and_rows
from wayfold.methods.movements.walking import MARGIN, walk
from wayfold.tracks import Tracks

UNTIMED = Clock("absent")


def walked(*fixes):
    trips, _ = walk(Tracks.from_arrays([fixes]), np.zeros(1, np.int64))
    return list(zip(*(part.tolist() for part in columns_and_rows(trips.keys()[0])), strict=True))


def model_of(arrays, geographic=False, **options):
    tracks = Tracks.from_arrays(arrays, geographic)
    grid = Grid.fitted(tracks, **options)
    made = grid.trips(tracks, UNTIMED)
    return Model(Ground(grid, made.cells), made.trips)


def test_a_step_visits_the_cells_that_it_crosses_and_takes_a_corner_in_x_first():
    assert walked((0.5, 0.5), (3.5, 0.5)) == [(0, 0), (1, 0), (2, 0), (3, 0)]
    assert walked((0.5, 0.5), (-1.5, -1.5)) == [(0, 0), (-1, 0), (-1, -1), (-2, -1), (-2, -2)]


def test_jitter_along_a_border_makes_no_steps_and_a_real_turn_back_does():
    assert walked((0.5, 0.9), (0.7, 1.2), (1.5, 1.1), (1.6, 0.9), (2.5, 0.9)) == [(0, 0), (1, 0), (2, 0)]
    assert walked((0.5, 0.5), (1.3, 0.5), (0.5, 0.5)) == [(0, 0), (1, 0), (0, 0)]
    assert walked((0.9, 0.5), (1.1, 0.5)) == walked((0.5, 0.5)) == []


@given(st.lists(st.tuples(*[st.integers(-40, 40).map(lambda n: n / 8)] * 2), min_size=2, max_size=8))
def test_a_walk_keeps_to_its_line_from_its_first_cell_to_its_last(fixes):
    cells, line = np.array(walked(*fixes)), shapely.LineString(fixes)
    if not len(cells):
        assert np.abs(np.floor(fixes[0]) + 0.5 - fixes).max() <= 0.5 + MARGIN
        return
    assert (cells[[0, -1]] == np.floor([fixes[0], fixes[-1]])).all()
    widened = shapely.box(*(cells - MARGIN - 1e-9).T, *(cells + 1 + MARGIN + 1e-9).T)
    assert shapely.intersects(widened, line).all()
    assert shapely.union_all(widened).covers(line)


def test_gaps_stops_and_jumps_end_trips_and_each_trip_takes_the_slice_of_its_start():
    x = [0, 100, 200, 300, 400, 401, 400, 401, 500, 600, 1e7, 700, 800]
    t = [0, 60, 4000, 4060, 4120, 4500, 4900, 5300, 5360, 5420, 5480, 5540, 5600]
    grid = Grid(100, -50, -50, max_gap=600, stop_radius=10, jump=10_000)
    made = grid.trips(Tracks.from_arrays([np.column_stack([x, np.zeros(len(x)), t])]), Clock("relative"))
    trips = made.trips
    assert np.column_stack([trips.slices, trips.first, trips.lasts()]).tolist() == [
        [0, 0, 1],
        [1, 2, 4],
        [1, 4, 6],
        [1, 7, 8],
    ]
    assert made.dropped == 1


def test_the_borders_keep_clear_of_a_road_along_an_axis():
    rng = np.random.default_rng(0)
    road = [np.column_stack([np.arange(0, 2001, 50), rng.normal(0, 12, 41)]) for _ in range(30)]
    model = model_of(road, cell=100)
    assert len(set(columns_and_rows(model.routes.keys)[1])) == 1


def test_a_cell_far_smaller_than_a_step_is_refused():
    with pytest.raises(WayfoldError, match=r"cell of 0\.001 m is too small.*try"):
        model_of([[(8, 50), (8.01, 50), (8.02, 50)]], True, cell=0.001)


def test_movements_cross_the_antimeridian():
    lane = np.column_stack([(np.linspace(179, 181, 41) + 180) % 360 - 180, np.full(41, 52)])
    model = model_of([lane] * 4, geographic=True)
    (best,) = model.likely(Question(origin="179,52", destination="-179.01,51.9,-178.9,52.1")).movements
    assert best.length == pytest.approx(137_000, rel=0.08)
    assert model.patterns(PatternQuestion(place="179.99,51,-179.99,53")).matching == 1


def test_worldwide_data_gives_finite_paths():
    ways = [
        np.linspace(a, b, 30)
        for a, b in [((0, 0), (60, 10)), ((-170, -20), (-100, 30)), ((120, 0), (180, 0))]
    ]
    model = model_of([*ways * 3, *[ways[0]] * 9], geographic=True)
    assert np.isfinite(model.ground.corners).all()
    assert model.likely(Question(origin="-1,-1,1,1", destination="59,9,61,11")).movements


def test_empty_answers_give_their_reasons():
    model = model_of([[(0, 0), (500, 0), (1000, 0)]] * 3, cell=100)
    assert "cannot be reached" in model.likely(Question(origin="1000,0", destination="0,0")).reason
    assert (
        "destination is outside the data" in model.likely(Question(origin="0,0", destination="0,900")).reason
    )
    assert (
        "only where traffic joins" in model.patterns(PatternQuestion(place="500,0", relation="from")).reason
    )
    triangle = Question(origin="POLYGON((-9 -9, 9 -9, 0 9, -9 -9))", destination="990,-9,1010,9")
    assert model.likely(triangle).movements[0].support == 3


@pytest.mark.parametrize(
    "place", ["", "1,2,3", "a,b", "nan,0", "2,0,1,1", "0,1,1,0", "0,95", "POLYGON((", "POINT EMPTY"]
)
def test_a_mistyped_place_is_refused(place):
    model = model_of([[(8, 50), (8.01, 50)]], True)
    with pytest.raises(WayfoldError, match=r"The origin .*Give"):
        model.likely(Question(origin=place, destination="8,50"))


def seconds(*moments):
    return np.array([datetime.fromisoformat(moment).timestamp() for moment in moments])


def test_periods_follow_the_clock_on_the_wall():
    clock = Clock("absolute", timezone="Europe/Oslo")
    mondays = clock.slices(
        seconds("2025-03-24T07:30Z", "2025-03-31T06:30Z", "2025-03-31T08:00Z", "2025-03-30T22:10Z")
    )
    assert [clock.name(number) for number in mondays[:2].tolist()] == ["2025-03-24 08:00", "2025-03-31 08:00"]
    assert clock.start(int(mondays[1])) == seconds("2025-03-31T06:00Z")[0]
    for options, expected in [
        ({"days": "Mon", "hours": "8-10"}, [1, 1, 0, 0]),
        ({"days": "sat-mon", "hours": "22-1,10"}, [0, 0, 1, 1]),
        ({"days": "weekend"}, [0, 0, 0, 0]),
        ({"hours": "0-24", "since": date(2025, 3, 31)}, [0, 1, 1, 1]),
        ({"until": date(2025, 3, 31)}, [1, 0, 0, 0]),
    ]:
        assert clock.within(Period.parse(**options), mondays).tolist() == expected
    india = replace(clock, timezone="Asia/Kolkata")
    assert india.name(int(india.slices(seconds("2025-03-24T02:40Z"))[0])) == "2025-03-24 08:00"


@pytest.mark.parametrize(
    "options", [{"days": "t"}, {"days": "mon,"}, {"hours": "8-25"}, {"hours": "8-8"}, {"hours": "8:30-9"}]
)
def test_a_mistyped_period_is_refused(options):
    with pytest.raises(WayfoldError, match="Give"):
        Clock("absolute").within(Period.parse(**options), np.arange(3))
