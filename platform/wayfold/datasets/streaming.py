"""Reading a batch of a stream. It is read as a load would read it, but one bad row refuses all of it."""

import io
import re
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import numpy as np
import polars as pl

from wayfold.datasets import ledger as reasons
from wayfold.datasets import vocabulary as usual
from wayfold.datasets.batch import Batch
from wayfold.datasets.coordinates import Coordinates
from wayfold.datasets.inputs import Inputs
from wayfold.datasets.layout import choose
from wayfold.datasets.ledger import Ledger
from wayfold.datasets.options import IngestOptions
from wayfold.datasets.timing import Timing
from wayfold.errors import WayfoldError
from wayfold.files.cells import as_text
from wayfold.files.fixes import FixBatch
from wayfold.files.rows import Rows
from wayfold.files.sources import Source

OBJECT_COLUMNS = (*usual.OBJECTS, *usual.TRAJECTORIES, "id", *usual.NICKNAMES)
JSON = re.compile(
    rb'(\xef\xbb\xbf)?\s*[\[{]|(.*\n){1,3}\{"'
)  # Also after a stray line, which is then reported.


def read_batch(data: Any, options: IngestOptions) -> FixBatch | None:
    """`data` is what a load takes, a list of records, or CSV or JSON as bytes. None stands for no fixes."""
    if isinstance(data, list | tuple) and all(isinstance(record, Mapping) for record in data):
        data = pl.DataFrame(data, infer_schema_length=None, strict=False)
    elif isinstance(data, bytes):
        if re.fullmatch(rb"\s*(\[\s*\]\s*)?", data):
            return None
        body = data
        data = Source("batch.json" if JSON.match(body) else "batch.csv", len(body), lambda: io.BytesIO(body))
    with ExitStack() as stack:
        inputs = Inputs(data, "batch", options, stack)
        ledger = Ledger(inputs.names, lambda rejected: None)
        coordinates, timing = Coordinates(), Timing(options)
        parts = [
            _fixes(rows, options, ledger, coordinates, timing) for rows in inputs.rows() if len(rows.frame)
        ]
    if not parts:
        return None
    coordinates.conclude()
    if ledger.counts:
        first, count = min(ledger.summary(), key=lambda one: one.line), ledger.counts.total()
        value = f" {first.value!r}" if first.value else ""
        raise WayfoldError(
            f"{first.file}, line {first.line}: {first.reason}{value}. The whole batch was refused. Correct or leave "
            f"out {'that row' if count == 1 else f'its {count:,} bad rows'}, and send it again."
        )
    times, fixes = timing.calendar.conclude(), pl.concat(parts)
    assert times != "absent"
    t = fixes["other_t" if timing.calendar.month_first else "t"].to_numpy()
    if np.isnan(t).any():
        line = fixes["line"][int(np.isnan(t).argmax())]
        raise WayfoldError(
            f"{inputs.names[0]}, line {line}: the day and the month are the other way round than in the other rows. "
            "The whole batch was refused. Correct that row, and send it again."
        )
    lines, x, y = (fixes[name].to_numpy() for name in ("line", "x", "y"))
    notes = (*coordinates.notes, *timing.calendar.notes)
    return FixBatch(inputs.names[0], lines, fixes["object"], t, x, y, coordinates.geographic, times, notes)


def _fixes(
    rows: Rows, options: IngestOptions, ledger: Ledger, coordinates: Coordinates, timing: Timing
) -> pl.DataFrame:
    batch, columns = Batch(rows, options, ledger), ", ".join(rows.columns)
    # A load judges an `id` by whether it repeats, which would differ from batch to batch.
    if not (mover := options.object or usual.first_of(OBJECT_COLUMNS, rows.columns)):
        raise WayfoldError(
            f"{batch.file} has no column of objects. Its columns are: {columns}. Name one with --object."
        )
    named = options.model_copy(update={"object": mover, "id": [mover]})
    layout = choose(rows, batch.position, batch.has_lines, named, batch.file, {})
    if not layout.time:
        raise WayfoldError(
            f"{batch.file} has no column of times. Its columns are: {columns}. Name one with --time."
        )

    x, y = batch.positions(coordinates, layout.ais)
    objects = as_text(batch.frame[layout.id[0]])
    batch.check_ids(objects)
    times = timing.of(batch, layout, np.zeros(0, np.uint32))
    t, other = times["t"], times.get("other_t", times["t"])
    batch.reject(reasons.NO_TIME, np.isnan(np.fmin(t, other)))
    fixes = {"line": batch.lines, "object": batch.spread(objects), "t": t, "other_t": other, "x": x, "y": y}
    return pl.DataFrame(fixes).filter(batch.sound)
