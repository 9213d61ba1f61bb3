"""A time for each vertex: from a column, from a list beside a line, from M, or by counting intervals."""

from dataclasses import replace

import numpy as np
import polars as pl

from wayfold.arrays import Floats, Ints
from wayfold.datasets import ledger as reasons
from wayfold.datasets.batch import Batch
from wayfold.datasets.calendar import Calendar, Cell
from wayfold.datasets.layout import MEASURE, Layout
from wayfold.datasets.numbering import Keys
from wayfold.datasets.options import IngestOptions
from wayfold.datasets.spill import Fixes
from wayfold.datasets.vocabulary import START_TIMES, TIMES, first_of
from wayfold.errors import WayfoldError
from wayfold.files import geometry
from wayfold.files.cells import as_text
from wayfold.files.numbers import AmbiguousError, numbers
from wayfold.files.times import RELATIVE_BELOW, Times, joined_times, read_times
from wayfold.tracks.ragged import offsets_of


class Timing:
    def __init__(self, options: IngestOptions) -> None:
        self.calendar = Calendar(options.timezone)
        self.notes: dict[str, None] = {}
        self._options = options
        self._points_seen: Ints = np.zeros(0, np.int64)

    def of(self, batch: Batch, layout: Layout, keys: Keys) -> Fixes:
        """`t`, which is NaN for a fix with no time, and `other_t` or `order` where they apply."""
        fixes = (
            self._from_columns(batch, layout) if layout.time else self._without_columns(batch, layout, keys)
        )
        timed = ~np.isnan(np.fmin(fixes["t"], fixes["other_t"]) if "other_t" in fixes else fixes["t"])
        with_time, without = (int(np.count_nonzero(which & batch.sound)) for which in (timed, ~timed))
        self.calendar.count(with_time, without, batch.traits.times_optional)
        return fixes

    def _from_columns(self, batch: Batch, layout: Layout) -> Fixes:
        if layout.time == (MEASURE,):
            return self._from_measures(batch, layout)
        cells = joined_times([batch.frame[name] for name in layout.time])
        shapes = len(layout.position.columns) == 1
        if cells.dtype.is_nested() or (
            shapes and cells.dtype == pl.String and cells.str.contains(r"^\s*\[").any()
        ):
            return self._from_lists(batch, layout, geometry.listed(cells))
        if batch.has_lines and not layout.interval:
            raise WayfoldError(
                f"Each row of {batch.file} is a whole trajectory, and {layout.time[0]} gives only its start. "
                "Give the time between its points with --interval, such as --interval 15s."
            )
        fixes = self._read(batch, layout, cells, np.arange(len(cells)), batch.found.rows)
        if layout.interval and "frame" in layout.time[0].lower():
            fixes = {"t": fixes["t"] * layout.interval}
        if layout.interval and batch.has_lines:
            if not self._options.interval:
                self.notes[
                    f"The columns are those of the Porto taxis, so points are {layout.interval:g} s apart. "
                    "If they are not, give --interval."
                ] = None
            fixes = {name: t + batch.places() * layout.interval for name, t in fixes.items()}
        return fixes

    def _without_columns(self, batch: Batch, layout: Layout, keys: Keys) -> Fixes:
        m, rows = batch.found.m, batch.found.rows
        order = {"order": numbers(batch.frame[layout.order], ".")} if layout.order else {}
        if layout.interval:
            t = np.multiply(order["order"] if order else self._counted(batch.spread(keys)), layout.interval)
            self.calendar.observe(Times(t, absolute=False), lambda _: Cell(batch.file, "from --interval"))
            return {"t": t}
        if not self._options.time:
            if m is not None and _are_epoch_times(m, rows):
                return self._from_measures(batch, layout)
            if m is not None:
                self.notes["The M coordinates were left out. If they are times, give --time m."] = None
            if batch.has_lines and (start := first_of((*START_TIMES, *TIMES), layout.attributes)):
                self.notes[
                    f"To time the points from {start}, give the time between them with --interval."
                ] = None
        return {"t": np.full(len(rows), np.nan), **order}

    def _counted(self, keys: Keys) -> Ints:
        """For each vertex, how many of its trajectory came before it. A rejected one still took its time."""
        seen = np.bincount(keys, minlength=len(self._points_seen))
        seen[: len(self._points_seen)] += self._points_seen
        self._points_seen = seen
        left = pl.DataFrame({"key": keys}).select(pl.int_range(pl.len(), 0, -1).over("key")).to_series()
        return np.asarray(seen[keys] - left.to_numpy())

    def _from_measures(self, batch: Batch, layout: Layout) -> Fixes:
        m = batch.found.m
        if m is None:
            raise WayfoldError(f"--time m asks for M coordinates, but {batch.file} has none. Leave it out.")
        self.notes["The times are the M coordinates."] = None
        return self._read(batch, layout, pl.Series("m", m), batch.found.rows, np.arange(len(m)))

    def _from_lists(self, batch: Batch, layout: Layout, lists: pl.Series) -> Fixes:
        rows, given = batch.found.rows, lists.list.len().fill_null(0).to_numpy().astype(np.int64)
        batch.reject(reasons.UNEVEN, ((given > 0) & (given != np.bincount(rows)))[rows])
        sizes = np.maximum(given, 1)
        row_of, cell_of = np.repeat(np.arange(len(sizes)), sizes), np.minimum(batch.places(), sizes[rows] - 1)
        return self._read(
            batch, layout, lists.explode(empty_as_null=True), row_of, offsets_of(sizes)[rows] + cell_of
        )

    def _read(self, batch: Batch, layout: Layout, cells: pl.Series, row_of: Ints, cell_of: Ints) -> Fixes:
        """Read cells of times. `row_of` gives each cell's row, and `cell_of` each vertex's cell."""

        def cell(index: int) -> Cell:
            return Cell(batch.where(int(row_of[index]), cells.name), str(cells[index]).strip())

        try:
            times = read_times(cells, layout.time_format, self._options.timezone, batch.mark)
        except AmbiguousError as doubt:
            raise WayfoldError(f"{cell(doubt.row).where}: {doubt}") from None
        except pl.exceptions.PolarsError as error:
            raise WayfoldError(
                f"The times in {batch.file}, column {cells.name}, cannot be read: {str(error).splitlines()[0]}. "
                "Check --time, and give --time-format as in '%d/%m/%Y %H:%M:%S'."
            ) from None
        if layout.day_first:
            times = replace(times, month_first=None)
        self.calendar.observe(times, cell)
        if (unread := times.unread).any():
            if times.clock_change is not None:
                batch.reject(reasons.CLOCK_CHANGE, (unread & times.clock_change)[cell_of], [cells], cell_of)
            batch.reject(
                reasons.BAD_TIME,
                (unread & as_text(cells).is_not_null().to_numpy())[cell_of],
                [cells],
                cell_of,
            )
        readings = {"t": times.seconds, "other_t": times.month_first}
        return {name: seconds[cell_of] for name, seconds in readings.items() if seconds is not None}


def _are_epoch_times(m: Floats, rows: Ints) -> bool:
    """M may as well hold a distance or a pressure."""
    return bool(np.nanmin(m) >= RELATIVE_BELOW) and not (np.diff(m)[np.diff(rows) == 0] < 0).any()
