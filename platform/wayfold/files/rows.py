"""`Rows`: what every reader yields, whatever the format."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import polars as pl

from wayfold.errors import WayfoldError

# A file's own column names are trimmed, so these cannot clash with them.
FILE = " file"  # The index of the row's file among the sources.
LINE = " line"  # The row's line, or where a format has no lines its number, from 1.
FAULT = " fault"  # Optional: why the reader could not make sense of the row.
SHAPE = " shape"  # Optional: the geometry, in a format that has one for each row.

PLANAR, DEGREES = "planar", "EPSG:4326"
BATCH_ROWS = 400_000
BATCH_BYTES = 16_000_000


class NoTableError(WayfoldError):
    """A text file holds prose, or nothing."""


class NoPositionError(WayfoldError):
    """A table has a header, but none of its columns is known to hold a position."""

    def __init__(self, file: str, columns: Sequence[str]) -> None:
        super().__init__(
            f"{file} has no columns that hold a position. Its columns are: {', '.join(columns)[:2000]}. "
            "Name two of them with --x and --y, or one with --geometry."
        )
        self.columns = columns


@dataclass(frozen=True)
class Reading:
    """What a reader needs to know besides the file."""

    is_header: Callable[[Sequence[str]], bool]
    columns: Sequence[str] | None = None
    encoding: str | None = None
    layer: str | None = None


@dataclass(frozen=True)
class Traits:
    """What a format says about all of its rows."""

    crs: str | None = None
    decimal_comma: bool = False
    times_optional: bool = False  # A track with no times is ordinary in this format.
    local_ids: bool = False  # The ids only count the trajectories of one file.


@dataclass(frozen=True)
class Rows:
    frame: pl.DataFrame
    traits: Traits = Traits()
    share: float = 1.0  # How much of the last row's file has been read.
    notes: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        return [name for name in self.frame.columns if not name.startswith(" ")]


def plain_name(raw: str) -> str:
    """A column's name, trimmed, and in brackets if Polars would take it for a pattern."""
    name = raw.replace("\0", "").strip()
    return f"[{name}]" if name == "*" or (name.startswith("^") and name.endswith("$")) else name


def distinct_names(names: Iterable[str]) -> list[str]:
    """Trimmed column names, with a number for one that is blank or comes again."""
    found: dict[str, None] = {}
    for place, raw in enumerate(names, 1):
        name = plain_name(raw) or f"column {place}"
        while name in found:
            name = f"{name} {place}"
        found[name] = None
    return list(found)


def numbered(frame: pl.DataFrame, file: int, first: int = 1, shape: str | None = None) -> pl.DataFrame:
    """A format's own frame as the frame of `Rows`. `shape` names its geometry column."""
    names = zip(frame.columns, distinct_names(frame.columns), strict=True)
    frame = frame.rename({old: SHAPE if old == shape else new for old, new in names})
    lines = pl.int_range(first, first + len(frame), dtype=pl.Int64, eager=True)
    return frame.with_columns(lines.alias(LINE), pl.lit(file, pl.UInt32).alias(FILE))


def coalesced(batches: Iterable[Rows]) -> Iterator[Rows]:
    """Join small batches of the same kind, so that many small files cost little more than one large one."""
    waiting: list[Rows] = []
    size = 0

    def joined() -> Rows:
        frame = pl.concat([rows.frame for rows in waiting], rechunk=len(waiting) > 1)
        return replace(waiting[-1], frame=frame, notes=tuple(n for rows in waiting for n in rows.notes))

    for rows in batches:
        if waiting and (rows.traits, rows.frame.schema) != (waiting[0].traits, waiting[0].frame.schema):
            yield joined()
            waiting, size = [], 0
        waiting.append(rows)
        size += int(rows.frame.estimated_size())
        if size >= BATCH_BYTES // 4:
            yield joined()
            waiting, size = [], 0
    if waiting:
        yield joined()
