"""What only the whole load can tell about its times: their kind, and whether the day or the month is first."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from wayfold.errors import WayfoldError
from wayfold.files.times import Times, in_order, spelling_of
from wayfold.units import TimeKind

UNIT_NAMES = {"s": "seconds", "ms": "milliseconds", "us": "microseconds", "ns": "nanoseconds"}
TYPO_SHARE = 0.01


@dataclass(frozen=True)
class Cell:
    where: str
    text: str


class Calendar:
    def __init__(self, zone: str | None) -> None:
        self.notes: dict[str, None] = {}
        self.month_first = False
        self._zone = zone
        self._kinds: dict[bool, Cell] = {}
        self._timed = self._untimed = self._owed = 0
        # The rows that can only be read with the day first, and only with the month first.
        self._votes = [0, 0]
        self._witnesses: dict[int, Cell] = {}
        self._doubt: tuple[Cell, float, float] | None = None

    def observe(self, times: Times, cell: Callable[[int], Cell]) -> None:
        day_first = ~np.isnan(times.seconds)
        known = day_first
        if times.month_first is not None:
            month_first = ~np.isnan(times.month_first)
            known = day_first | month_first
            for order, only in enumerate([day_first & ~month_first, month_first & ~day_first]):
                self._votes[order] += int(np.count_nonzero(only))
                if only.any():
                    self._witnesses.setdefault(order, cell(int(only.argmax())))
            doubtful = day_first & month_first & (times.seconds != times.month_first)
            if doubtful.any() and not self._doubt:
                row = int(doubtful.argmax())
                self._doubt = (cell(row), times.seconds[row], times.month_first[row])
        if not known.any():
            return
        self._kinds.setdefault(times.absolute, cell(int(known.argmax())))
        if len(self._kinds) > 1:
            dated, counted = self._kinds[True], self._kinds[False]
            raise WayfoldError(
                f"{dated.where} has a date, {dated.text}, but {counted.where} has a relative time, "
                f"{counted.text}. Load them as two datasets, or without times with --time none."
            )
        if times.zoneless:
            zone = self._zone or "UTC. If they are local times, give --timezone"
            self.notes[f"The times carry no zone, and were read as {zone}."] = None
        if times.unit and times.absolute:
            self.notes[f"The times were read as {UNIT_NAMES[times.unit]} since 1970."] = None
        elif not times.absolute:
            self.notes[f"The times are relative: {UNIT_NAMES[times.unit or 's']}, with no date."] = None

    def count(self, timed: int, untimed: int, optional: bool) -> None:
        self._timed += timed
        self._untimed += untimed
        self._owed += 0 if optional else untimed

    def conclude(self) -> TimeKind:
        if not self._timed or (self._untimed > self._timed and not self._owed):
            some = (
                f"Only {self._timed:,} of the points have times, so all were"
                if self._timed
                else "The points were"
            )
            self.notes = {f"{some} loaded without times, in the order of their rows.": None}
            return "absent"
        if self._untimed > self._owed:
            self.notes["Points with no time were rejected. --time none keeps them, and loads no times."] = (
                None
            )
        self._settle_order()
        return "absolute" if True in self._kinds else "relative"

    def _settle_order(self) -> None:
        if min(self._votes) > TYPO_SHARE * max(self._votes):
            day, month = self._witnesses[0], self._witnesses[1]
            raise WayfoldError(
                f"{day.where} has the day first, in {day.text}, but {month.where} has the month first, in "
                f"{month.text}. Load each kind on its own with --time-format, the second with --append."
            )
        if any(self._votes):
            self.month_first = self._votes[1] > self._votes[0]
            first, witness = ("day", "month")[self.month_first], self._witnesses[self.month_first]
            self.notes[f"Dates were read with the {first} first, as {witness.text} must be."] = None
        elif self._doubt:
            cell, *readings = self._doubt
            spelling = spelling_of(cell.text) or ""
            forms = [in_order(spelling, day_first) for day_first in (True, False)]
            days = [self._day(seconds) for seconds in readings]
            raise WayfoldError(
                f"{cell.where}: {cell.text} could be {days[0]} or {days[1]}, and no row settles it. "
                f"Give --time-format '{forms[0]}' for the first, or --time-format '{forms[1]}' for the second."
            )

    def _day(self, seconds: float) -> str:
        moment = datetime.fromtimestamp(0, UTC) + timedelta(seconds=seconds)
        local = moment.astimezone(ZoneInfo(self._zone)) if self._zone else moment
        return f"{local.day} {local:%B %Y} ({local:%Y-%m-%d})"
