"""Days, hours and dates as users give them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from wayfold.errors import WayfoldError
from wayfold.tracks.thresholds import DAY, HOUR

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
    ) -> Period:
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
                (one[0], one[1] if one[1:] else one[0] + HOUR) for one in _ranges(hours, _time, advice)
            )
            if any(start == end for start, end in spans):
                raise WayfoldError(f"{advice} A range stops short of its end, so 8-9 is one hour.")
        if since and until and until <= since:
            raise WayfoldError(
                f"The period from {since} up to {until} is empty. Give a later date for until."
            )
        return cls(weekdays, spans, since, until)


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
    if not match or (seconds := int(match[1]) * HOUR + int(match[2] or 0) * 60) > DAY:
        raise ValueError(text)
    return seconds
