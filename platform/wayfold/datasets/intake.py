"""The first pass of a load: rows become fixes that wait in the spill, or go to the ledger."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
import polars as pl

from wayfold.arrays import Bools
from wayfold.datasets import ledger as reasons
from wayfold.datasets.batch import Batch
from wayfold.datasets.coordinates import Coordinates
from wayfold.datasets.descriptions import LABEL, OBJECT, Descriptions
from wayfold.datasets.inputs import Inputs
from wayfold.datasets.layout import Layout, choose
from wayfold.datasets.ledger import Ledger
from wayfold.datasets.numbering import Numbering
from wayfold.datasets.options import IngestOptions
from wayfold.datasets.spill import Spill, taken
from wayfold.datasets.timing import Timing
from wayfold.datasets.vocabulary import ATTRIBUTE_PREFIX
from wayfold.files import limits
from wayfold.files.cells import as_text
from wayfold.files.rows import FILE, Rows, plain_name

TOTALS = r"(?i)^((grand )?totals?|sum|summe|gesamt):?$"


class Intake:
    """`earlier` gives the roles of the columns in the dataset that is being added to."""

    def __init__(
        self,
        inputs: Inputs,
        options: IngestOptions,
        ledger: Ledger,
        spill: Spill,
        earlier: Mapping[str, Sequence[str]],
    ) -> None:
        self.options, self.ledger, self.spill = options, ledger, spill
        self.coordinates, self.timing, self.descriptions = Coordinates(), Timing(options), Descriptions()
        self.layouts: dict[Hashable, Layout] = {}
        self.notes: dict[str, None] = {}
        self.local_ids = False
        self._numbering, self._earlier = Numbering(), earlier
        self._stems, self._users = (
            pl.Series(names, dtype=pl.String) for names in (inputs.stems, inputs.users)
        )
        self._rows_seen = np.zeros(len(inputs.stems), np.int64)

    def add(self, rows: Rows) -> None:
        self.notes |= dict.fromkeys(rows.notes)
        if not len(rows.frame):
            return
        batch = Batch(rows, self.options, self.ledger)
        kind = (tuple(rows.columns), batch.position, batch.has_lines)
        if kind not in self.layouts:
            self.layouts[kind] = choose(
                rows, batch.position, batch.has_lines, self.options, batch.file, self._earlier
            )
        layout = self.layouts[kind]
        self.local_ids |= rows.traits.local_ids or not layout.id
        x, y = batch.positions(self.coordinates, layout.ais)
        ids = self._ids(batch, layout)
        keys = self._numbering.keys(ids)
        fixes = {"key": batch.spread(keys), "x": x, "y": y, "file": batch.files, "line": batch.lines}
        fixes |= self.timing.of(batch, layout, keys)
        files, described = batch.frame[FILE].to_numpy(), self._description(batch, layout)
        sizes = (
            np.bincount(batch.found.rows[batch.sound], minlength=len(keys))
            if batch.has_lines
            else batch.sound
        )
        if not batch.sound.all():
            fixes, kept = taken(fixes, batch.sound), sizes > 0
            keys, ids, files, sizes = keys[kept], ids.filter(kept), files[kept], sizes[kept]
            described = {name: column.filter(kept) for name, column in described.items()}
        if len(keys):
            self.spill.add(fixes)
            self.descriptions.add(
                keys, ids, files, described, sizes.astype(np.int64) if batch.has_lines else None
            )
            if self.spill.sizes[longest := self.spill.sizes.argmax()] > limits.TRAJECTORY_POINTS:
                limits.require_few_points(ids[int((keys == longest).argmax())], self.spill.sizes[longest])

    def _cells(self, batch: Batch, name: str) -> pl.Series:
        return self._stems.gather(batch.frame[FILE]) if name == FILE else batch.frame[name]

    def _ids(self, batch: Batch, layout: Layout) -> pl.Series:
        if not layout.id:
            return self._counted_ids(batch)
        ids, *others = parts = [as_text(self._cells(batch, name)) for name in layout.id]
        if others:
            # Escaped, so that a/b with c stays apart from a with b/c.
            escaped = [part.str.replace_many(["\\", "/"], ["\\\\", "\\/"]).fill_null("") for part in parts]
            ids = pl.select(pl.concat_str(escaped, separator="/")).to_series()
            ids = ids.set(ids == "/" * len(others), None)
        batch.check_ids(ids)
        if layout.id not in ((FILE,), ("trajectory",)):
            batch.reject(reasons.TOTALS, batch.spread(_totals(batch, ids)), [ids])
        return ids

    def _counted_ids(self, batch: Batch) -> pl.Series:
        """The file's name, with the row's number where the file has several."""
        files, seen = batch.frame[FILE].to_numpy(), self._rows_seen
        place = seen[files] + np.arange(len(files)) - np.searchsorted(files, files) + 1
        np.add.at(seen, files, 1)
        stems = as_text(self._cells(batch, FILE)).fill_null("file")
        return stems.zip_with(pl.Series(seen[files] == 1), stems + "/" + pl.Series(place).cast(pl.String))

    def _description(self, batch: Batch, layout: Layout) -> dict[str, pl.Series]:
        columns = {
            plain_name(n.removeprefix(ATTRIBUTE_PREFIX)) or n: batch.frame[n] for n in layout.attributes
        }
        if batch.traits.decimal_comma or batch.mark == ",":
            for name, column in columns.items():
                if column.dtype == pl.String and column.str.contains(",", literal=True).any():
                    columns[name] = column.str.replace(r"^\s*(-?\d+),(\d+)\s*$", "${1}.${2}")
        if layout.object and (layout.object,) != layout.id:
            columns[OBJECT] = self._cells(batch, layout.object)
        elif self._users.count():
            columns[OBJECT] = self._users.gather(batch.frame[FILE])
        if layout.label:
            columns[LABEL] = self._cells(batch, layout.label)
        return columns


def _totals(batch: Batch, ids: pl.Series) -> Bools:
    """The last row of a file, where a spreadsheet has summed the columns. Planar sums pass for a position."""
    files = batch.frame[FILE].to_numpy()
    last: Bools = np.append(files[1:] != files[:-1], True)
    rows = np.flatnonzero(last)
    own, before = ids.gather(rows), ids.gather(np.maximum(rows - 1, 0))
    last[rows] = (own.str.contains(TOTALS) & own.ne_missing(before)).fill_null(False).to_numpy()
    return last
