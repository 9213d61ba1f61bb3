from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wayfold.methods.cube.calendar import cycle_starts, time_bins
from wayfold.methods.cube.parameters import CYCLES, CubeParameters
from wayfold.methods.cube.transforms import transform
from wayfold.tracks import Tracks

ZONES = ["UTC", "Europe/Lisbon", "Asia/Kathmandu", "America/Sao_Paulo", "Pacific/Auckland"]


def plain_start(moment, cycle):
    hour = moment.replace(minute=0, second=0, microsecond=0)
    day = hour.replace(hour=0, fold=0)
    month = day.replace(day=1)
    season = (
        month.replace(month=month.month // 3 * 3) if month.month > 2 else month.replace(month.year - 1, 12)
    )
    starts = [month.replace(month=1), season, month, day - timedelta(day.weekday()), day, hour]
    return starts[CYCLES.index(cycle)].timestamp()


@given(st.integers(-600_000_000, 2_500_000_000), st.sampled_from(ZONES))
def test_cycles_and_bins_are_those_of_the_calendar(seconds, zone):
    t, moment = np.array([seconds + 0.25]), datetime.fromtimestamp(seconds, ZoneInfo(zone))
    assert [cycle_starts(t, cycle, zone)[0] for cycle in CYCLES] == [plain_start(moment, c) for c in CYCLES]
    bins = [time_bins(t, by, zone)[0] for by in ("hour", "weekday", "month")]
    assert bins == [moment.hour, moment.isoweekday(), moment.month]


@pytest.mark.parametrize(
    ("time", "heights"),
    [
        ("recorded", [3000, 3300, 4200, 50]),
        ("hour", [3000, 3300, 4200, 50]),
        ("day", [6600, 6900, 7800, 3650]),
        ("start", [0, 300, 1200, 0]),
        ("end", [-1200, -900, 0, 0]),
        ("both", [0, 0.25, 1, 0]),
    ],
)
def test_each_transformation_gives_the_known_heights(time, heights):
    tracks = Tracks.from_arrays([[(0, 0, 3000), (1, 0, 3300), (2, 0, 4200)], [(0, 0, 50)]])
    assert transform(tracks, CubeParameters(time=time, timezone="Europe/Oslo")).heights.tolist() == heights


def test_wrapping_splits_at_every_boundary_even_across_the_antimeridian():
    arrays = [
        [(0, 0, 0)],
        [(178, 0, 1800), (-174, 8, 9000), (-173, 8, 10_800), (-172, 8, 10_900)],
        [(1, 1, 5)],
    ]
    cube = transform(Tracks.from_arrays(arrays, geographic=True), CubeParameters(time="hour", wrap=True))
    assert cube.owners.tolist() == [0, 1, 1, 1, 1, 2]
    assert cube.pieces.sizes.tolist() == [1, 2, 2, 3, 2, 1]
    assert cube.heights.tolist() == [0, 1800, 3600, 0, 3600, 0, 1800, 3600, 0, 100, 5]
    assert cube.pieces.x.tolist() == [0, 178, 180, 180, -176, -176, -174, -173, -173, -172, 1]


def test_the_day_on_which_clocks_go_back_wraps_after_25_hours():
    start = datetime(2023, 10, 28, 12, tzinfo=ZoneInfo("Europe/Lisbon")).timestamp()
    tracks = Tracks.from_arrays([[(0, 0, start), (1, 0, start + 48 * 3600)]])
    cube = transform(tracks, CubeParameters(time="day", timezone="Europe/Lisbon", wrap=True))
    assert (cube.heights / 3600).tolist() == [12, 24, 0, 25, 0, 11]
