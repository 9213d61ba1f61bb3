"""One batch of rows on its way in, as vertices, each of which is sound until it is rejected."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from wayfold.arrays import Bools, Floats, Ints
from wayfold.datasets import ledger as reasons
from wayfold.datasets.coordinates import Coordinates
from wayfold.datasets.layout import choose_position
from wayfold.datasets.ledger import Ledger
from wayfold.datasets.options import IngestOptions
from wayfold.errors import WayfoldError
from wayfold.files import geometry, limits
from wayfold.files.cells import as_text
from wayfold.files.geometry import Vertices
from wayfold.files.numbers import AmbiguousError, numbers
from wayfold.files.rows import DEGREES, FAULT, FILE, LINE, Rows
from wayfold.tracks.ragged import spans

NOTHING = r"(?i)^(\[\s*\]|.*EMPTY|n/?a|nan|nat|null|none)$"


class Batch:
    def __init__(self, rows: Rows, options: IngestOptions, ledger: Ledger) -> None:
        self.frame, self.traits, self._ledger = rows.frame, rows.traits, ledger
        self.file: str = ledger.files[self.frame[FILE][0]]
        limits.require_few_columns(self.file, len(rows.columns))
        self.mark = {"point": ".", "comma": ",", None: None}[options.decimal]
        self.position = choose_position(rows, options, self.file)
        self.crs = options.crs or (DEGREES if self.position.degrees else rows.traits.crs)
        self.found = self._vertices()
        if self.found.srid and not options.crs:
            self.crs = f"EPSG:{self.found.srid}"
        self.has_lines = len(self.found.rows) > len(self.frame)
        self.sound: Bools = ~geometry.seams(self.found)
        self.files, self.lines = (self.spread(self.frame[name].to_numpy()) for name in (FILE, LINE))
        ledger.read += int(np.count_nonzero(self.sound))

    def _vertices(self) -> Vertices:
        likely = "," if self.traits.decimal_comma else None
        axes = []
        for name in self.position.columns:
            try:
                if len(self.position.columns) == 1:
                    return geometry.vertices(self.frame[name])
                axes.append(numbers(self.frame[name], self.mark, likely, small=self.crs == DEGREES))
            except AmbiguousError as doubt:
                raise WayfoldError(f"{self.where(doubt.row, name)}: {doubt}") from None
            except (ValueError, pl.exceptions.PolarsError) as error:
                cause = str(error).splitlines()[0].rstrip(".")
                raise WayfoldError(
                    f"{self.file}, column {name.strip()}, holds no positions: {cause}. Check --x, --y and --geometry."
                ) from None
        return Vertices(np.arange(len(self.frame)), axes[0], axes[1], np.zeros(0, bool))

    def spread(self, values: Any) -> Any:
        """A value for each row as a value for each vertex."""
        return values[self.found.rows] if self.has_lines else values

    def places(self) -> Ints:
        """For each vertex, its index within its row."""
        return spans(0, np.bincount(self.found.rows))

    def positions(self, coordinates: Coordinates, ais: bool) -> tuple[Floats, Floats]:
        """Each vertex as it is stored. Those with no usable position are rejected."""
        frame, found = self.frame, self.found
        for fault in frame[FAULT].drop_nulls().unique(maintain_order=True) if FAULT in frame else ():
            self.reject(fault, self.spread(frame[FAULT].eq_missing(fault).to_numpy()))
        cells, unread = [frame[name] for name in self.position.columns], np.isnan(found.x) | np.isnan(found.y)
        self.reject(reasons.NO_POSITION, self._blank(unread, cells))
        if self.has_lines:  # Only the start of a line is shown, and it is copied once for each bad vertex.
            cells = [as_text(column).str.head(reasons.VALUE_CHARACTERS) for column in cells]
        self.reject(reasons.BAD_POSITION, unread, cells)
        x, y, possible = coordinates.convert(found.x, found.y, self.crs, ais, self.file)
        self.reject(reasons.OUT_OF_RANGE, ~possible, cells)
        return x, y

    def check_ids(self, ids: pl.Series) -> None:
        """Reject the rows whose id is missing or too long."""
        self.reject(reasons.NO_ID, self.spread(ids.is_null().to_numpy()))
        self.reject(
            reasons.LONG_ID, self.spread((ids.str.len_bytes().fill_null(0) > limits.ID_BYTES).to_numpy())
        )

    def where(self, row: int, column: str) -> str:
        return f"{self._ledger.files[self.frame[FILE][row]]}, line {self.frame[LINE][row]}, column {column.strip()}"

    def reject(
        self, reason: str, unsound: Bools, shown: Sequence[pl.Series] = (), cell_of: Ints | None = None
    ) -> None:
        """The ledger gets the `shown` cell of each vertex: that of its row, unless `cell_of` says otherwise."""
        chosen = np.flatnonzero(unsound & self.sound)
        if len(chosen):
            cells = (self.found.rows if cell_of is None else cell_of)[chosen]
            texts = [as_text(column.gather(cells)) for column in shown]
            values = (
                pl.select(pl.concat_str(texts, separator=", ", ignore_nulls=True)).to_series()
                if texts
                else None
            )
            self._ledger.reject(reason, self.files[chosen], self.lines[chosen], values)
            self.sound[chosen] = False

    def _blank(self, among: Bools, columns: Sequence[pl.Series]) -> Bools:
        """Those of the given vertices for which one of the columns holds nothing."""
        blank, chosen = np.zeros(len(among), bool), np.flatnonzero(among)
        for column in columns if len(chosen) else ():
            cells = column.gather(self.found.rows[chosen])
            if cells.dtype == pl.List:
                filled = cells.list.len() > 0
            elif cells.dtype == pl.Binary or cells.dtype.is_nested():
                filled = cells.is_not_null()
            else:
                filled = ~as_text(cells).str.contains(NOTHING)
            blank[chosen] |= ~filled.fill_null(False).to_numpy()
        return blank
