"""How two runs on one dataset differ."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from sqlalchemy import Connection

from wayfold.arrays import Ints
from wayfold.errors import WayfoldError
from wayfold.methods.matching import Matching
from wayfold.methods.scores import against_labels
from wayfold.records import Record
from wayfold.store import results
from wayfold.store.runs import RunRecord


class Overlap(Record):
    first: int
    second: int
    trajectories: int
    matched: bool = Field(description="Whether the best one-to-one matching pairs these two clusters")


class Move(Record):
    trajectory: str
    first: int
    second: int


class Comparison(Record):
    first: str
    second: str
    trajectories: int = Field(description="The trajectories that both runs saw")
    parameters: dict[str, tuple[Any, Any]] = Field(description="The parameters that differ")
    metrics: dict[str, tuple[float | None, float | None]]
    agreement: float = Field(description="The share of the trajectories that are in matched clusters")
    ari: float
    nmi: float
    contingency: list[Overlap] = Field(description="The cells of the contingency table that are not zero")
    moved: list[Move]


def compare(connection: Connection, a: RunRecord, b: RunRecord) -> Comparison:
    names, first, second = aligned(connection, a, b)
    match, scores = Matching.of(first, second), against_labels(first, second)
    partner = np.full(first.max() + 1, -1)
    partner[match.rows] = match.columns
    cells, moved = match.table.tocoo(), partner[first] != second
    return Comparison(
        first=a.name,
        second=b.name,
        trajectories=len(names),
        parameters={
            name: pair for name, pair in _paired(a.parameters, b.parameters).items() if pair[0] != pair[1]
        },
        metrics=_paired(a.metrics, b.metrics),
        agreement=scores["accuracy"],
        ari=scores["ari"],
        nmi=scores["nmi"],
        contingency=[
            Overlap(first=row, second=column, trajectories=count, matched=bool(partner[row] == column))
            for row, column, count in zip(
                cells.row.tolist(), cells.col.tolist(), cells.data.tolist(), strict=True
            )
        ],
        moved=[
            Move(trajectory=name, first=was, second=now)
            for name, was, now in zip(
                names[moved].tolist(), first[moved].tolist(), second[moved].tolist(), strict=True
            )
        ],
    )


def aligned(connection: Connection, a: RunRecord, b: RunRecord) -> tuple[NDArray[np.str_], Ints, Ints]:
    """The trajectories that both runs saw, and their clusters in each."""
    if a.dataset != b.dataset:
        raise WayfoldError(
            f"{a.name} ran on {a.dataset!r} and {b.name} on {b.dataset!r}. Choose runs on one dataset."
        )
    (names_a, in_a), (names_b, in_b) = (results.read_assignments(connection, run.id) for run in (a, b))
    names, rows_a, rows_b = np.intersect1d(names_a, names_b, assume_unique=True, return_indices=True)
    return names, in_a[rows_a], in_b[rows_b]


def _paired(first: dict[str, Any], second: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    return {name: (first.get(name), second.get(name)) for name in sorted(first | second)}
