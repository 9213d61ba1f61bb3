"""Time slices, which follow the clock on the wall."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from wayfold.arrays import Bools, Floats, Ints
from wayfold.errors import WayfoldError
from wayfold.methods.cube.calendar import EPOCH, hours_of_week, instant_of, on_the_clock
from wayfold.methods.movements.periods import Period
from wayfold.tracks.thresholds import DAY, HOUR
from wayfold.units import TimeKind


@dataclass(frozen=True)
class Clock:
    """Slice n begins n slices after midnight of 1 January 1970 in `timezone`, or after 0 for relative times."""

    times: TimeKind
    seconds: int = HOUR
    timezone: str = "UTC"

    def slices(self, t: Floats) -> Ints:
        if self.times == "absent":
            return np.zeros(len(t), np.int64)
        shown = on_the_clock(t, self.timezone) if self.times == "absolute" else t
        return np.floor(shown).astype(np.int64) // self.seconds

    def name(self, number: int) -> str:
        if self.times == "absolute":
            return (EPOCH + timedelta(seconds=number * self.seconds)).isoformat(" ", "minutes")
        hours, minutes = divmod(abs(number) * self.seconds // 60, 60)
        return f"{'-' * (number < 0)}{hours}:{minutes:02}"

    def start(self, number: int) -> float:
        """When a slice begins, in the dataset's seconds. An hour that the clock shows twice is one slice."""
        if self.times != "absolute":
            return float(number * self.seconds)
        return instant_of(number * self.seconds, self.timezone)

    def hours_of_week(self, slices: Ints) -> Ints:
        """From 0 at the start of Monday. Without dates, every day counts as a Monday."""
        return hours_of_week(slices * self.seconds) % (7 * 24 if self.times == "absolute" else 24)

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
