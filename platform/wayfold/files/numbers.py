"""Numbers as people write them: with decimal commas, grouped digits or a hemisphere's letter."""

import polars as pl

from wayfold.arrays import Floats
from wayfold.files.cells import trimmed


class AmbiguousError(Exception):
    """A cell can be read in two ways. The caller knows the file and the line of the row."""

    def __init__(self, row: int, message: str) -> None:
        super().__init__(message)
        self.row = row


def _grouped(group: str, mark: str) -> str:
    return rf"^[-+]?[1-9]\d{{0,2}}([{group}]\d{{3}})+([{mark}]\d*)?$"


def numbers(
    column: pl.Series, mark: str | None = None, likely: str | None = None, small: bool = False
) -> Floats:
    """The values of a column; NaN for a blank and for what is no number.

    `mark` is the decimal mark if the user gave it, and `likely` the one that settles a doubt. `small` says
    that the numbers are degrees, which never reach a thousand.
    """
    if column.dtype.is_numeric():
        return column.cast(pl.Float64).to_numpy()
    text = column.cast(pl.String, strict=False)
    plain = text.cast(pl.Float64, strict=False)
    if plain.null_count() == text.null_count() and mark != ",":
        return plain.to_numpy()
    text = trimmed(text).str.normalize("NFKC").str.replace("\u2212", "-", literal=True)
    if small:
        text = text.str.replace(",", ".", literal=True)
        if text.str.contains("[°NESW]").any():
            text = text.str.replace(r"^([\d.]+)\s*°?\s*[SW]$", "-${1}").str.replace(r"\s*°?\s*[NE]?$", "")
        return text.cast(pl.Float64, strict=False).to_numpy()
    mark = mark or _decimal_mark(text, likely)
    group = ("." if mark == "," else ",") + " '\u2019"
    whole = text.str.replace_all(f"[{group}]", "").zip_with(text.str.contains(_grouped(group, mark)), text)
    return whole.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).to_numpy()


def _decimal_mark(text: pl.Series, likely: str | None) -> str:
    """The mark for which most cells speak. 1,234 speaks for neither."""
    doubtful = text.str.contains(r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$")
    clear = text.filter(~doubtful)
    votes = {
        mark: clear.str.contains(rf"^[-+]?[\d ]*[{mark}]\d+([eE][-+]?\d+)?$|{_grouped(other, mark)}").sum()
        for mark, other in (".,", ",.")
    }
    if votes["."] != votes[","]:
        return max(votes, key=votes.__getitem__)
    commas = (doubtful & text.str.contains(",", literal=True)).arg_true()
    if likely or not len(commas):
        return likely or "."
    value = text[commas[0]]
    raise AmbiguousError(
        commas[0],
        f"{value} could be {value.replace(',', '.')} or {value.replace(',', '')}. "
        "Give --decimal comma for the first, or --decimal point for the second.",
    )
