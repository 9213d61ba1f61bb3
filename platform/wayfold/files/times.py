"""Times as people write them, turned into seconds.

A spelling is worked out from one cell and then applied to the whole column by Polars; the cells that are
left over get the same treatment, so a column may mix spellings.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import polars as pl

from wayfold.arrays import Bools, Floats, Ints
from wayfold.files.cells import as_text
from wayfold.files.numbers import AmbiguousError, numbers

UNITS = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
SPREADSHEET = "spreadsheet"
SPREADSHEET_1970 = 25_569
RELATIVE_BELOW = 1e8
YEAR_1000, YEAR_10000 = -30_610_224_000, 253_402_300_800
SPELLINGS_TRIED = 40

# `%a` and `%z` stand for themselves; {0} is the first group. FIRST and SECOND are the day and the month,
# in an order that the spelling does not tell.
FIRST, SECOND = "<1>", "<2>"
DATES = [
    (r"\d{4}([-/.:])\d\d?[-/.:]\d\d?", "%Y{0}%m{0}%d"),
    (r"\d\d?\.( ?)\d\d?\. ?\d{4}", "%d.{0}%m.{0}%Y"),
    (r"\d\d?\.\d\d?\.\d\d", "%d.%m.%y"),
    (r"\d\d?([-/])\d\d?[-/]\d{4}", FIRST + "{0}" + SECOND + "{0}%Y"),
    (r"\d\d?([-/])\d\d?[-/]\d\d", FIRST + "{0}" + SECOND + "{0}%y"),
    (r"\d\d?([- /]?)[A-Za-z]{3,9}[- /]?\d{4}", "%d{0}%B{0}%Y"),
    (r"\d\d?([- /])[A-Za-z]{3,9}[- /]\d\d", "%d{0}%B{0}%y"),
    (r"[A-Za-z]{3}, \d\d? [A-Za-z]{3} \d{4}", "%a, %d %B %Y"),
    (r"[A-Za-z]{3,9} \d\d?(,?) \d{4}", "%B %d{0} %Y"),
    (r"(?:19|20)\d{6}", "%Y%m%d"),
]
CLOCKS = [
    (r"([T_]|,? +)\d\d?:\d\d:\d\d", "{0}%H:%M:%S"),
    (r"([T_]|,? +)\d\d?:\d\d:\d\d\.\d+", "{0}%H:%M:%S%.f"),
    (r"([T_]|,? +)\d\d?:\d\d:\d\d,\d{3}", "{0}%H:%M:%S,%3f"),
    (r"([T_]|,? +)\d\d?:\d\d", "{0}%H:%M"),
    (r"(,? +)\d\d?:\d\d:\d\d(?:\.\d+)?( ?)[AaPp][Mm]", "{0}%I:%M:%S%.f{1}%p"),
    (r"(,? +)\d\d?:\d\d( ?)[AaPp][Mm]", "{0}%I:%M{1}%p"),
    (r"([T_ ]?)\d{6}", "{0}%H%M%S"),
    (r"([T_ ]?)\d{4}", "{0}%H%M"),
    ("", ""),
]
ZONES = [
    ("", ""),
    (r"( ?(?:Z|UTC|GMT))", "{0}"),
    (r"( ?(?:UTC|GMT)?)[-+]\d\d(?::?\d\d)?( UTC)?", "{0}%#z{1}"),
]
NUMERIC = r"^[-+]?(\d{1,3}([.,'\u2019\s]\d{3})+|\d*)([.,]\d*)?([eE][-+]?\d+)?$"
COMPACT_DATE = r"^(19|20)\d\d(0[1-9]|1[0-2])([0-2]\d|3[01])(([01]\d|2[0-3])([0-5]\d){1,2})"
CLOCK_ALONE = r"^(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?$"


@dataclass(frozen=True)
class Times:
    """Seconds for each cell, and NaN where there are none."""

    seconds: Floats
    absolute: bool
    month_first: Floats | None = None  # The other reading, where `seconds` takes the day to come first.
    zoneless: bool = False
    unit: str | None = None
    clock_change: Bools | None = None  # Local times that happen twice, or never.

    @property
    def unread(self) -> Bools:
        """The cells that have no reading at all."""
        return np.isnan(self.seconds if self.month_first is None else np.fmin(self.seconds, self.month_first))


def read_times(column: pl.Series, spelling: str | None, zone: str | None, mark: str | None = None) -> Times:
    """`spelling` is a strftime format or a unit, and `zone` is for times that carry none."""
    if column.dtype in (pl.Datetime, pl.Date):
        moments = column.cast(pl.Datetime("us")) if column.dtype == pl.Date else column
        zoneless = getattr(moments.dtype, "time_zone", None) is None
        seconds, changed = _seconds(moments, zone if zoneless else None)
        return Times(seconds, True, zoneless=zoneless, clock_change=changed)
    if column.dtype in (pl.Duration, pl.Time):
        return Times(column.cast(pl.Duration("ns")).to_physical().to_numpy() / 1e9, False)
    if spelling and "%" in spelling:
        return _read_text(as_text(column), spelling, zone)
    sample = as_text(column.drop_nulls().gather_every(len(column) // 200 + 1)).drop_nulls()
    is_date = "date" in column.name.lower()
    compact = not spelling and _mostly(sample, COMPACT_DATE + ("?$" if is_date else "$"), 0.95)
    if spelling or (not compact and _mostly(sample, NUMERIC)):
        return _read_numbers(column, spelling, zone, mark)
    if _mostly(sample, CLOCK_ALONE):
        parts = as_text(column).str.extract_groups(CLOCK_ALONE).struct.unnest().cast(pl.Float64)
        return Times(
            parts.select(pl.nth(0) * 3600 + pl.nth(1) * 60 + pl.nth(2).fill_null(0)).to_series().to_numpy(),
            False,
        )
    return _read_text(column if column.dtype == pl.String else as_text(column), None, zone)


def joined_times(columns: Sequence[pl.Series]) -> pl.Series:
    """One column from a date and a clock, or from more parts, with spaces between them."""
    if len(columns) == 1:
        return columns[0]
    parts = [as_text(column) for column in columns]
    if len(parts) == 2 and parts[1].str.contains(r"^\d+$").all():  # As a number, 0600 has become 600.
        parts[1] = parts[1].str.zfill(6 if (parts[1].str.len_bytes() > 4).any() else 4)
    parts[0] = parts[0].str.replace(r"[ T]00:00:00$", "")
    return pl.select(pl.concat_str(parts, separator=" ")).to_series()


def _mostly(sample: pl.Series, pattern: str, share: float = 0.5) -> bool:
    return sample.str.contains(pattern).sum() > share * len(sample)


def _read_numbers(column: pl.Series, unit: str | None, zone: str | None, mark: str | None) -> Times:
    values = numbers(column, mark)
    values = np.where(np.isfinite(values), values, np.nan)
    known = values[~np.isnan(values)]
    if not len(known):
        return Times(values, False)
    if unit == SPREADSHEET:
        milliseconds = pl.Series(np.rint((values - SPREADSHEET_1970) * 86_400_000), nan_to_null=True)
        return read_times(milliseconds.cast(pl.Int64, strict=False).cast(pl.Datetime("ms")), None, zone)
    typical = float(np.median(np.abs(known[:: len(known) // 1000 + 1])))
    if not unit:
        _refuse_spreadsheet_days(column, values, known)
        unit = next((name for name, per_second in UNITS.items() if typical < 1e10 * per_second), "ns")
    seconds = values / UNITS[unit]
    if typical / UNITS[unit] < RELATIVE_BELOW:
        return Times(np.where(np.abs(seconds) < YEAR_10000, seconds, np.nan), False, unit=unit)
    # Receivers write 0 while they have no time. Whole microseconds survive every format that is exported.
    usable = (seconds > YEAR_1000) & (seconds < YEAR_10000) & (values != 0)
    return Times(np.where(usable, np.rint(values * (1e6 / UNITS[unit])) / 1e6, np.nan), True, unit=unit)


def _refuse_spreadsheet_days(column: pl.Series, values: Floats, known: Floats) -> None:
    """Days since 1900 look like seconds, but for their range and their long fractions."""
    if known.min() < 30_000 or known.max() > 55_000:
        return
    if "date" in column.name.lower() or np.abs(known * 1000 - np.rint(known * 1000)).max() > 1e-3:
        row = int(np.argmax(~np.isnan(values)))
        day = np.datetime64(int(values[row]) - SPREADSHEET_1970, "D")
        raise AmbiguousError(
            row,
            f"{column[row]} could be seconds, or a spreadsheet's number for {day}. "
            f"Give --time-format s for the first, or --time-format {SPREADSHEET} for the second.",
        )


def spelling_of(text: str) -> str | None:
    """The format of one cell, with FIRST and SECOND where the day and the month could be either way round."""
    for date_pattern, date_format in DATES:
        if date := re.match(date_pattern, text):
            for (clock_pattern, clock_format), (zone_pattern, zone_format) in product(CLOCKS, ZONES):
                clock = re.match(clock_pattern, text[date.end() :])
                if clock and (zone := re.fullmatch(zone_pattern, text[date.end() + clock.end() :])):
                    parts = ((date_format, date), (clock_format, clock), (zone_format, zone))
                    return "".join(form.format(*match.groups("")) for form, match in parts)
    return None


def in_order(spelling: str, day_first: bool) -> str:
    first, second = ("%d", "%m") if day_first else ("%m", "%d")
    return spelling.replace(FIRST, first).replace(SECOND, second)


def _read_text(text: pl.Series, given: str | None, zone: str | None) -> Times:
    first = next(iter(text.drop_nulls().head(1)), "")
    spelling = given or spelling_of(first.strip()) or "%Y-%m-%d"
    times = _read_as(text, spelling, zone)
    tried: set[str] = set()
    left = np.flatnonzero(times.unread & text.is_not_null().to_numpy())
    while len(left) and len(tried) < SPELLINGS_TRIED:
        rest = as_text(text.gather(left))
        spellings = [given] if given else map(spelling_of, _examples(rest))
        if not (spelling := next((one for one in spellings if one and one not in tried), "")):
            break
        tried.add(spelling)
        more = _read_as(rest, spelling, zone)
        times, left = _filled_in(times, left, more), left[more.unread]
    return times


def _examples(text: pl.Series) -> Iterator[str]:
    """A cell of each shape. The first is usually enough, and needs no search."""
    cells = text.drop_nulls()
    yield from cells.head(1)
    yield from cells.filter(cells.str.replace_all(r"\d", "0").is_first_distinct()).head(1000)


def _read_as(text: pl.Series, spelling: str, zone: str | None) -> Times:
    zoneless = not re.search(r"%[#:]*z|%s|%\+|Z$|UTC$|GMT$", spelling)
    (seconds, changed), *other = (
        _seconds(
            text.str.to_datetime(form, time_unit="us", strict=False, cache=False), zone if zoneless else None
        )
        for form in dict.fromkeys([in_order(spelling, True), in_order(spelling, False)])
    )
    times = Times(
        seconds,
        True,
        other[0][0] if other else None,
        clock_change=changed | other[0][1] if other else changed,
    )
    return replace(times, zoneless=zoneless and not times.unread.all())


def _filled_in(times: Times, rows: Ints, more: Times) -> Times:
    month_first = times.month_first
    if month_first is not None or more.month_first is not None:
        month_first = times.seconds.copy() if month_first is None else month_first
        month_first[rows] = more.seconds if more.month_first is None else more.month_first
    times.seconds[rows] = more.seconds
    if times.clock_change is not None and more.clock_change is not None:
        times.clock_change[rows] |= more.clock_change
    return replace(times, month_first=month_first, zoneless=times.zoneless or more.zoneless)


def _seconds(moments: pl.Series, zone: str | None) -> tuple[Floats, Bools]:
    """Seconds since 1970, and which local times are not one instant."""
    placed = moments.dt.replace_time_zone(zone, ambiguous="null", non_existent="null") if zone else moments
    seconds = placed.dt.epoch("us").to_numpy() / 1e6
    seconds[(seconds < YEAR_1000) | (seconds >= YEAR_10000)] = np.nan
    return seconds, (placed.is_null() & moments.is_not_null()).to_numpy()


def iso_text(seconds: Floats) -> pl.Series:
    """Absolute times in ISO 8601, with a fraction only where there is one."""
    moments = pl.Series(np.rint(seconds * 1e6).astype(np.int64)).cast(pl.Datetime("us"))
    return moments.dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ")
