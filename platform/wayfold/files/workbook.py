"""Excel workbooks."""

import io
import zipfile
from collections.abc import Iterator

import fastexcel
import polars as pl

from wayfold.errors import WayfoldError
from wayfold.files import header
from wayfold.files.formats import chosen_layers, damaged
from wayfold.files.frames import in_batches
from wayfold.files.rows import Reading, Rows, Traits, numbered
from wayfold.files.sources import Source, require_unpackable


def read_workbook(source: Source, reading: Reading) -> Iterator[Rows]:
    """The one sheet that holds positions, or the one that the user names."""
    document = source.document()
    unpacked = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(document)).infolist())
    require_unpackable(source.name, len(document), unpacked)
    source.require_document(unpacked)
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
    frame = pl.DataFrame([column.alias(new) for column, new in zip(frame, names, strict=False)])
    if len(frame):
        filled = frame.select(pl.any_horizontal(pl.all().cast(pl.String).str.strip_chars() != "")).to_series()
        yield from in_batches(numbered(frame, source.index, skipped + 1).filter(filled), Traits())


def _top(book: fastexcel.ExcelReader, name: str) -> list[list[str]]:
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, n_rows=header.SEARCHED_ROWS, dtypes="string")
    return [[cell or "" for cell in row] for row in sheet.to_polars().rows()]


def _table(book: fastexcel.ExcelReader, name: str, skipped: int) -> pl.DataFrame:
    """The cells with their own types. As text, a number would lose its last digits."""
    sheet = book.load_sheet(name, header_row=None, skip_rows=skipped, schema_sample_rows=None)
    return sheet.to_polars()
