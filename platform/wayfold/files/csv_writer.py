"""CSV that is safe to open in a spreadsheet, and that Wayfold reads back as it was."""

from typing import BinaryIO

import polars as pl

from wayfold.files.cells import guarded

ROWS_AT_ONCE = 100_000


def write_csv(frame: pl.DataFrame, target: BinaryIO, header: bool = True) -> None:
    """Text that a spreadsheet would run as a formula, in a cell or in the header, gets a leading apostrophe."""
    if header:
        names = pl.DataFrame({"name": frame.columns}, {"name": pl.String}).select(guarded(pl.col("name")))
        target.write(names.transpose().write_csv(include_header=False).encode())
    texts = [place for place, kind in enumerate(frame.dtypes) if kind in (pl.String, pl.Categorical, pl.Enum)]
    safe = frame.with_columns(guarded(pl.nth(i).cast(pl.String)).alias(frame.columns[i]) for i in texts)
    for rows in safe.iter_slices(
        ROWS_AT_ONCE
    ):  # Written by Python, whose errors tell a closed pipe from a fault.
        target.write(rows.write_csv(include_header=False).encode())
