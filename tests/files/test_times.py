import pytest

from tests.datasets.loading import NOON


def table(*times, column="time"):
    return f"id;{column};lon;lat\n" + "".join(f"a;{time};{i};0\n" for i, time in enumerate(times))


def times_of(load, made):
    return [point[1] for point in load.points(made)]


SPELLINGS = [
    *(
        "2025-03-13T12:00:00Z",
        "2025-03-13 12:00:00",
        "2025-03-13T12:00:00.000",
        "2025-03-13 12:00",
        "2025/03/13 12:00:00",
    ),
    *(
        "2025-03-13T17:30:00+05:30",
        "2025-03-13T08:00:00-0400",
        "2025-03-13 13:00:00+01",
        "2025-03-13 12:00:00 UTC",
    ),
    *(
        "13.03.2025 12:00:00",
        "13.3.25 12:00",
        "13/03/2025 12:00",
        "3/13/2025 12:00:00 PM",
        "3/13/25 12:00",
        "13-03-2025 12:00",
    ),
    *("13 Mar 2025 12:00:00", "13-Mar-25 12:00", "March 13, 2025 12:00 PM", "Thu, 13 Mar 2025 12:00:00 GMT"),
    *("20250313T120000Z", "20250313120000", "2025-03-13 12:00:00,000", " 2025-03-13T12:00:00Z "),
    *(NOON, NOON * 1000, NOON * 10**6, NOON * 10**9, f"{NOON}.0", "1.7418672e9"),
]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_time_may_be_spelled_in_many_ways(load, spelling):
    made = load(table(spelling))
    assert (made.times, times_of(load, made)) == ("absolute", [NOON])


def test_one_column_may_mix_spellings_and_fractions(load):
    made = load(
        table(
            "2025-03-13T12:00:00Z",
            "2025-03-13T12:00:00.25Z",
            "2025-03-13T13:00:01+01:00",
            "13/03/2025 12:01",
            "soon",
        )
    )
    assert times_of(load, made) == [NOON, NOON + 0.25, NOON + 1, NOON + 60]
    assert load.rejected(made) == [(6, "unreadable time")]


def test_fractional_epoch_seconds_and_milliseconds_are_kept(load):
    assert times_of(load, load(table(f"{NOON}.125", f"{NOON},5"))) == [NOON + 0.125, NOON + 0.5]
    assert times_of(load, load(table(NOON * 1000 + 125))) == [NOON + 0.125]


def test_small_numbers_and_bare_clocks_are_relative(load):
    for text, seconds in (
        (table(0, 0.4), [0, 0.4]),
        (table(0, 400, column="time_ms"), [0, 0.4]),
        (table("0:01", "8:00:30"), [60, 28830]),
    ):
        made = load(text)
        assert (made.times, times_of(load, made)) == ("relative", seconds)


def test_day_or_month_is_refused_with_both_readings(load):
    text = table("03/04/2025 10:00", "05/04/2025 10:00")
    message = load.refusal(text)
    assert all(
        part in message
        for part in ("line 2", "3 April 2025", "4 March 2025", "--time-format '%d/%m/%Y %H:%M'")
    )
    first, second = times_of(load, load(text, time_format="%d/%m/%Y %H:%M"))
    assert second - first == 2 * 86_400


def test_a_date_in_any_file_settles_day_or_month_for_all(load):
    files = [
        load.write(table("03/12/2025 12:00"), "a.csv"),
        load.write(table("03/13/2025 12:00").replace("lat", "LAT"), "b.csv"),
    ]
    assert times_of(load, load(files)) == [NOON - 86_400, NOON]
    assert "month first" in load.refusal(table("13/03/2025 12:00", "03/14/2025 12:00"))


def test_spreadsheet_day_numbers_are_not_taken_for_seconds(load):
    text = table("45729.5", "45729.500694444")
    assert "--time-format spreadsheet" in load.refusal(text)
    assert times_of(load, load(text, time_format="spreadsheet")) == [NOON, NOON + 60]


def test_offsets_order_a_night_on_which_the_clocks_go_back(load):
    made = load(
        table(*(f"2023-10-29T02:{minute}:00+0{offset}:00" for offset in (2, 1) for minute in (15, 45)))
    )
    assert load.trajectories(made, "points, end_t - start_t") == [(4, 5400)]


def test_a_zone_applies_only_to_times_without_one(load):
    text = table("2025-03-13 13:00:00", "2025-03-13T12:01:00Z", "2025-03-30 02:30:00")
    made = load(text, timezone="Europe/Berlin")
    assert times_of(load, made) == [NOON, NOON + 60]
    assert load.rejected(made) == [(4, "local time skipped or repeated by a clock change")]
    assert any("UTC" in note and "--timezone" in note for note in load(text).notes)


@pytest.mark.parametrize("header", ["Date;Time", "Datum;Uhrzeit"])
def test_a_date_and_a_clock_in_two_columns(load, header):
    assert times_of(load, load(table("13.03.2025;12:00:00", "13.03.2025;12:01:00", column=header))) == [
        NOON,
        NOON + 60,
    ]


def test_times_under_an_unusual_name_are_found(load):
    assert (
        load(table("2025-03-13 12:00", "2025-03-13 12:01", column="received")).columns["time"] == "received"
    )


def test_an_interval_times_points_that_have_none(load):
    made = load("id,x,y\na,0,0\nb,0,0\na,,\na,2,0\n", interval="0.5s")
    assert (made.times, times_of(load, made)) == ("relative", [0, 1, 0])


def test_a_clock_that_is_a_plain_number_is_not_taken_for_seconds(load):
    text = table("20250312;1800", "20250313;600", column="date;time")
    assert "--time date,time" in load.refusal(text)
    assert times_of(load, load(text, time="date,time")) == [NOON - 18 * 3600, NOON - 6 * 3600]


def test_a_time_in_many_columns(load):
    made = load(
        table("2025;3;13;12;0", column="y;m;d;h;min"), time="y,m,d,h,min", time_format="%Y %m %d %H %M"
    )
    assert times_of(load, made) == [NOON]
