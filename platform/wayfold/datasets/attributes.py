"""Attributes between columns of text and one JSON object for each trajectory.

A value is a JSON number only where that keeps its text, so `attributes->>'code'` gives 007 and 1.50 as written.
"""

import json
from collections.abc import Sequence

import polars as pl

NUMBER = r"^(0|-?[1-9]\d{0,14}|-?(0|[1-9]\d{0,14})\.\d{1,20}|-?\d(\.\d{1,20})?e-\d\d?)$"
WHOLE = r"^-?\d+$"


def to_json(values: pl.DataFrame, count: int) -> pl.Series:
    """An object for each of `count` rows of text, without the nulls."""
    members = []
    for place, name in enumerate(values.columns):
        text = pl.nth(place)
        quoted = pl.struct(v=text).struct.json_encode().str.strip_prefix('{"v":').str.strip_suffix("}")
        value = pl.when(text.str.contains(NUMBER)).then(text).when(text.is_not_null()).then(quoted)
        truth = text.str.to_lowercase()
        members.append(
            json.dumps(name) + ":" + pl.when(truth.is_in(["true", "false"])).then(truth).otherwise(value)
        )
    if not members:
        return pl.repeat("{}", count, eager=True)
    return values.select("{" + pl.concat_str(members, separator=",", ignore_nulls=True) + "}").to_series()


def to_columns(objects: Sequence[str]) -> pl.DataFrame:
    """A column of text for each attribute, in order of their names."""
    rows = json.loads(f"[{','.join(objects)}]", parse_int=str, parse_float=str)
    names = sorted({name for row in rows for name in row})
    texts: dict[object, object] = {True: "true", False: "false"}
    return pl.DataFrame(
        [pl.Series(name, [texts.get(v := row.get(name), v) for row in rows], pl.String) for name in names]
    )


def typed(column: pl.Series) -> pl.Series:
    """A column of text as numbers or truth values, if all of it is."""
    if column.str.contains(NUMBER).all():
        return column.cast(pl.Int64 if column.str.contains(WHOLE).all() else pl.Float64)
    return column == "true" if column.is_in(["true", "false"]).all() else column


def merged(old: Sequence[str], new: Sequence[str]) -> pl.Series:
    """The attributes of trajectories that have grown. One that has changed is no longer constant."""
    both = to_columns([*old, *new])
    kept = []
    for column in both:
        before, after = column[: len(old)], column[len(old) :]
        same = typed(column)[: len(old)] == typed(column)[len(old) :]
        kept.append(before.fill_null(after).set(~same.fill_null(True), None))
    return to_json(pl.DataFrame(kept), len(old))
