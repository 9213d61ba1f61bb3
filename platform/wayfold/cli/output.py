"""What commands print: one JSON value, or text for a person."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NoReturn

lazy from pydantic_core import to_json

# Text from users' files must not drive the terminal.
CONTROLS = dict.fromkeys([*range(10), *range(11, 32), *range(127, 160)], " ")


def print_json(value: Any) -> None:
    """Print records, or any mix of records, lists and dictionaries."""
    print(to_json(value, indent=2, inf_nan_mode="null").decode())


def fail(message: str, as_json: bool) -> NoReturn:
    print(f"Error: {message.translate(CONTROLS)}", file=sys.stderr)
    if as_json:
        print(json.dumps({"error": message}))
    sys.exit(1)


def cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() or abs(value) >= 1e4 else f"{value:.4g}"
    if hasattr(value, "astimezone"):
        return f"{value.astimezone():%Y-%m-%d %H:%M:%S %Z}"
    return str(value).translate(CONTROLS)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Aligned columns that are never cut short, with numbers to the right."""
    listed = list(rows)
    numeric = [any(isinstance(row[i], int | float) for row in listed) for i in range(len(columns))]
    lines = [[cell(value) for value in row] for row in (columns, *listed)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        padded = (
            text.rjust(n) if right else text.ljust(n)
            for text, n, right in zip(line, widths, numeric, strict=True)
        )
        print("  ".join(padded).rstrip())


def print_fields(fields: Mapping[str, Any]) -> None:
    """A line for each field that has a value."""
    shown = {name: cell(value) for name, value in fields.items() if value not in (None, "")}
    for name, text in shown.items():
        print(f"{name.ljust(max(map(len, shown)))}  {text}")


def settings(values: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={cell(value)}" for name, value in values.items() if value is not None)


def print_columns(columns: Mapping[str, Sequence[Any]]) -> None:
    """A table of those columns that hold a value."""
    shown = {title: column for title, column in columns.items() if any(value is not None for value in column)}
    if shown:
        print_table(list(shown), zip(*shown.values(), strict=True))


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"Warning: {cell(warning)}", file=sys.stderr)
