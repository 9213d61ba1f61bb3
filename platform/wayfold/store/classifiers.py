"""A classifier: its model, kept as JSON and plain arrays, and the features that it looks at."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from sqlalchemy import Connection, select, text

from wayfold.records import Record
from wayfold.store.bulk import copy_out, stream_out
from wayfold.store.datasets import Dataset
from wayfold.store.segments import COORDINATES
from wayfold.store.tables.segments import class_features, classifier_arrays, classifiers
from wayfold.store.trajectories import membership


class ClassFeature(Record):
    """A row of `analytics.class_features`."""

    feature: int
    kind: Literal["region", "route", "link", "number"]
    name: str
    label: str | None = Field(description="The class that it is typical of")
    importance: float = Field(
        description="Its share of all contributions to the training trajectories' answers"
    )
    trajectories: int | None = Field(description="The training trajectories that have it")
    purity: float | None = Field(description="The share of those that are of its class")
    gain: float | None = Field(description="A route's mean distance to the routes of other classes")
    routes: list[int] = Field(description="The routes that it consists of, in order")
    polygons: list[list[list[tuple[float, float]]]] = Field(description="A region's rings, as in GeoJSON")


def class_sizes(connection: Connection, dataset: Dataset) -> dict[str, tuple[int, int]]:
    """The trajectories and the objects of each class."""
    condition, values = membership(dataset)
    query = f"""
        SELECT label, count(*), count(DISTINCT object COLLATE "C") FROM trajectories
        WHERE {condition} AND label IS NOT NULL GROUP BY label ORDER BY label
    """
    labels, *counts = copy_out(connection, query, ["text", "int8", "int8"], **values)
    return dict(zip(labels, zip(*counts, strict=True), strict=True))


def write_model(
    connection: Connection, run: int, settings: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
) -> None:
    connection.execute(classifiers.insert().values(run_id=run, settings=settings))
    rows = [
        {
            "run_id": run,
            "name": name,
            "dtype": array.dtype.str,
            "shape": list(array.shape),
            "data": array.tobytes(),
        }
        for name, array in arrays.items()
    ]
    connection.execute(classifier_arrays.insert(), rows)


def read_settings(connection: Connection, run: int) -> dict[str, Any]:
    return dict(
        connection.execute(select(classifiers.c.settings).where(classifiers.c.run_id == run)).scalar_one()
    )


def read_arrays(connection: Connection, run: int, only: str | None = None) -> dict[str, NDArray[Any]]:
    query = """
        SELECT name, dtype, shape, data FROM classifier_arrays
        WHERE run_id = %(run)s AND coalesce(name = %(only)s::text, true)
    """
    rows = stream_out(connection, query, ["text", "text", "int4[]", "bytea"], run=run, only=only)
    return {name: np.frombuffer(data, dtype).reshape(shape).copy() for name, dtype, shape, data in rows}


def write_features(
    connection: Connection, run: int, rows: Sequence[Mapping[str, Any]], geographic: bool
) -> None:
    """Each row has the table's columns, and `outline`: WKT or None."""
    column, prefix = ("geom", "SRID=4326;") if geographic else ("geom_planar", "")
    for number, row in enumerate(rows):
        values = {name: value for name, value in row.items() if name != "outline"}
        values |= {"run_id": run, "feature": number, column: row["outline"] and prefix + row["outline"]}
        connection.execute(class_features.insert(), values)


def read_features(connection: Connection, run: str) -> list[ClassFeature]:
    """The most important first."""
    query = f"""
        SELECT {", ".join(name for name in ClassFeature.model_fields if name != "polygons")},
               CASE kind WHEN 'region' THEN {COORDINATES} ELSE '[]' END AS polygons
        FROM analytics.class_features WHERE run = :run ORDER BY importance DESC, feature
    """
    return [ClassFeature.model_validate(row) for row in connection.execute(text(query), {"run": run})]
