"""Checking requests for trials and storing them as queued. Nothing is stored unless all of a request is sound."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection

from wayfold.errors import WayfoldError
from wayfold.methods.parameters import Parameters
from wayfold.runs import choosing, methods
from wayfold.store import audit, datasets, runs
from wayfold.store.audit import Action
from wayfold.store.datasets import Dataset
from wayfold.store.runs import Kind, RunRecord
from wayfold.validation import validated

type Choices = Mapping[str, Sequence[Any]]
SEED = 0
LARGEST_SWEEP = 1000


def sweep(connection: Connection, actor: str, method: str, dataset: str, choices: Choices) -> list[RunRecord]:
    """One trial for each combination of the values, without repeats."""
    methods.find(method)
    return _trials(connection, actor, method, datasets.find(connection, dataset), choices)


def within(
    connection: Connection, actor: str, name: str, chosen: Sequence[int], method: str, choices: Choices
) -> list[RunRecord]:
    """The same, on the members of some clusters of a run. -1 is its noise."""
    parent = kept(connection, name)
    return _trials(connection, actor, method, choosing.members(connection, parent, chosen), choices, parent)


def _trials(
    connection: Connection,
    actor: str,
    method: str,
    data: Dataset,
    choices: Choices,
    parent: RunRecord | None = None,
) -> list[RunRecord]:
    method, count = method.lower(), math.prod(map(len, choices.values()))
    if not 0 < count <= LARGEST_SWEEP:
        raise WayfoldError(
            f"That makes {count:,} trials, and a sweep takes 1 to {LARGEST_SWEEP:,}. Change the values."
        )
    combinations = (
        dict(zip(choices, values, strict=True)) for values in itertools.product(*choices.values())
    )
    distinct = list(dict.fromkeys(checked(method, data, values) for values in combinations))
    check = methods.find(method).check
    estimates = [check(connection, data, one) if check else None for one in distinct]
    parents = [parent or _followed(connection, method, data, one) for one in distinct]
    return [
        queue(connection, actor, method, "trial", data, one.model_dump(), its_parent, estimate)
        for one, its_parent, estimate in zip(distinct, parents, estimates, strict=True)
    ]


def _followed(connection: Connection, method: str, data: Dataset, parameters: Parameters) -> RunRecord | None:
    follows = methods.find(method).follows
    name = follows(connection, data, parameters) if follows else None
    return runs.find(connection, name, even_deleted=True) if name else None


def kept(connection: Connection, name: str) -> RunRecord:
    """A finished run that others can build on."""
    run = runs.finished(connection, name)
    if run.kind == "preview":
        raise WayfoldError(f"{run.name} is only a preview. Keep it first, with `wayfold keep {run.name}`.")
    return run


def checked(method: str, dataset: Dataset, values: Mapping[str, Any]) -> Parameters:
    parameters = validated(methods.find(method).parameters, values)
    if problem := parameters.objection(dataset.trajectories, timed=dataset.times != "absent"):
        raise WayfoldError(f"{dataset.in_words} {problem}")
    return parameters


def queue(
    connection: Connection,
    actor: str,
    method: str,
    kind: Kind,
    dataset: Dataset,
    parameters: dict[str, Any],
    parent: RunRecord | None = None,
    estimate: str | None = None,
) -> RunRecord:
    run = runs.create(
        connection,
        "PREVIEW" if kind == "preview" else methods.find(method).prefix,
        dataset,
        method=method,
        kind=kind,
        parameters=parameters,
        seed=SEED,
        estimate=estimate,
        actor=actor,
        parent_id=parent and parent.id,
        density_set_id=parent.density_set_id if parent and kind != "trial" else None,
    )
    details = run.model_dump(include={"method", "kind", "dataset", "dataset_version", "parent", "parameters"})
    if run.within:
        details["within"] = run.within.path
    audit.record(connection, actor, Action.QUEUE, run.name, **details)
    return run
