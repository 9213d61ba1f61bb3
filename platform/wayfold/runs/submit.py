"""Checking requests for runs and storing them as queued. Nothing is stored unless all of a request is sound."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import Field
from sqlalchemy import Connection

from wayfold.errors import WayfoldError
from wayfold.methods.parameters import CutParameters, Parameters
from wayfold.runs import history, methods
from wayfold.store import audit, datasets, results, runs
from wayfold.store.audit import Action
from wayfold.store.datasets import Dataset
from wayfold.store.runs import Kind, RunRecord
from wayfold.validation import validated

SEED = 0
LARGEST_SWEEP = 1000


class Forced(Parameters):
    step: int
    merge: tuple[int, int] = Field(description="Two nodes that are alive just before the step")


def sweep(
    connection: Connection, actor: str, method: str, dataset: str, choices: Mapping[str, Sequence[Any]]
) -> list[RunRecord]:
    """One trial for each combination of the values, without repeats."""
    methods.find(method)
    data, count = datasets.find(connection, dataset), math.prod(map(len, choices.values()))
    if not 0 < count <= LARGEST_SWEEP:
        raise WayfoldError(
            f"That makes {count:,} trials, and a sweep takes 1 to {LARGEST_SWEEP:,}. Change the values."
        )
    combinations = (
        dict(zip(choices, values, strict=True)) for values in itertools.product(*choices.values())
    )
    checked = [_checked(method, data, values) for values in combinations]
    distinct = [one for i, one in enumerate(checked) if one not in checked[:i]]
    return [_queue(connection, actor, method, "trial", data, parameters) for parameters in distinct]


def cut(connection: Connection, actor: str, name: str, rule: Mapping[str, Any]) -> list[RunRecord]:
    parent = history.finished(connection, name)
    return [_derive(connection, actor, parent, "cut", validated(CutParameters, rule).model_dump(), {})]


def branch(
    connection: Connection, actor: str, name: str, step: int, merge: tuple[int, int], preview: bool
) -> list[RunRecord]:
    parent = history.finished(connection, name)
    forced = validated(Forced, {"step": step, "merge": list(merge)})
    history.require_alive(connection, parent, forced.step, forced.merge)
    chosen = {"step": forced.step, "merge": sorted(forced.merge)}
    return [_derive(connection, actor, parent, "preview" if preview else "branch", {}, chosen)]


def keep(connection: Connection, actor: str, name: str) -> RunRecord:
    """Save a finished preview as a branch, with nothing to compute."""
    preview = history.finished(connection, name)
    if preview.kind != "preview" or preview.parent is None:
        raise WayfoldError(
            f"{preview.name} is a {preview.kind}, which is kept already. Only a preview can be kept."
        )
    for run in runs.family(connection, preview):
        if (run.kind, run.parent, run.finished_at, run.deleted) == (
            "branch",
            preview.parent,
            preview.finished_at,
            False,
        ):
            return run  # It was kept before.
    same = {
        "method",
        "parameters",
        "seed",
        "suggested_cuts",
        "state",
        "code_version",
        "density_set_id",
        "started_at",
        "finished_at",
    }
    kept = runs.create(
        connection,
        methods.find(preview.method).prefix,
        history.dataset_of(connection, preview),
        kind="branch",
        parent_id=runs.find(connection, preview.parent).id,
        actor=actor,
        **preview.model_dump(include=same),
    )
    results.adopt(connection, kept.id, preview.id)
    audit.record(connection, actor, Action.KEEP, kept.name, preview=preview.name, parent=preview.parent)
    return runs.find(connection, kept.name)


def _checked(method: str, dataset: Dataset, values: Mapping[str, Any]) -> dict[str, Any]:
    parameters = validated(methods.find(method).parameters, values)
    if problem := parameters.objection(dataset.trajectories, timed=dataset.times != "absent"):
        raise WayfoldError(f"The dataset {dataset.name!r} {problem}")
    return parameters.model_dump()


def _derive(
    connection: Connection,
    actor: str,
    parent: RunRecord,
    kind: Kind,
    changes: dict[str, Any],
    forced: dict[str, Any],
) -> RunRecord:
    if parent.kind == "preview":
        raise WayfoldError(
            f"{parent.name} is only a preview. Keep it first, with `wayfold keep {parent.name}`."
        )
    dataset = history.dataset_of(connection, parent)
    inherited = {
        name: parent.parameters[name] for name in methods.find(parent.method).parameters.model_fields
    }
    parameters = _checked(parent.method, dataset, inherited | changes) | forced
    return _queue(connection, actor, parent.method, kind, dataset, parameters, parent)


def _queue(
    connection: Connection,
    actor: str,
    method: str,
    kind: Kind,
    dataset: Dataset,
    parameters: dict[str, Any],
    parent: RunRecord | None = None,
) -> RunRecord:
    run = runs.create(
        connection,
        "PREVIEW" if kind == "preview" else methods.find(method).prefix,
        dataset,
        method=method,
        kind=kind,
        parameters=parameters,
        seed=SEED,
        actor=actor,
        parent_id=parent and parent.id,
        density_set_id=parent and parent.density_set_id,
    )
    details = run.model_dump(include={"method", "kind", "dataset", "dataset_version", "parent", "parameters"})
    audit.record(connection, actor, Action.QUEUE, run.name, **details)
    return run
