"""Time slices, which follow the clock on the wall, and the periods that choose among them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from wayfold.arrays import Bools, Floats, Ints
from wayfold.errors import WayfoldError

DAY = 86_400
EPOCH = datetime.fromisoformat("1970-01-01")  # A Thursday.
DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAY_GROUPS = {"weekdays": "mon-fri", "weekday": "mon-fri", "weekends": "sat-sun", "weekend": "sat-sun"}


@dataclass(frozen=True)
class Period:
    """Trips that begin on one of `days` (0 is Monday), in one of `spans` (seconds of the day), between two dates."""

    days: frozenset[int] | None = None
    spans: tuple[tuple[int, int], ...] | None = None
    since: date | None = None
    until: date | None = None

    @classmethod
    def parse(
        cls,
        days: str | None = None,
        hours: str | None = None,
        since: date | None = None,
        until: date | None = None,
    ) -> "Period":
        """From days such as `mon,wed-fri` and hours such as `7-9,16:30-18`. A range may wrap round."""
        weekdays = spans = None
        if days:
            named = re.sub(r"[a-z]+", lambda word: DAY_GROUPS.get(word[0], word[0]), days.lower())
            ranges = _ranges(
                named, _day, f"The days cannot be {days!r}. Give names such as mon, sat,sun or mon-fri."
            )
            weekdays = frozenset(
                (one[0] + i) % 7 for one in ranges for i in range((one[-1] - one[0]) % 7 + 1)
            )
        if hours:
            advice = f"The hours cannot be {hours!r}. Give a range such as 8-10, 22-2 or 7:30-9,16-18."
            spans = tuple(
                (one[0], one[1] if one[1:] else one[0] + 3600) for one in _ranges(hours, _time, advice)
            )
            if any(start == end for start, end in spans):
                raise WayfoldError(f"{advice} A range stops short of its end, so 8-9 is one hour.")
        if since and until and until <= since:
            raise WayfoldError(
                f"The period from {since} up to {until} is empty. Give a later date for until."
            )
        return cls(weekdays, spans, since, until)


@dataclass(frozen=True)
class Clock:
    """Slice n begins n slices after midnight of 1 January 1970 in `timezone`, or after 0 for relative times."""

    times: Literal["absolute", "relative", "absent"]
    seconds: int = 3600
    timezone: str = "UTC"

    def slices(self, t: Floats) -> Ints:
        if self.times == "absent":
            return np.zeros(len(t), np.int64)
        whole = np.floor(t).astype(np.int64)
        if self.times == "absolute" and self.timezone != "UTC":
            moments = (
                pl.Series(whole * 1000).cast(pl.Datetime("ms", "UTC")).dt.convert_time_zone(self.timezone)
            )
            whole = moments.dt.replace_time_zone(None).dt.epoch("s").to_numpy()
        return whole // self.seconds

    def name(self, number: int) -> str:
        if self.times == "absolute":
            return (EPOCH + timedelta(seconds=number * self.seconds)).isoformat(" ", "minutes")
        hours, minutes = divmod(abs(number) * self.seconds // 60, 60)
        return f"{'-' * (number < 0)}{hours}:{minutes:02}"

    def start(self, number: int) -> float:
        """When a slice begins, in the dataset's seconds. An hour that the clock shows twice is one slice."""
        if self.times != "absolute":
            return float(number * self.seconds)
        return (
            (EPOCH + timedelta(seconds=number * self.seconds))
            .replace(tzinfo=ZoneInfo(self.timezone))
            .timestamp()
        )

    def hours_of_week(self, slices: Ints) -> Ints:
        """From 0 at the start of Monday. Without dates, every day counts as a Monday."""
        hours = slices * self.seconds // 3600
        return (hours + 24 * EPOCH.weekday()) % (7 * 24) if self.times == "absolute" else hours % 24

    def objection(self, period: Period) -> str | None:
        """Why no slice can be in the period, whatever the trips."""
        if self.times == "absent" and period != Period():
            return (
                "The dataset has no times, so all its trips are one slice. Ask without days, hours or dates."
            )
        if self.times == "relative" and period != Period(spans=period.spans):
            return "The dataset's times are relative, so it has no days or dates. Ask by hours alone, counted from 0."
        return None

    def within(self, period: Period, slices: Ints) -> Bools:
        day, second = np.divmod(slices * self.seconds, DAY)
        chosen = np.full(len(slices), self.objection(period) is None)
        if period.days:
            chosen &= np.isin(self.hours_of_week(slices) // 24, list(period.days))
        if period.spans:
            if self.times != "absent" and any(edge % self.seconds for span in period.spans for edge in span):
                raise WayfoldError(
                    f"Those hours cut through this run's slices, which last {self.seconds // 60} minutes. "
                    "Give hours that fall between slices, or run again with a smaller slice_minutes."
                )
            chosen &= np.any(
                [(second - start) % DAY < ((end - start) % DAY or DAY) for start, end in period.spans], 0
            )
        if period.since:
            chosen &= day >= (period.since - EPOCH.date()).days
        if period.until:
            chosen &= day < (period.until - EPOCH.date()).days
        return chosen


def _ranges(text: str, read: Callable[[str], int], advice: str) -> list[list[int]]:
    try:
        return [[read(end.strip()) for end in part.split("-", 1)] for part in text.split(",")]
    except ValueError:
        raise WayfoldError(advice) from None


def _day(name: str) -> int:
    (number,) = (number for number, day in enumerate(DAYS) if len(name) > 1 and day.startswith(name))
    return number


def _time(text: str) -> int:
    match = re.fullmatch(r"(\d\d?)(?::([0-5]\d))?", text)
    if not match or (seconds := int(match[1]) * 3600 + int(match[2] or 0) * 60) > DAY:
        raise ValueError(text)
    return seconds
