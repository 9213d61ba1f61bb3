"""Epoch seconds on the calendar of a time zone."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.tracks.thresholds import DAY, HOUR

EPOCH = datetime(1970, 1, 1)  # noqa: DTZ001 (a reading of a clock, in any zone)
QUARTER_HOUR = 900
KNOWN_SECONDS = (-62_100_000_000, 253_400_000_000)  # Within the years 1 to 9999.


def on_the_clock(t: Floats, zone: str) -> Floats:
    """The seconds since 1970 that a clock in the zone shows. Clocks change on a quarter hour."""
    if zone == "UTC":
        return t
    quarters, index = np.unique(t.clip(*KNOWN_SECONDS) // QUARTER_HOUR, return_inverse=True)
    place, epoch = ZoneInfo(zone), EPOCH.replace(tzinfo=UTC)
    moments = (epoch + timedelta(seconds=QUARTER_HOUR * quarter) for quarter in quarters.tolist())
    ahead = [(moment.astimezone(place).utcoffset() or timedelta()).total_seconds() for moment in moments]
    return t + np.take(np.array(ahead, np.float64), index)


def instant_of(clock: float, zone: str) -> float:
    """When a clock in the zone first shows so many seconds since 1970."""
    return (EPOCH + timedelta(seconds=clock)).replace(tzinfo=ZoneInfo(zone)).timestamp()


def hours_of_week(clock: Floats | Ints) -> Ints:
    """From 0 at the start of Monday."""
    return ((clock // HOUR).astype(np.int64) + 24 * EPOCH.weekday()) % (7 * 24)


def cycle_starts(t: Floats, cycle: str, zone: str) -> Floats:
    """When the cycle that holds each time began. Weeks begin on Monday, and seasons on 1 March, June and so on."""
    clock = on_the_clock(t, zone)
    if cycle == "hour":
        return np.round(t - clock % HOUR)
    days = (clock // DAY).astype(np.int64)
    if cycle == "week":
        days -= hours_of_week(clock) // 24
    elif cycle != "day":
        months = _months(days)
        months -= (months + 1) % 3 if cycle == "season" else months % 12 if cycle == "year" else 0
        days = months.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)
    distinct, index = np.unique(days, return_inverse=True)
    return np.array([instant_of(day * DAY, zone) for day in distinct.tolist()])[index]


def time_bins(t: Floats, by: str, zone: str) -> Ints:
    """The hour from 0, the weekday from 1 for Monday, or the month from 1."""
    clock = on_the_clock(t, zone)
    if by == "month":
        return _months((clock // DAY).astype(np.int64)) % 12 + 1
    return hours_of_week(clock) % 24 if by == "hour" else hours_of_week(clock) // 24 + 1


def _months(days: Ints) -> Ints:
    return days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
