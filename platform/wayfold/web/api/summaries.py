"""Routes for projections, and for summaries of a dataset or of any run's clusters."""

from typing import Any

import numpy as np
from flask import Response
from pydantic import BaseModel, Field

from wayfold.client import Run
from wayfold.methods.cube.parameters import CubeParameters
from wayfold.methods.flows.parameters import FlowParameters
from wayfold.methods.sammon.parameters import TessellationParameters
from wayfold.records import Record
from wayfold.runs import cubes, planes
from wayfold.runs.choosing import cluster_numbers
from wayfold.runs.distributions import Distributions
from wayfold.runs.flows import Flows
from wayfold.runs.planes import Cells, Projection
from wayfold.store import runs
from wayfold.web.api.packing import centred, packed
from wayfold.web.api.routing import Named, Routes, client

api = Routes("Summaries")


class Chosen(BaseModel):
    clusters: str | None = Field(None, description="Such as 0,2,noise; by default all")

    def numbers(self) -> list[int] | None:
        return None if self.clusters is None else cluster_numbers(self.clusters)


class FlowQuery(Chosen, FlowParameters):
    pass


class FlowRequest(FlowParameters):
    clusters: list[int] | None = Field(None, description="-1 is the noise; by default all")


class CubeQuery(Chosen, CubeParameters):
    pass


class CubePage(CubeQuery):
    offset: int = Field(0, ge=0, lt=2**31, description="The trajectories to skip")
    limit: int = Field(100, ge=1, le=10_000, description="The trajectories to give at most")


class Fixes(Record):
    """Columns with a row for each fix."""

    total: int = Field(description="The trajectories of all pages")
    timezone: str
    trajectory: list[str] = Field([])
    cluster: list[int] | None = None
    piece: list[int] = Field([], description="From 0 in each trajectory; wrapping makes more than one")
    x: list[float] = Field([])
    y: list[float] = Field([])
    t: list[float] = Field([], description="As recorded")
    z: list[float] = Field([], description="As transformed: seconds or, aligned at both ends, a share")


def _settings(given: BaseModel) -> dict[str, Any]:
    return given.model_dump(exclude={"clusters"}, exclude_defaults=True)


@api.on("GET", "/runs/<name>/projection")
def projection(path: Named) -> Projection:
    """Where the trajectories on a Sammon run's map lie on its plane."""
    with client().engine.connect() as connection:
        return planes.projection(connection, runs.finished(connection, path.name))


@api.on("GET", "/runs/<name>/tessellation")
def tessellation(path: Named, query: TessellationParameters) -> Cells:
    """The clusters of a Sammon run, or those at another radius. Nothing is stored."""
    with client().engine.connect() as connection:
        return planes.cells(connection, runs.finished(connection, path.name), query.radius)


@api.on("GET", "/distributions/<name>")
def distributions(path: Named, query: Chosen) -> Distributions:
    """The histogram and quartiles of each feature, in a dataset or in each cluster of a run."""
    return client().distributions(path.name, query.numbers())


@api.on("GET", "/flows/<name>")
def flow_map(path: Named, query: FlowQuery) -> Flows:
    """A stored flow map; or for a dataset or a clustering, a preview of one."""
    return client().flow_map(path.name, query.numbers(), **_settings(query))


@api.on("POST", "/flows/<name>", 202)
def store_flow_map(path: Named, body: FlowRequest) -> Run:
    """Queue a flow map of a dataset, or of clusters of a run."""
    return client().flows(path.name, body.clusters, wait=False, **_settings(body))


@api.on("GET", "/cube/<name>")
def cube(path: Named, query: CubePage) -> Fixes:
    """The fixes of a dataset or a run with their times transformed, some trajectories at a time."""
    with client().engine.connect() as connection:
        whole, columns = cubes.subset(connection, path.name, query.numbers(), query), dict[str, list[Any]]()
        for batch in cubes.fixes(connection, whole[query.offset : query.offset + query.limit], query):
            for column in batch:
                columns.setdefault(column.name, []).extend(column.to_list())
    return Fixes.model_validate({"total": len(whole), "timezone": query.timezone, **columns})


@api.on("GET", "/cube/<name>/map")
def cube_map(path: Named, query: CubeQuery) -> Response:
    """The same to draw, as packed arrays; a thinned sample where there is much."""
    with client().engine.connect() as connection:
        whole = cubes.subset(connection, path.name, query.numbers(), query)
        some, found, thinned = cubes.drawn(connection, whole, query)
    origin, fixes = centred(np.column_stack([found.pieces.x, found.pieces.y, found.heights]))
    fields = whole.dataset.model_dump(include={"geographic", "times"}) | {"total": len(whole)}
    fields |= {"time": query.time, "timezone": query.timezone, "wrap": query.wrap, "thinned": thinned}
    return packed(
        fields | {"origin": origin, "names": some.names()},
        clusters=np.zeros(len(some), "<i4") if some.clusters is None else some.clusters.astype("<i4"),
        owners=found.owners.astype("<i4"),
        offsets=found.pieces.offsets.astype("<i4"),
        fixes=fixes,
    )
