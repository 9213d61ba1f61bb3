"""CSV that is safe to open in a spreadsheet, and that Wayfold reads back as it was."""

from typing import BinaryIO

import polars as pl

from wayfold.files.cells import guarded


def write_csv(frame: pl.DataFrame, target: BinaryIO, header: bool = True) -> None:
    """Text that a spreadsheet would run as a formula, in a cell or in the header, gets a leading apostrophe."""
    if header:
        names = pl.DataFrame({"name": frame.columns}, {"name": pl.String}).select(guarded(pl.col("name")))
        names.transpose().write_csv(target, include_header=False)
    texts = [place for place, kind in enumerate(frame.dtypes) if kind in (pl.String, pl.Categorical, pl.Enum)]
    safe = frame.with_columns(guarded(pl.nth(i).cast(pl.String)).alias(frame.columns[i]) for i in texts)
    safe.write_csv(target, include_header=False)
