"""Checking requests for runs and storing them as queued. Nothing is stored unless all of a request is sound."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from pydantic import Field
from sqlalchemy import Connection

from wayfold.errors import WayfoldError
from wayfold.methods.parameters import Parameters
from wayfold.runs import history, methods
from wayfold.store import audit, clusters, datasets, results, runs
from wayfold.store.audit import Action
from wayfold.store.datasets import Dataset, Within
from wayfold.store.runs import Kind, RunRecord
from wayfold.validation import validated

Choices: TypeAlias = Mapping[str, Sequence[Any]]
SEED = 0
LARGEST_SWEEP = 1000


class Forced(Parameters):
    step: int
    merge: tuple[int, int] = Field(description="Two nodes that are alive just before the step")


def sweep(connection: Connection, actor: str, method: str, dataset: str, choices: Choices) -> list[RunRecord]:
    """One trial for each combination of the values, without repeats."""
    methods.find(method)
    return _trials(connection, actor, method, datasets.find(connection, dataset), choices)


def within(
    connection: Connection, actor: str, name: str, chosen: Sequence[int], method: str, choices: Choices
) -> list[RunRecord]:
    """The same, on the members of some clusters of a run. -1 is its noise."""
    parent, chosen = _kept(connection, name), sorted(set(chosen))
    methods.require(parent.method, "clusters", "puts no trajectories in clusters")
    counts = clusters.census(connection, parent.id, chosen)
    if empty := [number for number in chosen if number not in counts]:
        raise WayfoldError(
            f"{parent.name} has nothing in cluster {_in_short(empty)}. `wayfold clusters {parent.name}` lists them."
        )
    if not chosen:
        raise WayfoldError(f"Choose one or more of the clusters of {parent.name}.")
    trajectories, points, labelled = map(sum, zip(*counts.values(), strict=True))
    part = Within(
        run=parent.name,
        run_id=parent.id,
        clusters=tuple(chosen),
        path=(f"{parent.within.path}." if parent.within else "") + _in_short(chosen),
        trajectories=trajectories,
        points=points,
        labelled=labelled,
    )
    return _trials(connection, actor, method, runs.dataset_of(connection, parent).only(part), choices, parent)


def _in_short(numbers: Sequence[int]) -> str:
    """Ascending clusters as text, such as noise+0-5+7+8."""
    words, rest = ["noise"] * (-1 in numbers), [number for number in numbers if number != -1]
    for _, group in itertools.groupby(enumerate(rest), lambda pair: pair[1] - pair[0]):
        span = [str(number) for _, number in group]
        words += span if len(span) < 3 else [f"{span[0]}-{span[-1]}"]
    return "+".join(words)


def _trials(
    connection: Connection,
    actor: str,
    method: str,
    data: Dataset,
    choices: Choices,
    parent: RunRecord | None = None,
) -> list[RunRecord]:
    count = math.prod(map(len, choices.values()))
    if not 0 < count <= LARGEST_SWEEP:
        raise WayfoldError(
            f"That makes {count:,} trials, and a sweep takes 1 to {LARGEST_SWEEP:,}. Change the values."
        )
    combinations = (
        dict(zip(choices, values, strict=True)) for values in itertools.product(*choices.values())
    )
    checked = [_checked(method, data, values) for values in combinations]
    distinct = [one for i, one in enumerate(checked) if one not in checked[:i]]
    check = methods.find(method).check
    estimates = [check(connection, data, one) if check else None for one in distinct]
    parents = [parent or _followed(connection, method, data, one) for one in distinct]
    return [
        _queue(connection, actor, method, "trial", data, one.model_dump(), its_parent, estimate)
        for one, its_parent, estimate in zip(distinct, parents, estimates, strict=True)
    ]


def _followed(connection: Connection, method: str, data: Dataset, parameters: Parameters) -> RunRecord | None:
    follows = methods.find(method).follows
    name = follows(connection, data, parameters) if follows else None
    return runs.find(connection, name, even_deleted=True) if name else None


def appliable(connection: Connection, name: str) -> RunRecord:
    """The run whose model applying a run would use: the run itself, or the one that it applied."""
    source = _kept(connection, name)
    methods.require(source.method, "applies", "cannot be applied to other data")
    return runs.finished(connection, source.parent) if source.parent and source.kind == "apply" else source


def apply(connection: Connection, actor: str, name: str, dataset: str) -> list[RunRecord]:
    source, data = appliable(connection, name), datasets.find(connection, dataset)
    seen = runs.dataset_of(connection, source)
    parameters = methods.find(source.method).parameters.among(source.parameters)
    if data.geographic != seen.geographic:
        spaces = [
            "longitudes and latitudes" if one.geographic else "planar coordinates" for one in (seen, data)
        ]
        raise WayfoldError(
            f"{source.name} ran on {spaces[0]}, and {data.name!r} has {spaces[1]}. Load it with the same --crs."
        )
    if parameters.uses_times and (data.times == "absent") != (seen.times == "absent"):
        timed, untimed = (seen, data) if data.times == "absent" else (data, seen)
        raise WayfoldError(
            f"{source.name} depends on times, which {timed.name!r} has and {untimed.name!r} lacks. "
            "Load both with times, or both without."
        )
    return [_queue(connection, actor, source.method, "apply", data, parameters.model_dump(), source)]


def cut(connection: Connection, actor: str, name: str, rule: Mapping[str, Any]) -> list[RunRecord]:
    parent = _revisable(connection, name)
    model = methods.require(parent.method, "cut", "has no other cuts").cut
    assert model
    given = {name: value for name, value in rule.items() if value is not None}
    return [_derive(connection, actor, parent, "cut", validated(model, given).model_dump(), {})]


def branch(
    connection: Connection, actor: str, name: str, step: int, merge: tuple[int, int], preview: bool
) -> list[RunRecord]:
    parent = _revisable(connection, name)
    methods.require(parent.method, "branches", "cannot be branched")
    forced = validated(Forced, {"step": step, "merge": list(merge)})
    history.require_alive(connection, parent, forced.step, forced.merge)
    chosen = {"step": forced.step, "merge": sorted(forced.merge)}
    return [_derive(connection, actor, parent, "preview" if preview else "branch", {}, chosen)]


def keep(connection: Connection, actor: str, name: str) -> RunRecord:
    """Save a finished preview as a branch, with nothing to compute."""
    preview = runs.finished(connection, name)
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
        runs.dataset_of(connection, preview),
        kind="branch",
        parent_id=runs.find(connection, preview.parent).id,
        actor=actor,
        **preview.model_dump(include=same),
    )
    results.adopt(connection, kept.id, preview.id)
    audit.record(connection, actor, Action.KEEP, kept.name, preview=preview.name, parent=preview.parent)
    return runs.find(connection, kept.name)


def _kept(connection: Connection, name: str) -> RunRecord:
    run = runs.finished(connection, name)
    if run.kind == "preview":
        raise WayfoldError(f"{run.name} is only a preview. Keep it first, with `wayfold keep {run.name}`.")
    return run


def _revisable(connection: Connection, name: str) -> RunRecord:
    run = _kept(connection, name)
    if run.kind == "apply":
        raise WayfoldError(
            f"{run.name} only applies {run.parent}. Cut or branch that run, and apply the result."
        )
    return run


def _checked(method: str, dataset: Dataset, values: Mapping[str, Any]) -> Parameters:
    parameters = validated(methods.find(method).parameters, values)
    if problem := parameters.objection(dataset.trajectories, timed=dataset.times != "absent"):
        part = dataset.within
        subject = f"That part of {part.run}" if part else f"The dataset {dataset.name!r}"
        raise WayfoldError(f"{subject} {problem}")
    return parameters


def _derive(
    connection: Connection,
    actor: str,
    parent: RunRecord,
    kind: Kind,
    changes: dict[str, Any],
    forced: dict[str, Any],
) -> RunRecord:
    dataset = runs.dataset_of(connection, parent)
    inherited = methods.find(parent.method).parameters.among(parent.parameters).model_dump()
    parameters = _checked(parent.method, dataset, inherited | changes).model_dump() | forced
    return _queue(connection, actor, parent.method, kind, dataset, parameters, parent)


def _queue(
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
