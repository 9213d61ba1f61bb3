"""Finding where a table starts, below whatever titles people put above it."""

import re
from collections.abc import Sequence

from wayfold.errors import WayfoldError
from wayfold.files import limits
from wayfold.files.cells import unguard
from wayfold.files.rows import NoPositionError, NoTableError, Reading, distinct_names

SEARCHED_ROWS = 100
VALUE = re.compile(r"\s*([-+]?\.?\d[-+\d.,:/eETZ ]*$|\[|(MULTI)?(POINT|LINESTRING)\s*Z?M?\s*\()")

Cells = Sequence[str]


def starts_table(cells: Cells, reading: Reading) -> bool:
    """Whether a row is the header or, where the user has named the columns, the first row of data."""
    if reading.columns is None:
        return reading.is_header(cells)
    width = len(reading.columns)
    return len(cells) >= width and not any(cell.strip() for cell in cells[width:]) and has_values(cells)


def column_names(file: str, cells: Cells, reading: Reading) -> list[str]:
    if reading.columns:
        return distinct_names(reading.columns)
    width = max(place for place, cell in enumerate(cells, 1) if cell.strip())
    limits.require_few_columns(file, width)
    return distinct_names(map(unguard, cells[:width]))


def no_table(file: str, readings: Sequence[Sequence[Cells]], reading: Reading) -> WayfoldError:
    """Why no row starts a table. `readings` are the first rows, split in each way that was tried."""
    for rows in readings:
        filled = [cells for cells in rows if any(cell.strip() for cell in cells)]
        widths = [len(cells) for cells in filled]
        width = max(widths, key=widths.count, default=0)
        table = [cells for cells in filled if len(cells) == width]
        if (
            min(width, len(table)) < 2
            or len(table) <= 0.7 * min(len(filled), 10)
            or len(table) < 0.7 * len(filled)
        ):
            continue
        first = ", ".join(cell.strip()[:40] for cell in table[0][:40])
        if reading.columns:
            return WayfoldError(
                f"--columns names {len(reading.columns)} columns, but the rows of {file} have {width}: {first}. "
                "Give one name for each."
            )
        if has_values(table[0]):
            return WayfoldError(
                f"{file} has no header; it starts with {first}. Name its {width} columns in order with "
                "--columns, such as --columns x,y,t or --columns id,time,lon,lat."
            )
        return NoPositionError(file, distinct_names(table[0]))
    if not any(cell.strip() for rows in readings for cells in rows for cell in cells):
        return NoTableError(f"{file} is empty. Export the data again.")
    return NoTableError(
        f"{file} has no header that names a position in its first {SEARCHED_ROWS} rows. Name the position's "
        "columns with --x and --y or, if there is no header, all columns with --columns."
    )


def has_values(cells: Cells) -> bool:
    return any(VALUE.match(cell) for cell in cells)
