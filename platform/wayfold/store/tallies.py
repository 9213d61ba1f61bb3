"""Comparing two runs' rows in one table."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import Column, ColumnElement, Connection, Select, case, func, literal, select, union_all
from sqlalchemy.dialects.postgresql import JSONB

from wayfold.store.tables import Geometry
from wayfold.store.tables.runs import density_sets, runs

# Processors add numbers up in different orders, so workers on two machines can differ in the last digits.
RELATIVE, ABSOLUTE = 1e-6, 1e-10
PACKED_FLOATS = {"probabilities": "<f4", "losses": "<f8", "sums": "<f8"}


@dataclass(frozen=True)
class Tally:
    table: str
    stored: int
    recomputed: int
    different: int  # By more than rounding.
    rounded: int


def is_close(first: Any, second: Any) -> bool:
    """Whether two values that JSON could hold are the same but for the rounding of their floats."""
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        return first.keys() == second.keys() and all(is_close(first[key], second[key]) for key in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(is_close, first, second, strict=True))
    if {type(first), type(second)} in ({float}, {float, int}):
        both_nan = math.isnan(first) and math.isnan(second)
        return both_nan or math.isclose(first, second, rel_tol=RELATIVE, abs_tol=ABSOLUTE)
    return bool(first == second)


def tally(
    connection: Connection,
    key: Column[int],
    pair: tuple[int | None, int | None],
    own: Sequence[int],
    lenient: bool,
) -> Tally:
    """Compare the rows in which `key` is the first of the pair with those in which it is the second.

    References to any of the `own` runs count as equal. With `lenient`, so do columns that the first left empty.
    """
    # A replay's densities are stored under parameters of its own, which keeps it from reusing the run's.
    columns = [
        column for column in key.table.c if column is not key and column is not density_sets.c.parameters
    ]
    if lenient:
        filled = connection.execute(select(*map(func.count, columns)).where(key == pair[0])).one()
        columns = [column for column, count in zip(columns, filled, strict=True) if count]
    values = {
        column.name: case((column.in_(own), 0), else_=column) if _names_a_run(column) else column
        for column in columns
    }
    digest = func.sha256(func.record_send(func.row(*values.values()))).label("_digest")
    sides = [select(digest, literal(side).label("_side")).where(key == one) for side, one in enumerate(pair)]
    rows = union_all(*sides).subquery()
    counts = (func.count().filter(rows.c._side == side).label(f"side{side}") for side in (0, 1))
    before, after = select(*counts).group_by(rows.c._digest).subquery().c
    sums = (before, after, func.greatest(before - after, 0), func.greatest(after - before, 0))
    totals = connection.execute(select(*(func.coalesce(func.sum(one), 0) for one in sums))).one()
    stored, recomputed, lost, gained = map(int, totals)
    identity = [column.name for column in key.table.primary_key if column.name in values]
    rounded = 0
    if lost and gained and (identity or stored == recomputed == 1):
        readable = [_readable(value).label(name) for name, value in values.items()]
        rounded = _rounded(
            connection, [side.add_columns(*readable) for side in sides], identity, list(values)
        )
    return Tally(key.table.name, stored, recomputed, max(lost, gained) - rounded, rounded)


def _names_a_run(column: Column[Any]) -> bool:
    return column.name == "source_id" or column.references(runs.c.id)


def _readable(value: ColumnElement[Any]) -> ColumnElement[Any]:
    return func.ST_AsGeoJSON(value, 15).cast(JSONB) if isinstance(value.type, Geometry) else value


def _rounded(connection: Connection, sides: list[Select[Any]], identity: list[str], names: list[str]) -> int:
    """How many rows have a counterpart from which they differ, but only by rounding."""
    first, second = (side.subquery() for side in sides)
    pairs = select(*(side.c[name] for name in names for side in (first, second))).where(
        first.c._digest != second.c._digest, *(first.c[name] == second.c[name] for name in identity)
    )
    rows = connection.execute(pairs.execution_options(yield_per=200))
    return sum(all(map(_is_close_cell, names, row[::2], row[1::2], strict=True)) for row in rows)


def _is_close_cell(column: str, first: Any, second: Any) -> bool:
    if column in PACKED_FLOATS and isinstance(first, bytes) and len(first) == len(second or b""):
        one, other = (np.frombuffer(packed, PACKED_FLOATS[column]) for packed in (first, second))
        return bool(np.allclose(one, other, RELATIVE, ABSOLUTE))
    return is_close(first, second)
