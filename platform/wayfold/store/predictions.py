"""A classifier's answers, their reasons, and how often they are right."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import Field
from sqlalchemy import Connection, text

from wayfold.arrays import Floats, Ints
from wayfold.records import Record
from wayfold.store.bulk import copy_in, stream_out
from wayfold.store.tables.segments import confusion, held_out_answers, prediction_reasons, predictions


class Reason(Record):
    feature: int
    name: str = Field(description="Of the feature")
    label: str | None = Field(description="The class that the feature is typical of")
    amount: float | None = Field(
        description="The trajectory's segments on a pattern, or its value of a number"
    )
    reason: str
    note: str | None = Field(
        None, description="A number's usual value, or why another class's pattern counts"
    )
    contribution: float = Field(description="Its part in the margin")


class Prediction(Record):
    trajectory: str
    label: str = Field(description="The predicted class")
    actual: str | None
    margin: float = Field(description="The lead over the next class")
    matched: bool = Field(description="Whether it meets any region or route")
    held_out: list[str] = Field(
        description="Its answer in each repeat of the cross-validation, if it took part"
    )
    reasons: list[Reason]


class Confusion(Record):
    actual: str
    predicted: str
    count: int


class ClassScore(Record):
    label: str
    count: int = Field(description="The answers for trajectories of this class")
    precision: float
    recall: float | None
    f1: float


def write(connection: Connection, run: int, keys: Ints, columns: Mapping[str, Any], held_out: bool) -> None:
    copy_in(connection, predictions, {"trajectory_id": keys, **columns}, run_id=run, held_out=held_out)


def write_reasons(
    connection: Connection, run: int, keys: Ints, features: Ints, contributions: Floats, amounts: Floats
) -> None:
    """Each array has a row for each key, padded with feature -1."""
    rows, ranks = given = np.nonzero(features >= 0)
    columns: dict[str, Any] = {"trajectory_id": keys[rows], "rank": ranks + 1, "feature": features[given]}
    columns["contribution"] = contributions[given]
    columns["amount"] = (None if amount != amount else amount for amount in amounts[given].tolist())
    copy_in(connection, prediction_reasons, columns, run_id=run)


def write_held_out(connection: Connection, run: int, keys: Ints, folds: Ints, answers: Sequence[Any]) -> None:
    for repeat, (fold, labels) in enumerate(zip(folds, answers, strict=True), 1):
        columns = {"trajectory_id": keys, "fold": fold + 1, "label": labels}
        copy_in(connection, held_out_answers, columns, run_id=run, repeat=repeat)


def write_confusion(connection: Connection, run: int, classes: Sequence[str], matrix: Ints) -> None:
    actual, predicted = ([classes[i] for i in side.tolist()] for side in matrix.nonzero())
    copy_in(
        connection,
        confusion,
        {"actual": actual, "predicted": predicted, "count": matrix[matrix > 0]},
        run_id=run,
    )


def read(
    connection: Connection, run: int, model: int, trajectory: str | None = None, most: int | None = None
) -> list[Prediction]:
    """In order of ids: all, or the first few, or one. `model` is the run that has the features."""
    query = """
        SELECT p.*,
               ARRAY(SELECT label FROM held_out_answers a
                     WHERE (a.run_id, a.trajectory_id) = (:run, p.id) ORDER BY repeat) AS held_out,
               (SELECT coalesce(jsonb_agg(to_jsonb(w) || jsonb_build_object('label', f.label) ORDER BY rank), '[]')
                FROM worded_reasons w JOIN class_features f ON (f.run_id, f.feature) = (:model, w.feature)
                WHERE (w.run_id, w.trajectory_id) = (:run, p.id)) AS reasons
        FROM (
            SELECT t.id, t.name AS trajectory, p.label, t.label AS actual, p.margin, p.matched
            FROM predictions p JOIN trajectories t ON t.id = p.trajectory_id
            WHERE p.run_id = :run AND coalesce(t.name = :trajectory, true) ORDER BY t.name LIMIT :most
        ) p ORDER BY trajectory
    """
    rows = connection.execute(
        text(query), {"run": run, "model": model, "trajectory": trajectory, "most": most}
    )
    return [Prediction.model_validate(row) for row in rows]


def answers(connection: Connection, run: int, keys: Ints) -> list[tuple[str, list[str]]]:
    """For each key: the predicted class, and every class that it was given in cross-validation."""
    query = """
        SELECT (SELECT label FROM predictions WHERE (run_id, trajectory_id) = (%(run)s, key)),
               ARRAY(SELECT DISTINCT label FROM held_out_answers WHERE (run_id, trajectory_id) = (%(run)s, key))
        FROM unnest(%(keys)s::int8[]) WITH ORDINALITY wanted (key, place) ORDER BY place
    """
    return list(stream_out(connection, query, ["text", "text[]"], run=run, keys=keys.tolist()))


def tally(connection: Connection, run: int) -> dict[str, int]:
    """How many trajectories were given each class."""
    query = (
        "SELECT label, count(*) AS given FROM predictions WHERE run_id = :run GROUP BY label ORDER BY label"
    )
    return {row.label: row.given for row in connection.execute(text(query), {"run": run})}


def read_confusion(connection: Connection, run: int) -> list[Confusion]:
    query = confusion.select().where(confusion.c.run_id == run).order_by(*confusion.primary_key)
    return [Confusion.model_validate(row._asdict()) for row in connection.execute(query)]


def read_scores(connection: Connection, run: str) -> list[ClassScore]:
    query = text("SELECT * FROM analytics.class_scores WHERE run = :run ORDER BY label")
    return [ClassScore.model_validate(row._asdict()) for row in connection.execute(query, {"run": run})]
