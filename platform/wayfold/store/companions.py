"""The groups that a run or a monitor has found."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal

import numpy as np
from pydantic import Field
from sqlalchemy import Connection, Table, text
lazy import polars as pl

from wayfold.arrays import Ints
from wayfold.records import Record
from wayfold.store.bulk import copy_in, copy_out
from wayfold.store.datasets import Dataset
from wayfold.store.trajectories import membership

Ranking = Literal["size", "duration", "length", "start"]
ORDERS = {
    "size": "size DESC, seconds DESC",
    "duration": "seconds DESC, size DESC",
    "length": "length DESC",
    "start": "start_t, size DESC",
}


class Group(Record):
    members: list[str]
    start_time: datetime | None = Field(description="Null where times are relative")
    end_time: datetime | None
    start_t: float = Field(description="The time of its first snapshot, in seconds")
    end_t: float
    snapshots: int
    seconds: float = Field(description="Each snapshot counts for one whole interval")
    open: bool = Field(description="Whether it was still together at the end of the data")


class TravelledGroup(Group):
    number: int
    length: float = Field(description="Of the path of its members' mean position")


COLUMNS = ", ".join(TravelledGroup.model_fields)


class Outline(Record):
    number: int
    pieces: list[list[tuple[float, float]]] = Field(description="Its path, split at the antimeridian")


class Companions(Record):
    total: int = Field(description="The groups that match, of which `groups` may be only some")
    groups: list[TravelledGroup]


def write(
    connection: Connection, table: Table, groups: pl.DataFrame, more: Mapping[str, Any], **owner: int
) -> None:
    """Add groups, with more columns for them, to the table of a run's or of a monitor's."""
    copy_in(connection, table, {**groups.to_dict(as_series=False), **more}, **owner)


def holding(connection: Connection, source: str, values: Mapping[str, Any], object: str | None) -> str:
    """`source`, which ends in a condition, narrowed to an object or, failing that, to ids that hold the text."""
    if not object:
        return source
    exactly = f"{source} AND :object = ANY(members)"
    if connection.scalar(text(f"SELECT EXISTS (SELECT FROM {exactly})"), values):
        return exactly
    return (
        f"{source} AND EXISTS (SELECT FROM unnest(members) one WHERE strpos(lower(one), lower(:object)) > 0)"
    )


def listing(
    connection: Connection, run: str, object: str | None, sort: Ranking, limit: int | None, offset: int
) -> Companions:
    values = {"run": run, "object": object, "limit": limit, "offset": offset}
    source = holding(connection, "analytics.companions WHERE run = :run", values, object)
    query = f"""
        SELECT {COLUMNS} FROM {source}
        ORDER BY {ORDERS[sort]}, number LIMIT :limit OFFSET :offset
    """
    return Companions(
        total=connection.execute(text(f"SELECT count(*) FROM {source}"), values).scalar_one(),
        groups=[TravelledGroup.model_validate(row) for row in connection.execute(text(query), values)],
    )


def find(connection: Connection, run: str, number: int) -> TravelledGroup | None:
    query = f"SELECT {COLUMNS} FROM analytics.companions WHERE run = :run AND number = :n"
    row = connection.execute(text(query), {"run": run, "n": number}).first()
    return TravelledGroup.model_validate(row) if row else None


def outlines(connection: Connection, run: int, numbers: Sequence[int]) -> list[Outline]:
    """The paths of some groups, simplified to a thousandth of their extent."""
    query = """
        SELECT number, ST_AsGeoJSON(ST_Multi(ST_Force2D(
            ST_Simplify(line, ST_Length(ST_BoundingDiagonal(line)) / 1000, true)
        )))::jsonb -> 'coordinates' AS pieces
        FROM companion_groups, coalesce(geom, geom_planar) line
        WHERE run_id = :run AND number = ANY(CAST(:numbers AS integer[])) AND snapshots > 1
        ORDER BY array_position(CAST(:numbers AS integer[]), number)
    """
    rows = connection.execute(text(query), {"run": run, "numbers": list(numbers)})
    return [Outline.model_validate(row) for row in rows]


def period(connection: Connection, dataset: Dataset) -> tuple[float, float]:
    """The times of a dataset's first and last fixes."""
    condition, values = membership(dataset)
    query = f"SELECT min(start_t), max(end_t) FROM trajectories WHERE {condition}"
    (start,), (end,) = copy_out(connection, query, ["float8", "float8"], **values)
    return start, end


def bystanders(
    connection: Connection,
    dataset: Dataset,
    run: int,
    number: int | None,
    members: Sequence[str],
    start: float,
    end: float,
    limit: int,
) -> tuple[Ints, Sequence[str], Ints]:
    """The key, object and points of trajectories in a period: those of `members`, then those nearest to a group."""
    condition, values = membership(dataset)
    query = f"""
        SELECT id, object, points FROM trajectories
        LEFT JOIN unnest(%(members)s::text[]) WITH ORDINALITY wanted (object, place) USING (object)
        WHERE {condition} AND start_t <= %(end)s AND end_t >= %(start)s
        ORDER BY place, coalesce(geom, geom_planar) <#> (
            SELECT ST_Envelope(coalesce(geom, geom_planar)) FROM companion_groups
            WHERE run_id = %(run)s AND number = %(number)s
        ), object, name
        LIMIT %(limit)s
    """
    given = {
        "run": run,
        "number": number,
        "members": list(members),
        "start": start,
        "end": end,
        "limit": limit,
    }
    keys, objects, points = copy_out(connection, query, ["int8", "text", "int4"], **values, **given)
    return np.array(keys, np.int64), objects, np.array(points, np.int64)
