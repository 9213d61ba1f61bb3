"""Routes that queue, list and cancel runs."""

from typing import Any

from pydantic import BaseModel, Field, RootModel

from wayfold.methods.parameters import CutParameters
from wayfold.records import Record
from wayfold.runs.methods import METHODS
from wayfold.runs.submit import Forced
from wayfold.store import runs
from wayfold.store.runs import RunRecord
from wayfold.web.api.routing import Body, Named, Routes, client

api = Routes("Runs")


class Runs(RootModel[list[RunRecord]]):
    pass


class Methods(RootModel[dict[str, dict[str, Any]]]):
    pass


class RunFilter(BaseModel):
    dataset: str | None = None
    sort: str | None = Field(None, description="A score or a parameter to rank by")
    deleted: bool = False


class Trials(Body):
    method: str
    dataset: str
    parameters: dict[str, Any] = Field({}, description="A list of values makes a sweep")


class Branch(Forced):
    preview: bool = False


class Curve(Record):
    steps: tuple[int, ...] = ()
    losses: tuple[float, ...] = ()


@api.on("GET", "/methods")
def list_methods() -> Methods:
    """Each method's parameters, as a JSON schema."""
    return Methods({name: method.parameters.model_json_schema() for name, method in METHODS.items()})


@api.on("GET", "/runs")
def list_runs(query: RunFilter) -> Runs:
    """The runs, without previews."""
    return Runs([*client().runs(query.dataset, sort=query.sort, deleted=query.deleted)])


@api.on("POST", "/runs", 202)
def queue_trials(body: Trials) -> Runs:
    """Queue one trial, or a sweep."""
    choices = {name: value if isinstance(value, list) else [value] for name, value in body.parameters.items()}
    return Runs([*client().submit(body.method, body.dataset, choices, wait=False)])


@api.on("GET", "/runs/<name>")
def show_run(path: Named) -> RunRecord:
    """A run's state, progress, provenance and metrics."""
    return client().show(path.name)


@api.on("GET", "/runs/<name>/live")
def live_losses(path: Named) -> Curve:
    """The losses so far of a run that is still running, thinned."""
    with client().engine.connect() as connection:
        return Curve(**runs.live(connection, runs.find(connection, path.name)))


@api.on("GET", "/runs/<name>/family")
def family(path: Named) -> Runs:
    """The trial that a run descends from, and all of its cuts and branches."""
    return Runs([*client().show(path.name).family()])


@api.on("POST", "/runs/<name>/cancel")
def cancel(path: Named) -> RunRecord:
    """Stop a queued or running run."""
    return client().show(path.name).cancel()


@api.on("POST", "/runs/<name>/cuts", 202)
def save_cut(path: Named, body: CutParameters) -> RunRecord:
    """Queue another cut of a run's merge history."""
    return client().show(path.name).cut(body.clusters, body.retain, wait=False)


@api.on("POST", "/runs/<name>/branches", 202)
def branch(path: Named, body: Branch) -> RunRecord:
    """Queue a branch, or a preview of one."""
    return client().show(path.name).branch(body.step, body.merge, preview=body.preview, wait=False)


@api.on("POST", "/runs/<name>/keep", 201)
def keep(path: Named) -> RunRecord:
    """Save a finished preview as a branch."""
    return client().show(path.name).keep()
