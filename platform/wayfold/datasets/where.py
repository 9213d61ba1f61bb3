"""The conditions of `prepare --where`, such as `label = 'elk' and length > 5000`.

They look like SQL but never reach the database, so no text in them can do more than compare.
"""

import operator
import re
from collections.abc import Callable
from typing import Any

import polars as pl

from wayfold.datasets import attributes
from wayfold.errors import WayfoldError

TOKEN = re.compile(
    r"""\s*(?:attributes\s*->>\s*)?('(?:[^']|'')*'|"(?:[^"]|"")*"|[<>!=]=|<>|[<>=(),]|[^\s<>!=(),'"]+)"""
)
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    **dict.fromkeys(["=", "=="], operator.eq),
    **dict.fromkeys(["!=", "<>"], operator.ne),
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
}
MOST_BRACKETS = 50
EXAMPLE = """Write conditions such as "label = 'elk' and length > 5000" or "VesselType in (60, 70)"."""


def matching(table: pl.DataFrame, text: str) -> pl.Series:
    """Which rows of a catalogue match. As in SQL, a missing value matches no comparison."""
    columns = {column.name: column for column in attributes.to_columns(table["attributes"].to_list())}
    columns |= {"trajectory": table["name"], "duration": table["end_t"] - table["start_t"]}
    columns |= {name: table[name] for name in ("object", "label", "points", "length")}
    parser = _Parser(text, columns)
    found = parser.either()
    if parser.tokens:
        raise parser.confused()
    return found.fill_null(False)


def _unquoted(token: str) -> str:
    return token[1:-1].replace(token[0] * 2, token[0]) if token[0] in "'\"" else token


class _Parser:
    def __init__(self, text: str, columns: dict[str, pl.Series]) -> None:
        self.text, self.columns = text, columns
        self.tokens: list[str] = TOKEN.findall(text)
        if TOKEN.sub("", text).strip() or self.tokens.count("(") > MOST_BRACKETS:
            raise WayfoldError(f"--where {text!r} has a stray sign or an open quotation mark. {EXAMPLE}")

    def confused(self) -> WayfoldError:
        place = f"at {self.tokens[0]}" if self.tokens else "at its end"
        return WayfoldError(f"--where {self.text!r} cannot be read {place}. {EXAMPLE}")

    def takes(self, word: str) -> bool:
        found = bool(self.tokens) and self.tokens[0].lower() == word
        del self.tokens[: int(found)]
        return found

    def needs(self, word: str) -> None:
        if not self.takes(word):
            raise self.confused()

    def value(self) -> str:
        if not self.tokens or self.tokens[0] in (*COMPARISONS, "(", ")", ","):
            raise self.confused()
        return self.tokens.pop(0)

    def either(self) -> pl.Series:
        found = self.both()
        while self.takes("or"):
            found |= self.both()
        return found

    def both(self) -> pl.Series:
        found = self.negated(self.condition)
        while self.takes("and"):
            found &= self.negated(self.condition)
        return found

    def negated(self, rest: Callable[[], pl.Series]) -> pl.Series:
        return ~rest() if self.takes("not") else rest()

    def condition(self) -> pl.Series:
        if self.takes("("):
            found = self.either()
            self.needs(")")
            return found
        column = self.column(_unquoted(self.value()))
        if self.tokens and self.tokens[0] in COMPARISONS:
            return self.compared(column, COMPARISONS[self.tokens.pop(0)])
        if self.takes("is"):
            found = self.negated(column.is_null)
            self.needs("null")
            return found
        return self.negated(lambda: self.among(column))

    def among(self, column: pl.Series) -> pl.Series:
        self.needs("in")
        self.needs("(")
        found = self.compared(column, operator.eq)
        while self.takes(","):
            found |= self.compared(column, operator.eq)
        self.needs(")")
        return found

    def column(self, name: str) -> pl.Series:
        known = (
            name
            if name in self.columns
            else next((n for n in self.columns if n.lower() == name.lower()), None)
        )
        if known is None:
            raise WayfoldError(
                f"--where names {name!r}, which these trajectories lack. They have: {', '.join(self.columns)}."
            )
        return self.columns[known].alias(known)

    def compared(self, column: pl.Series, compare: Callable[[Any, Any], pl.Series]) -> pl.Series:
        token = self.value()
        text, ordering = _unquoted(token), compare not in (operator.eq, operator.ne)
        number = pl.Series([text]).cast(pl.Float64, strict=False).item()
        if column.dtype.is_numeric() and number is None:
            raise WayfoldError(
                f"--where compares {column.name} with {token}. Give a plain number, in metres or seconds."
            )
        if column.dtype.is_numeric() or (ordering and number is not None):
            return compare(column.cast(pl.Float64, strict=False), number)
        if re.match(attributes.NUMBER, text) and token == text:  # 60 equals 60.0, but 7 is not 007.
            numbers = column.set(~column.str.contains(attributes.NUMBER).fill_null(False), None).cast(
                pl.Float64
            )
            return compare(numbers, number).fill_null(compare(column, text))
        return compare(column, text.lower() if text.lower() in ("true", "false") else text)
