"""The text of cells: trimming it, and keeping spreadsheets from running it as a formula."""

import re

import polars as pl

# A leading apostrophe makes a cell text. Text that already looks guarded gets one more, so that taking
# one off always gives the original back.
FORMULA = r"'*[=+\-@\t\r]"
NUMBER = r"^-?\d+(\.\d+)?([eE][-+]?\d+)?$"
GUARDED = re.compile(f"^'({FORMULA})")


def guarded(text: pl.Expr) -> pl.Expr:
    risky = text.str.contains(f"^{FORMULA}") & ~text.str.contains(NUMBER)
    return pl.when(risky).then("'" + text).otherwise(text)


def unguard(text: str) -> str:
    return GUARDED.sub(r"\1", text)


def unguarded(text: pl.Expr) -> pl.Expr:
    return text.str.replace(GUARDED.pattern, "${1}")


def trimmed(column: pl.Series) -> pl.Series:
    """Text with no space around it, and null for a blank."""
    text = pl.col("text").str.strip_chars()
    return column.to_frame("text").select(pl.when(text != "").then(text).alias(column.name)).to_series()


def as_text(column: pl.Series) -> pl.Series:
    """Any column as the text that a CSV file would hold, in one form for each way of spelling a letter."""
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype.is_temporal():
        return column.dt.to_string("iso").str.replace(r"\.0+(\+|$)", "${1}")
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object):
        return pl.repeat(None, len(column), dtype=pl.String, eager=True).alias(column.name)
    if column.dtype.is_integer():
        return column.cast(pl.String)
    text = column.cast(pl.String)
    if not text.str.contains(r"[^!-~]").any():
        return text if text.str.len_bytes().min() else trimmed(text)
    if text.str.contains(r"[^ -~]").any():
        text = text.str.replace_all("\0", "", literal=True).str.replace_all("\xa0", " ").str.normalize("NFC")
    return trimmed(text)
