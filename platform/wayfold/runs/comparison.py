"""How two runs on one dataset differ."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from sqlalchemy import Connection

from wayfold.arrays import Ints
from wayfold.errors import WayfoldError
from wayfold.methods.matching import partners
from wayfold.methods.scores import against_labels
from wayfold.records import Record
from wayfold.runs import drawing, history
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
    parameters: dict[str, tuple[Any, Any]] = Field(
        description="The parameters that differ, and the dataset versions if they do"
    )
    metrics: dict[str, tuple[float | None, float | None]]
    agreement: float = Field(description="The share of the trajectories that are in matched clusters")
    ari: float
    nmi: float
    contingency: list[Overlap] = Field(description="The cells of the contingency table that are not zero")
    moved: list[Move]


def compare(connection: Connection, a: RunRecord, b: RunRecord) -> Comparison:
    names, rows_a, rows_b = shared_leaves(connection, a, b)
    if not len(names):
        raise WayfoldError(
            f"{a.name} and {b.name} have no trajectory in common, so there is nothing to compare."
        )
    first, second = (
        history.assignments(connection, a).clusters[rows_a],
        history.assignments(connection, b).clusters[rows_b],
    )
    scores = against_labels(first, second)
    partner = np.append(
        partners(first, second, int(first.max()) + 1, unmatched=-2), -1
    )  # Noise matches noise.
    cells, counts = np.unique(np.column_stack([first, second]), axis=0, return_counts=True)
    moved = partner[first] != second
    return Comparison(
        first=a.name,
        second=b.name,
        trajectories=len(names),
        parameters={
            name: pair for name, pair in _paired(_settings(a), _settings(b)).items() if pair[0] != pair[1]
        },
        metrics=_paired(a.metrics, b.metrics),
        agreement=1 - moved.mean(),
        ari=scores["ari"],
        nmi=scores["nmi"],
        contingency=[
            Overlap(first=row, second=column, trajectories=count, matched=bool(partner[row] == column))
            for (row, column), count in zip(cells.tolist(), counts.tolist(), strict=True)
        ],
        moved=[
            Move(trajectory=name, first=was, second=now)
            for name, was, now in zip(
                names[moved].tolist(), first[moved].tolist(), second[moved].tolist(), strict=True
            )
        ],
    )


def shared_leaves(connection: Connection, a: RunRecord, b: RunRecord) -> tuple[NDArray[np.str_], Ints, Ints]:
    """The trajectories that both runs saw, and their leaves in each."""
    if a.dataset != b.dataset:
        raise WayfoldError(
            f"{a.name} ran on {a.dataset!r} and {b.name} on {b.dataset!r}. Choose runs on one dataset."
        )
    names = (drawing.of_run(connection, run).roster.names for run in (a, b))
    return np.intersect1d(next(names), next(names), assume_unique=True, return_indices=True)


def _settings(run: RunRecord) -> dict[str, Any]:
    return run.parameters | {
        "method": run.method,
        "dataset_version": run.dataset_version,
        "within": run.within and run.within.path,
    }


def _paired(first: dict[str, Any], second: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    return {name: (first.get(name), second.get(name)) for name in sorted(first | second)}
