"""Excel workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator

import fastexcel
import polars as pl

from wayfold.errors import WayfoldError
from wayfold.files import header, limits
from wayfold.files.formats import chosen_layers, damaged
from wayfold.files.frames import in_batches
from wayfold.files.rows import Reading, Rows, Traits, numbered
from wayfold.files.sources import Source, require_unpackable

FILLED_CELL = re.compile(rb' r="([A-Z]+)(\d+)"[^>/]*>')
FAR_CELL = re.compile(rb' r="(?:[A-Z]{2,}\d+|[A-Z]\d{7,})"[^>/]*>')


def read_workbook(source: Source, reading: Reading) -> Iterator[Rows]:
    """The one sheet that holds positions, or the one that the user names."""
    document = source.document()
    parts = zipfile.ZipFile(io.BytesIO(document))
    unpacked = sum(entry.file_size for entry in parts.infolist())
    require_unpackable(source.name, len(document), unpacked)
    source.require_document(unpacked)
    _require_compact(source, parts)
    try:
        book = fastexcel.read_excel(document)
        tops = {name: _top(book, name) for name in chosen_layers(source, book.sheet_names, reading, "sheet")}
        starts = {
            name: next((row for row, cells in enumerate(top) if header.starts_table(cells, reading)), None)
            for name, top in tops.items()
        }
        tables = {name: row for name, row in starts.items() if row is not None}
        if not tables:
            raise header.no_table(source.name, list(tops.values()), reading)
        if len(tables) > 1:
            raise WayfoldError(
                f"{source.name} has tracks on several sheets: {', '.join(tables)}. Name one with --sheet, and "
                "add the others with --append."
            )
        ((name, start),) = tables.items()
        names = header.column_names(source.name, tops[name][start], reading)
        skipped = start if reading.columns else start + 1
        frame = _table(book, name, skipped)
    except fastexcel.FastExcelError as error:
        raise damaged(source, error) from None
    frame = pl.DataFrame([_with_clocks(column).alias(new) for column, new in zip(frame, names, strict=False)])
    if len(frame):
        filled = frame.select(pl.any_horizontal(pl.all().cast(pl.String).str.strip_chars() != "")).to_series()
        yield from in_batches(numbered(frame, source.index, skipped + 1).filter(filled), Traits())


def _with_clocks(column: pl.Series) -> pl.Series:
    """A cell that holds only a time of day comes as a moment of Excel's day zero, or as a duration."""
    if (
        column.dtype == pl.Datetime
        and column.dt.year().is_in([1899, 1904]).all()
        and column.dt.date().drop_nulls().n_unique() == 1
    ):
        return column.dt.time()
    if column.dtype == pl.Duration and (column.dt.total_hours().is_between(0, 23)).all():
        return column.dt.total_nanoseconds().cast(pl.Time)
    return column


def _require_compact(source: Source, book: zipfile.ZipFile) -> None:
    """A sheet is held as a full grid, so one stray cell in a far corner would take all the memory there is."""
    for part in book.namelist():
        if "worksheets/" in part and part.endswith(".xml") and FAR_CELL.search(sheet := book.read(part)):
            cells = FILLED_CELL.findall(sheet)
            letters = max((letters for letters, _ in cells), key=lambda letters: (len(letters), letters))
            rows = max(int(row) for _, row in cells)
            if (
                rows * sum((letter - 64) * 26**i for i, letter in enumerate(letters[::-1]))
                > limits.SHEET_CELLS
            ):
                raise WayfoldError(
                    f"{source.name} has a sheet that reaches column {letters.decode()} and row {rows:,}, and the "
                    f"limit is {limits.SHEET_CELLS:,} cells. Delete stray cells, or save the sheet as CSV."
                )


def _top(book: fastexcel.ExcelReader, name: str) -> list[list[str]]:
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, n_rows=header.SEARCHED_ROWS, dtypes="string")
    return [[cell or "" for cell in row] for row in sheet.to_polars().rows()]


def _table(book: fastexcel.ExcelReader, name: str, skipped: int) -> pl.DataFrame:
    """The cells with their own types. As text, a number would lose its last digits."""
    sheet = book.load_sheet(name, header_row=None, skip_rows=skipped, schema_sample_rows=None)
    return sheet.to_polars()
