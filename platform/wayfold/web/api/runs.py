"""Routes that queue, list and cancel runs."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, RootModel

from wayfold.client.runs import Run, as_choices
from wayfold.methods.parameters import CutParameters
from wayfold.records import Record
from wayfold.runs.branching import Forced
from wayfold.runs.methods import described
from wayfold.store import runs
from wayfold.web.api.routing import Body, Named, Routes, client

api = Routes("Runs")


class Runs(RootModel[list[Run]]):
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


class Reclustering(Body):
    clusters: list[int] = Field(description="-1 is the noise")
    method: str
    parameters: dict[str, Any] = Field({}, description="A list of values makes a sweep")


class Application(Body):
    dataset: str


class CutRule(CutParameters):
    """`clusters` or `retain` for a merge history. Other methods take the parameters of their own cut."""

    model_config = ConfigDict(extra="allow")


class Branch(Forced):
    preview: bool = False


class Curve(Record):
    steps: tuple[int, ...] = ()
    losses: tuple[float, ...] = ()


@api.on("GET", "/methods")
def list_methods() -> Methods:
    """Each method's parameters, as a JSON schema, and what its runs can do."""
    return Methods(described())


@api.on("GET", "/runs")
def list_runs(query: RunFilter) -> Runs:
    """The runs, without previews."""
    return Runs(client().runs(query.dataset, sort=query.sort, deleted=query.deleted))


@api.on("POST", "/runs", 202)
def queue_trials(body: Trials) -> Runs:
    """Queue one trial, or a sweep."""
    return Runs(client().submit(body.method, body.dataset, as_choices(body.parameters), wait=False))


@api.on("POST", "/runs/<name>/children", 202)
def recluster(path: Named, body: Reclustering) -> Runs:
    """Queue a trial, or a sweep, on the members of some of a run's clusters."""
    choices = as_choices(body.parameters)
    return Runs(client().submit_within(path.name, body.clusters, body.method, choices, wait=False))


@api.on("POST", "/runs/<name>/applications", 202)
def apply(path: Named, body: Application) -> Run:
    """Queue the assignment or classification of another dataset with this run."""
    return client().apply(path.name, body.dataset, wait=False)


@api.on("GET", "/runs/<name>")
def show_run(path: Named) -> Run:
    """A run's state, progress, provenance and metrics."""
    return client().show(path.name)


@api.on("GET", "/runs/<name>/live")
def live_losses(path: Named) -> Curve:
    """The losses so far of a run that is still running, thinned."""
    with client().engine.connect() as connection:
        return Curve(**runs.live(connection, runs.find(connection, path.name)))


@api.on("GET", "/runs/<name>/family")
def family(path: Named) -> Runs:
    """The trial that a run descends from, and all the runs that came from it."""
    return Runs(client().show(path.name).family())


@api.on("POST", "/runs/<name>/cancel")
def cancel(path: Named) -> Run:
    """Stop a queued or running run."""
    return client().show(path.name).cancel()


@api.on("POST", "/runs/<name>/cuts", 202)
def save_cut(path: Named, body: CutRule) -> Run:
    """Queue another cut of a run."""
    return client().submit_cut(path.name, body.model_dump(), wait=False)


@api.on("POST", "/runs/<name>/branches", 202)
def branch(path: Named, body: Branch) -> Run:
    """Queue a branch, or a preview of one."""
    return client().show(path.name).branch(body.step, body.merge, preview=body.preview, wait=False)


@api.on("POST", "/runs/<name>/keep", 201)
def keep(path: Named) -> Run:
    """Save a finished preview as a branch."""
    return client().show(path.name).keep()
