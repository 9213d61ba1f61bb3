"""The first pass of a load: rows become fixes that wait in the spill, or go to the ledger."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from wayfold.arrays import Bools, Floats, Ints
from wayfold.datasets import layout as layouts
from wayfold.datasets import ledger as reasons
from wayfold.datasets.calendar import Calendar, Cell
from wayfold.datasets.coordinates import Coordinates
from wayfold.datasets.descriptions import LABEL, OBJECT, Descriptions
from wayfold.datasets.inputs import Inputs
from wayfold.datasets.layout import MEASURE, Layout, Position
from wayfold.datasets.ledger import Ledger
from wayfold.datasets.numbering import Keys, Numbering
from wayfold.datasets.options import IngestOptions
from wayfold.datasets.spill import Fixes, Spill, taken
from wayfold.datasets.vocabulary import ATTRIBUTE_PREFIX
from wayfold.errors import WayfoldError
from wayfold.files import geometry, limits
from wayfold.files.cells import as_text
from wayfold.files.geometry import Vertices
from wayfold.files.numbers import AmbiguousError, numbers
from wayfold.files.rows import DEGREES, FAULT, FILE, LINE, Rows, plain_name
from wayfold.files.times import RELATIVE_BELOW, Times, joined_times, read_times
from wayfold.tracks.ragged import offsets_of

TOTALS = r"(?i)^((grand )?totals?|sum|summe|gesamt):?$"


class Intake:
    def __init__(
        self,
        inputs: Inputs,
        options: IngestOptions,
        ledger: Ledger,
        spill: Spill,
        earlier: Mapping[str, Sequence[str]],
    ) -> None:
        self.options, self.ledger, self.spill = options, ledger, spill
        self.coordinates, self.calendar = Coordinates(), Calendar(options.timezone)
        self.numbering, self.descriptions = Numbering(), Descriptions()
        self.layouts: dict[Any, Layout] = {}
        self.notes: dict[str, None] = {}
        self.local_ids = False
        self.stems, self.users = (
            pl.Series(inputs.stems, dtype=pl.String),
            pl.Series(inputs.users, dtype=pl.String),
        )
        self.rows_seen = np.zeros(len(inputs.stems), np.int64)
        self.points_seen: Ints = np.zeros(0, np.int64)
        self.earlier = earlier

    def add(self, rows: Rows) -> None:
        self.notes |= dict.fromkeys(rows.notes)
        if len(rows.frame):
            _Batch(self, rows).take_in()


class _Batch:
    """One batch of rows on its way in. Its arrays have an item for each vertex."""

    def __init__(self, intake: Intake, rows: Rows) -> None:
        self.intake, self.rows, self.frame, options = intake, rows, rows.frame, intake.options
        self.file: str = intake.ledger.files[self.frame[FILE][0]]
        limits.require_few_columns(self.file, len(rows.columns))
        self.mark = {"point": ".", "comma": ",", None: None}[options.decimal]
        position = layouts.choose_position(rows, options, self.file)
        self.crs = options.crs or rows.traits.crs or (DEGREES if position.degrees else None)
        if position.degrees and len(position.columns) == 2:
            self.crs = options.crs or DEGREES  # The file's own CRS is that of its geometry.
        self.found = self._vertices(position)
        if self.found.srid and not options.crs:
            self.crs = f"EPSG:{self.found.srid}"
        self.lines = len(self.found.rows) > len(self.frame)
        kind = (tuple(rows.columns), position, self.lines)
        if kind not in intake.layouts:
            intake.layouts[kind] = layouts.choose(
                rows, position, self.lines, options, self.file, intake.earlier
            )
        self.layout = intake.layouts[kind]
        self.sound: Bools = ~geometry.seams(self.found)
        self.files, self.numbers = (self._spread(self.frame[name].to_numpy()) for name in (FILE, LINE))

    def take_in(self) -> None:
        intake, layout, found = self.intake, self.layout, self.found
        intake.ledger.read += int(np.count_nonzero(self.sound))
        intake.local_ids |= self.rows.traits.local_ids
        if FAULT in self.frame.columns:
            for fault in self.frame[FAULT].drop_nulls().unique(maintain_order=True):
                self._reject(fault, self._spread(self.frame[FAULT].eq_missing(fault).to_numpy()))
        unread = np.isnan(found.x) | np.isnan(found.y)
        self._reject(reasons.NO_POSITION, self._blank(unread, layout.position.columns))
        self._reject(reasons.BAD_POSITION, unread, layout.position.columns)
        x, y, possible = intake.coordinates.convert(found.x, found.y, self.crs, layout.ais, self.file)
        self._reject(reasons.OUT_OF_RANGE, ~possible, layout.position.columns)
        ids = self._ids()
        if ids.has_nulls():
            self._reject(reasons.NO_ID, self._spread(ids.is_null().to_numpy()))
        self._reject(
            reasons.LONG_ID, self._spread((ids.str.len_bytes() > limits.ID_BYTES).fill_null(False).to_numpy())
        )
        self._reject(reasons.TOTALS, self._spread(self._totals(ids)), layout.id)
        keys = intake.numbering.keys(ids)
        fixes = {
            "key": self._spread(keys),
            "x": x,
            "y": y,
            "file": self.files,
            "line": self.numbers,
            **self._times(keys),
        }
        files, described = self.frame[FILE].to_numpy(), self._description()
        if not self.sound.all():
            fixes = taken(fixes, self.sound)
            kept = np.bincount(found.rows[self.sound], minlength=len(keys)) > 0
            keys, ids, files = keys[kept], ids.filter(kept), files[kept]
            described = {name: column.filter(kept) for name, column in described.items()}
        if layout.interval and not layout.time:
            intake.calendar.observe(
                Times(fixes["t"], absolute=False), lambda _: Cell(self.file, "from --interval")
            )
        untimed = int(np.count_nonzero(np.isnan(fixes["t"]) & np.isnan(fixes.get("other_t", fixes["t"]))))
        intake.calendar.count(len(fixes["t"]) - untimed, untimed, self.rows.traits.times_optional)
        if len(keys):
            intake.spill.add(fixes)
            longest = int(intake.spill.sizes[keys].argmax())
            limits.require_few_points(ids[longest], intake.spill.sizes[keys[longest]])
            sizes = np.unique(found.rows[self.sound], return_counts=True)[1] if self.lines else None
            intake.descriptions.add(keys, ids, files, described, sizes)

    def _spread(self, values: Any) -> Any:
        """A value for each row as a value for each vertex."""
        return values[self.found.rows] if self.lines else values

    def _where(self, row: int, column: str) -> str:
        file = self.intake.ledger.files[self.frame[FILE][row]]
        return f"{file}, line {self.frame[LINE][row]}, column {column.strip()}"

    def _reject(self, reason: str, unsound: Bools, columns: Sequence[str] = ()) -> None:
        chosen = np.flatnonzero(unsound & self.sound)
        if len(chosen):
            cells = [
                as_text(self.frame[name].gather(self.found.rows[chosen])).str.head(100) for name in columns
            ]
            values = (
                pl.select(pl.concat_str(cells, separator=", ", ignore_nulls=True)).to_series()
                if cells
                else None
            )
            self.intake.ledger.reject(reason, self.files[chosen], self.numbers[chosen], values)
            self.sound[chosen] = False

    def _blank(self, among: Bools, columns: Sequence[str]) -> Bools:
        """Those of the given vertices for which one of the columns holds nothing."""
        blank, chosen = np.zeros(len(among), bool), np.flatnonzero(among)
        for name in columns if len(chosen) else ():
            cells = self.frame[name].gather(self.found.rows[chosen])
            if cells.dtype == pl.List:
                filled = cells.list.len() > 0
            elif cells.dtype == pl.Binary or cells.dtype.is_nested():
                filled = cells.is_not_null()
            else:
                filled = ~as_text(cells).str.contains(r"(?i)^(\[\s*\]|.*EMPTY|n/?a|nan|nat|null|none)$")
            blank[chosen] |= ~filled.fill_null(False).to_numpy()
        return blank

    def _vertices(self, position: Position) -> Vertices:
        likely = "," if self.rows.traits.decimal_comma else None
        axes = []
        for name in position.columns:
            try:
                if len(position.columns) == 1:
                    return geometry.vertices(self.frame[name])
                axes.append(numbers(self.frame[name], self.mark, likely, small=self.crs == DEGREES))
            except AmbiguousError as doubt:
                raise WayfoldError(f"{self._where(doubt.row, name)}: {doubt}") from None
            except (ValueError, pl.exceptions.PolarsError) as error:
                raise WayfoldError(
                    f"{self.file}, column {name.strip()}: {str(error).splitlines()[0]}"
                ) from None
        return Vertices(np.arange(len(self.frame)), axes[0], axes[1], np.zeros(0, bool))

    def _cells(self, name: str) -> pl.Series:
        return self.intake.stems.gather(self.frame[FILE]) if name == FILE else self.frame[name]

    def _ids(self) -> pl.Series:
        if not self.layout.id:
            return self._counted_ids()
        parts = [self._cells(name) if name == FILE else as_text(self.frame[name]) for name in self.layout.id]
        if len(parts) == 1:
            return parts[0]
        # Escaped, so that a/b with c stays apart from a with b/c.
        escaped = [part.str.replace_many(["\\", "/"], ["\\\\", "\\/"]).fill_null("") for part in parts]
        ids = pl.select(pl.concat_str(escaped, separator="/")).to_series()
        return ids.set(ids == "/" * (len(parts) - 1), None)

    def _totals(self, ids: pl.Series) -> Bools:
        """The last row of a file, where a spreadsheet has summed the columns. Planar sums pass for a position."""
        last = np.diff(self.frame[FILE].to_numpy(), append=-1) != 0
        if (
            self.layout.id in ((), (FILE,), ("trajectory",))
            or not ids.filter(last).str.contains(TOTALS).any()
        ):
            return np.zeros(len(ids), bool)
        alone = ids.str.contains(TOTALS).fill_null(False).to_numpy() & ~ids.eq_missing(ids.shift()).to_numpy()
        return np.asarray(last & alone)

    def _counted_ids(self) -> pl.Series:
        """The file's name, with the row's number where the file has several."""
        files, seen = self.frame[FILE].to_numpy(), self.intake.rows_seen
        place = seen[files] + np.arange(len(files)) - np.searchsorted(files, files) + 1
        np.add.at(seen, files, 1)
        stems = self._cells(FILE)
        return stems.zip_with(pl.Series(seen[files] == 1), stems + "/" + pl.Series(place).cast(pl.String))

    def _description(self) -> dict[str, pl.Series]:
        layout, users = self.layout, self.intake.users
        columns = {
            plain_name(name.removeprefix(ATTRIBUTE_PREFIX)) or name: self.frame[name]
            for name in layout.attributes
        }
        if self.rows.traits.decimal_comma or self.mark == ",":
            for name, column in columns.items():
                if column.dtype == pl.String and column.str.contains(",", literal=True).any():
                    columns[name] = column.str.replace(r"^\s*(-?\d+),(\d+)\s*$", "${1}.${2}")
        if layout.object and (layout.object,) != layout.id:
            columns[OBJECT] = self._cells(layout.object)
        elif users.count():
            columns[OBJECT] = users.gather(self.frame[FILE])
        if layout.label:
            columns[LABEL] = self._cells(layout.label)
        return columns

    def _times(self, keys: Keys) -> Fixes:
        """`t`, which is NaN for a fix with no time, and `other_t` or `order` where they apply."""
        layout, count = self.layout, len(self.found.rows)
        if layout.order:
            order = numbers(self.frame[layout.order], ".")
            return {"t": order * (layout.interval or np.nan), "order": order}
        if layout.time == (MEASURE,) or (
            not self.intake.options.time and not layout.time and self._measures_time()
        ):
            if self.found.m is None:
                raise WayfoldError(
                    f"--time m asks for M coordinates, but {self.file} has none. Leave it out."
                )
            self.intake.notes["The times are the M coordinates."] = None
            return self._read_times(pl.Series("m", self.found.m), self.found.rows, np.arange(count))
        if not layout.time:
            if layout.interval:
                return {"t": self._counted(keys) * layout.interval}
            if self.found.m is not None:
                self.intake.notes["The M coordinates were left out. If they are times, give --time m."] = None
            return {"t": np.full(count, np.nan)}
        cells = joined_times([self.frame[name] for name in layout.time])
        if cells.dtype.is_nested() or (
            len(layout.position.columns) == 1 and as_text(cells).str.starts_with("[").any()
        ):
            return self._listed_times(geometry.listed(cells))
        if self.lines and not layout.interval:
            raise WayfoldError(
                f"Each row of {self.file} is a whole trajectory, and {layout.time[0]} gives only its start. "
                "Give the time between its points with --interval, such as --interval 15s."
            )
        fixes = self._read_times(cells, np.arange(len(cells)), self.found.rows if self.lines else slice(None))
        if self.lines and layout.interval:
            return {name: t + self._places() * layout.interval for name, t in fixes.items()}
        return (
            {"t": fixes["t"] * layout.interval}
            if layout.interval and "frame" in layout.time[0].lower()
            else fixes
        )

    def _counted(self, keys: Keys) -> Ints:
        """For each vertex, how many of its trajectory came before it. A rejected one still took its time."""
        keys, seen = self._spread(keys), self.intake.points_seen
        self.intake.points_seen = np.bincount(keys, minlength=len(seen))
        self.intake.points_seen[: len(seen)] += seen
        left = pl.DataFrame({"key": keys}).select(pl.int_range(pl.len(), 0, -1).over("key")).to_series()
        return np.asarray(self.intake.points_seen[keys] - left.to_numpy())

    def _places(self) -> Ints:
        """For each vertex, its index within its row."""
        rows = self.found.rows
        return np.arange(len(rows)) - offsets_of(np.bincount(rows))[rows]

    def _measures_time(self) -> bool:
        """Whether M holds epoch times. It may as well hold a distance or a pressure."""
        m, rows = self.found.m, self.found.rows
        if m is None or np.nanmin(m) < RELATIVE_BELOW:
            return False
        return not (np.diff(m)[np.diff(rows) == 0] < 0).any()

    def _listed_times(self, lists: pl.Series) -> Fixes:
        rows, given = self.found.rows, lists.list.len().fill_null(0).to_numpy().astype(np.int64)
        self._reject(reasons.UNEVEN, ((given > 0) & (given != np.bincount(rows)))[rows])
        sizes = np.maximum(given, 1)
        cell_of = offsets_of(sizes)[rows] + np.minimum(self._places(), sizes[rows] - 1)
        return self._read_times(
            lists.explode(empty_as_null=True), np.repeat(np.arange(len(sizes)), sizes), cell_of
        )

    def _read_times(self, cells: pl.Series, row_of: Ints, cell_of: Ints | slice) -> Fixes:
        """Read cells of times. `row_of` gives each cell's row, and `cell_of` each vertex's cell."""

        def cell(index: int) -> Cell:
            return Cell(self._where(int(row_of[index]), cells.name), str(cells[index]).strip())

        spelling = self.layout.time_format
        try:
            times: Times = read_times(cells, spelling, self.intake.options.timezone, self.mark)
        except AmbiguousError as doubt:
            raise WayfoldError(f"{cell(doubt.row).where}: {doubt}") from None
        except pl.exceptions.PolarsError as error:
            raise WayfoldError(
                f"The times in {self.file}, column {cells.name}, cannot be read: {str(error).splitlines()[0]}. "
                "Check --time, and give --time-format as in '%d/%m/%Y %H:%M:%S'."
            ) from None
        if self.layout.day_first:
            times = replace(times, month_first=None)
        self.intake.calendar.observe(times, cell)
        readings: dict[str, Floats] = {"t": times.seconds}
        if times.month_first is not None:
            readings["other_t"] = times.month_first
        unread = times.unread
        if unread.any():
            texts = as_text(cells)
            changed = np.zeros(len(cells), bool) if times.clock_change is None else times.clock_change
            for reason, unsound in (
                (reasons.CLOCK_CHANGE, changed),
                (reasons.BAD_TIME, texts.is_not_null().to_numpy()),
            ):
                chosen = np.flatnonzero((unread & unsound)[cell_of] & self.sound)
                values = texts.gather(np.arange(len(cells))[cell_of][chosen])
                self.intake.ledger.reject(reason, self.files[chosen], self.numbers[chosen], values)
                self.sound[chosen] = False
        return {name: seconds[cell_of] for name, seconds in readings.items()}
