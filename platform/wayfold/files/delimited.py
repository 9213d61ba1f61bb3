"""CSV and its kin: any separator, with or without a header, of any size.

Text is cut into blocks of whole rows, and small files with the same header share a block. Polars parses a
block in which each line is a row. The `csv` module takes the rest, since it knows where each row began.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO

import numpy as np
import polars as pl

from wayfold.errors import WayfoldError
from wayfold.files import header, limits
from wayfold.files.cells import unguarded
from wayfold.files.rows import BATCH_BYTES, FAULT, FILE, LINE, Reading, Rows, Traits
from wayfold.files.sources import Source

SEPARATORS = "\t;,| "
SPARE = " spare"
QUOTED_LINES = 1_000
BLOCK_CHARACTERS = 1 << 18  # Small enough to stay in the cache while it is decoded and counted.
csv.field_size_limit(limits.LINE_CHARACTERS)


@dataclass(frozen=True)
class Dialect:
    separator: str
    names: tuple[str, ...]


@dataclass(frozen=True)
class Block:
    """Whole rows of one file, each with its line end."""

    source: Source
    dialect: Dialect
    data: bytes
    first_line: int
    lines: int
    share: float


def blocks(source: Source, reading: Reading) -> Iterator[Block]:
    with source.open() as stream:
        text = source.text(stream, reading.encoding)
        top: list[str] = []
        spaced: tuple[int, Dialect] | None = None
        while len(top) < header.SEARCHED_ROWS and (line := read_line(text, source)):
            top.append(line)
            found = (len(top), dialect) if (dialect := _dialect(source, line, reading)) else None
            if dialect and dialect.separator == " " and not reading.columns:
                spaced, found = (
                    found,
                    None,
                )  # Any title can be split at spaces, so the next row must bear it out.
            elif spaced and not found and line.strip():
                found, spaced = spaced if header.has_values(_split(line, " ")) else None, None
            if found:
                skipped = found[0] - 1 if reading.columns else found[0]
                yield from blocks_from(text, source, found[1], skipped + 1, "".join(top[skipped:]))
                return
        splits = [[_split(line, separator) for line in top] for separator in SEPARATORS]
        raise header.no_table(source.name, splits, reading)


def blocks_from(
    text: IO[str], source: Source, dialect: Dialect, line: int, held: str = ""
) -> Iterator[Block]:
    """The rest of a text, which is at the given line once `held` is put back."""
    while piece := held + text.read(BLOCK_CHARACTERS) + read_line(text, source):
        held = ""
        if '"' in piece and piece.count('"') % 2:
            piece += "".join(_to_closing_quote(text, source))
        data = (piece if piece.endswith("\n") else piece + "\n").encode()
        lines = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
        yield Block(source, dialect, data, line, lines, source.share())
        line += lines


def read_line(text: IO[str], source: Source) -> str:
    line = text.readline(limits.LINE_CHARACTERS)
    if len(line) == limits.LINE_CHARACTERS:
        raise WayfoldError(
            f"{source.name} has a line of more than {limits.size_in_words(limits.LINE_CHARACTERS)}, which is "
            "the limit. Save it with one row for each point."
        )
    return line


def _to_closing_quote(text: IO[str], source: Source) -> Iterator[str]:
    for _ in range(QUOTED_LINES):
        yield (line := read_line(text, source))
        if not line or line.count('"') % 2:
            return


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = line.replace("\t", " ").strip()
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _dialect(source: Source, line: str, reading: Reading) -> Dialect | None:
    """The separator that makes this line the start of a table, and the table's column names."""
    for separator in SEPARATORS:
        if header.starts_table(cells := _split(line, separator), reading):
            if len(cells) == 1 and separator != ",":
                continue
            return Dialect(separator, tuple(header.column_names(source.name, cells, reading)))
    return None


