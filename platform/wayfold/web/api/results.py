"""Routes that read what a finished run found, and the maps that it is drawn on."""

import numpy as np
from flask import Response
from pydantic import BaseModel, Field, RootModel
from sqlalchemy import Connection

from wayfold.runs import drawing, history, members
from wayfold.runs.comparison import Comparison
from wayfold.runs.history import Step
from wayfold.runs.members import Colouring, Cut, Member
from wayfold.store import datasets, runs
from wayfold.store.caching import cached
from wayfold.store.clusters import Outliers, Profile
from wayfold.store.datasets import Dataset
from wayfold.tracks import antimeridian
from wayfold.web.api.packing import PACKED, centred, packed
from wayfold.web.api.routing import Body, Named, Routes, client

api = Routes("Results")


class Version(BaseModel):
    version: int | None = Field(None, ge=1, lt=2**31, description="By default the latest")


class AtStep(Named):
    step: int


class Count(BaseModel):
    count: int | None = Field(None, description="The clusters in the cut; by default the run's own")


class ColouredLike(Count):
    like: str | None = Field(None, description="A run whose colours the matching clusters take")


class Worst(BaseModel):
    limit: int = Field(20, ge=1, le=100_000)


class Trajectory(BaseModel):
    id: str


class Profiles(RootModel[list[Profile]]):
    pass


class ClusterName(Body):
    cluster: int
    name: str = Field(description="An empty name removes the one that there was")


class Pair(BaseModel):
    first: str
    second: str


@api.on("GET", "/datasets/<name>/map")
def dataset_map(path: Named, query: Version) -> Response:
    """The trajectories to draw, as packed arrays; a thinned sample where the dataset is large."""
    with client().engine.connect() as connection:
        return _map(connection, datasets.find(connection, path.name, query.version))


@api.on("GET", "/runs/<name>/map")
def run_map(path: Named) -> Response:
    """The same for the trajectories that a run saw."""
    with client().engine.connect() as connection:
        return _map(connection, runs.dataset_of(connection, runs.find(connection, path.name)))


def _map(connection: Connection, dataset: Dataset) -> Response:
    return Response(_drawn(connection, dataset), mimetype=PACKED)


@cached(8)
def _drawn(connection: Connection, dataset: Dataset) -> bytes:
    shown = drawing.select(connection, dataset)
    tracks, thinned = drawing.tracks(connection, dataset, shown.leaves)
    pieces, owners = antimeridian.split(tracks)
    origin, fixes = centred(np.column_stack([pieces.x, pieces.y]))
    fields = {"geographic": dataset.geographic, "total": dataset.trajectories, "thinned": thinned}
    return packed(
        fields | {"origin": origin, "names": shown.names()},
        leaves=shown.leaves.astype("<i4"),
        owners=owners.astype("<i4"),
        offsets=pieces.offsets.astype("<i4"),
        fixes=fixes,
    ).get_data()


@api.on("GET", "/runs/<name>/history")
def merge_history(path: Named) -> Response:
    """Every merge, as packed arrays."""
    with client().engine.connect() as connection:
        run = runs.finished(connection, path.name)
        tree, sizes = history.read(connection, run), history.node_sizes(connection, run).astype("<i4")
        shown = members.leaves_on_map(connection, run)
    return packed(
        {"leaves": tree.leaves, "forced": (np.flatnonzero(tree.manual) + 1).tolist()},
        children=tree.children.astype("<i4"),
        sizes=sizes[tree.leaves :],
        leafSizes=sizes[: tree.leaves if len(shown) else 0],
        shown=shown.astype("<i4"),
        losses=tree.losses.astype("<f4"),
        retained=tree.retained.astype("<f4"),
    )


@api.on("GET", "/runs/<name>/steps/<step>")
def step(path: AtStep) -> Step:
    """One merge, and the 20 pairs of least loss that it was chosen from."""
    return client().show(path.name).step(path.step)


@api.on("GET", "/runs/<name>/clusters")
def clusters(path: Named, query: Count) -> Cut:
    """The size and most typical member of each cluster in a cut. Nothing is stored."""
    return client().show(path.name).clusters(query.count)


@api.on("GET", "/runs/<name>/profiles")
def profiles(path: Named) -> Profiles:
    """Each cluster's centre line, width, counts, typical speed and hours, and opposite twin."""
    return Profiles(client().show(path.name).profiles())


@api.on("GET", "/runs/<name>/outliers")
def outliers(path: Named, query: Worst) -> Outliers:
    """The trajectories that fit the clusters worst."""
    return client().show(path.name).outliers(query.limit)


@api.on("POST", "/runs/<name>/names")
def name_cluster(path: Named, body: ClusterName) -> ClusterName:
    """Name a cluster, here and wherever the run is applied."""
    client().show(path.name).name_cluster(body.cluster, body.name)
    return body


@api.on("GET", "/runs/<name>/colouring")
def colouring(path: Named, query: ColouredLike) -> Colouring:
    """How a cut colours the dataset's map."""
    with client().engine.connect() as connection:
        like = runs.finished(connection, query.like) if query.like else None
        return members.colouring(connection, runs.finished(connection, path.name), query.count, like)


@api.on("GET", "/runs/<name>/trajectory")
def trajectory(path: Named, query: Trajectory) -> Member:
    """One trajectory's path, density and cluster, and the steps that it took part in."""
    return client().show(path.name).trajectory(query.id)


@api.on("GET", "/comparison")
def comparison(query: Pair) -> Comparison:
    """How two runs on one dataset differ."""
    return client().compare(query.first, query.second)
