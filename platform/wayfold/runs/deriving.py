"""Queueing the runs that reuse a finished one: applies and cuts."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection

from wayfold.errors import WayfoldError
from wayfold.runs import methods
from wayfold.runs.submit import checked, kept, queue
from wayfold.store import datasets, runs
from wayfold.store.runs import Kind, RunRecord
from wayfold.validation import validated


def appliable(connection: Connection, name: str) -> RunRecord:
    """The run whose model applying a run would use: the run itself, or the one that it applied."""
    source = kept(connection, name)
    methods.require(source, "applies")
    return runs.finished(connection, source.parent) if source.parent and source.kind == "apply" else source


def apply(connection: Connection, actor: str, name: str, dataset: str) -> RunRecord:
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
    return queue(connection, actor, source.method, "apply", data, parameters.model_dump(), source)


def cut(connection: Connection, actor: str, name: str, rule: Mapping[str, Any]) -> RunRecord:
    parent = kept(connection, name)
    model = methods.require(parent, "cut").cut
    assert model
    given = {name: value for name, value in rule.items() if value is not None}
    return revise(connection, actor, parent, "cut", validated(model, given).model_dump())


def revise(
    connection: Connection, actor: str, parent: RunRecord, kind: Kind, changes: Mapping[str, Any], **more: Any
) -> RunRecord:
    """Queue a run with its parent's data and parameters, but for `changes`. `more` are not the method's own."""
    dataset = runs.dataset_of(connection, parent)
    inherited = methods.find(parent.method).parameters.among(parent.parameters).model_dump()
    parameters = checked(parent.method, dataset, {**inherited, **changes}).model_dump() | more
    return queue(connection, actor, parent.method, kind, dataset, parameters, parent)