def parsed(items: Iterable[Block | Rows]) -> Iterator[Rows]:
    """Turn the blocks among the items into rows, keeping the order."""
    waiting: list[Block] = []
    size = 0
    for item in items:
        if waiting and (isinstance(item, Rows) or item.dialect != waiting[0].dialect):
            yield _parse(waiting)
            waiting, size = [], 0
        if isinstance(item, Rows):
            yield item
            continue
        waiting.append(item)
        size += len(item.data)
        if size >= BATCH_BYTES:
            yield _parse(waiting)
            waiting, size = [], 0
    if waiting:
        yield _parse(waiting)


def _parse(group: Sequence[Block]) -> Rows:
    dialect = group[0].dialect
    # Polars takes the width from the first line, and would unpack data that starts like an archive.
    top = dialect.separator.join("_" * (len(dialect.names) + 1)).encode() + b"\n"
    data = b"".join([top, *(block.data for block in group)])
    frame = _parse_lines(group, data)
    if frame is None:
        frame = pl.concat(map(_parse_quoted, group))
    cells = pl.col(pl.String)
    if b"'" in data:
        frame = frame.with_columns(unguarded(cells))
    if frame[SPARE].null_count() < len(frame):
        too_long = pl.col(SPARE).str.strip_chars() != ""
        frame = frame.with_columns(pl.when(too_long).then(pl.lit("more cells than columns")).alias(FAULT))
    first = frame.to_series(0)
    if first.has_nulls() or (first < "!").any():  # Only a row whose first cell starts blank can be empty.
        frame = frame.filter(pl.any_horizontal(cells.str.strip_chars() != ""))
    return Rows(frame.drop(SPARE), Traits(decimal_comma=dialect.separator == ";"), group[-1].share)


def _parse_lines(group: Sequence[Block], data: bytes) -> pl.DataFrame | None:
    """The rows, if each is one line and is quoted in the regular way."""
    separator, names = group[0].dialect.separator, group[0].dialect.names
    quoted = b'"' in data
    if separator == " " and any(run in data for run in (b"  ", b"\n ", b"\t")):
        if quoted:
            return None
        data = re.sub(rb"[ \t]+", b" ", data).replace(b"\n ", b"\n")
    elif quoted and separator.encode() + b' "' in data:
        return None
    try:
        frame = pl.read_csv(
            data,
            has_header=False,
            separator=separator,
            quote_char='"' if quoted else None,
            schema=dict.fromkeys([*names, SPARE], pl.String),
            truncate_ragged_lines=True,
        )[1:]
    except pl.exceptions.PolarsError:
        return None
    if len(frame) != sum(block.lines for block in group):
        return None
    lines = np.concatenate([np.arange(block.first_line, block.first_line + block.lines) for block in group])
    files = np.array([block.source.index for block in group], np.uint32).repeat([b.lines for b in group])
    return frame.with_columns(pl.Series(LINE, lines), pl.Series(FILE, files))


def _parse_quoted(block: Block) -> pl.DataFrame:
    separator, names = block.dialect.separator, block.dialect.names
    text = block.data.decode()
    if separator != " ":
        text = re.sub(f'" +(?=[{separator}\n])', '"', text)
    lines = (line + "\n" for line in text.split("\n"))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    width, line, rows = len(names), block.first_line, []
    try:
        for cells in reader:
            rows.append((*cells[:width], *[""] * (width - len(cells)), "".join(cells[width:]), line))
            line = block.first_line + reader.line_num
    except csv.Error:
        raise WayfoldError(
            f"{block.source.name}, line {line}: a cell opens with a quotation mark but does not close with "
            'one. Close it, and write a quotation mark inside a quoted cell as "".'
        ) from None
    schema = {**dict.fromkeys([*names, SPARE], pl.String), LINE: pl.Int64}
    frame = pl.DataFrame(rows, schema, orient="row")
    return frame.with_columns(pl.lit(block.source.index, pl.UInt32).alias(FILE))
