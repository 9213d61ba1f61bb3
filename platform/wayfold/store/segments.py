"""A run's segments, the representatives of their clusters, and the curve that chose eps."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import Field
from sqlalchemy import Connection, text

from wayfold.arrays import Floats, Ints
from wayfold.records import Record
from wayfold.store import ewkb
from wayfold.store.bulk import copy_in, copy_out
from wayfold.store.tables.segments import entropy_curves, representatives, segments
from wayfold.tracks import Tracks

BATCH = 100_000
COORDINATES = "coalesce(ST_AsGeoJSON(ST_Multi(coalesce(geom, geom_planar)))::jsonb -> 'coordinates', '[]')"


class Representative(Record):
    """A row of `analytics.representatives`."""

    cluster: int
    label: str | None = Field(description="The class of a route of TraClass")
    trajectories: int = Field(description="Those that have a segment on it")
    segments: int
    length: float
    line: list[list[tuple[float, float]]] = Field(
        description="Split at the antimeridian; empty if it has none"
    )


class CurvePoint(Record):
    eps: float
    entropy: float = Field(description="Of the neighbourhoods' sizes, in bits")
    neighbours: float = Field(description="Their mean size")


def write_segments(
    connection: Connection, run: int, lines: Tracks, keys: Ints, clusters: Ints, lengths: Floats
) -> None:
    """`lines` are in travel order, and `keys` are those of their trajectories."""
    numbers = np.arange(len(keys))
    firsts = np.maximum.accumulate(np.where(np.diff(keys, prepend=-1) != 0, numbers, 0))
    columns = {
        "segment": numbers,
        "trajectory_id": keys,
        "seq": numbers - firsts + 1,
        "cluster": clusters,
        "length": lengths,
    }
    for start in range(0, len(keys), BATCH):
        batch: dict[str, Any] = {name: column[start : start + BATCH] for name, column in columns.items()}
        copy_in(connection, segments, batch | ewkb.columns(lines.between(start, start + BATCH)), run_id=run)


def write_representatives(
    connection: Connection,
    run: int,
    columns: Mapping[str, Sequence[Any]],
    lines: Tracks | None,
    drawn: Sequence[int],
) -> None:
    """A row for each cluster. `lines` belong to the clusters `drawn`."""
    numbers, geometries = range(len(columns["length"])), {}
    for name, encoded in (ewkb.columns(lines) if lines else {}).items():
        geometries[name] = map(dict(zip(drawn, encoded, strict=True)).get, numbers)
    copy_in(connection, representatives, {"cluster": numbers, **columns, **geometries}, run_id=run)


def write_curve(connection: Connection, run: int, eps: Floats, entropy: Floats, neighbours: Floats) -> None:
    copy_in(
        connection, entropy_curves, {"eps": eps, "entropy": entropy, "neighbours": neighbours}, run_id=run
    )


def read_representatives(connection: Connection, run: str) -> list[Representative]:
    query = f"""
        SELECT cluster, label, trajectories, segments, length, {COORDINATES} AS line
        FROM analytics.representatives WHERE run = :run ORDER BY cluster
    """
    return [Representative.model_validate(row) for row in connection.execute(text(query), {"run": run})]


def read_curve(connection: Connection, run: int) -> list[CurvePoint]:
    query = entropy_curves.select().where(entropy_curves.c.run_id == run).order_by(entropy_curves.c.eps)
    return [CurvePoint.model_validate(row) for row in connection.execute(query)]


def members(connection: Connection, run: int, cluster: int | None, most: int) -> tuple[Ints, Floats]:
    """The clusters and the (n, 4) ends of up to `most` segments, evenly chosen from one cluster or from all."""
    # No join: PostgreSQL expects one row of a run that is newer than its statistics, and would pair all with all.
    chosen = (
        "segments WHERE run_id = %(run)s AND cluster >= 0 AND coalesce(cluster = %(cluster)s::int4, true)"
    )
    query = f"""
        SELECT cluster, ST_X(a), ST_Y(a), ST_X(b), ST_Y(b)
        FROM (
            SELECT cluster, coalesce(geom, geom_planar) AS line, row_number() OVER (ORDER BY segment) AS place
            FROM {chosen}
        ) numbered, LATERAL ST_Dump(line) piece, ST_StartPoint(piece.geom) a, ST_EndPoint(piece.geom) b
        WHERE mod(place, (SELECT (count(*) - 1) / %(most)s + 1 FROM {chosen})) = 0
    """
    clusters, *ends = copy_out(
        connection, query, ["int4", *["float8"] * 4], run=run, cluster=cluster, most=most
    )
    return np.array(clusters, np.int64), np.column_stack(ends)
