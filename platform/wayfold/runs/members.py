"""What is in a run: the clusters of any cut, and one trajectory's part in the history."""

from bisect import bisect_left
from functools import lru_cache

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array
from sqlalchemy import Connection, Engine

from wayfold.errors import NotFoundError, WayfoldError
from wayfold.methods.ib.grid import Grid
from wayfold.methods.ib.typical import typical_members
from wayfold.methods.matching import Matching
from wayfold.records import Record
from wayfold.runs import comparison, drawing, history
from wayfold.store import densities
from wayfold.store.runs import RunRecord
from wayfold.tracks import antimeridian

MOST_LISTED = 1000


class Cluster(Record):
    cluster: int
    node: int = Field(description="Its node in the merge history")
    size: int
    typical: str | None = Field(
        description="Of the members that maps show, the nearest to their mean density"
    )


class Cut(Record):
    count: int
    retained: float
    clusters: list[Cluster] = Field(description=f"The largest first; at most {MOST_LISTED}")


class Colouring(Record):
    clusters: list[int] = Field(description="The cluster of each trajectory on the dataset's map")
    colours: list[int] = Field(description="For each cluster, the number of its colour")


class Density(Record):
    grid: Grid
    bins: list[int]
    probabilities: list[float]


class Member(Record):
    trajectory: str
    leaf: int
    object: str
    label: str | None
    cluster: int
    steps: list[int] = Field(description="The steps that it took part in")
    pieces: list[list[tuple[float, float]]] = Field(description="Its path, split at the antimeridian")
    density: Density


def cut(connection: Connection, run: RunRecord, count: int | None) -> Cut:
    count = _count(run, count)
    tree, shown = (
        history.read(connection, run),
        drawing.select(connection, history.dataset_of(connection, run)),
    )
    labels, listed = tree.labels(count), min(count, MOST_LISTED)
    _, firsts, sizes = np.unique(labels, return_index=True, return_counts=True)
    nodes = tree.nodes_at(count)[firsts]
    matrix = _densities(connection.engine, run.density_set_id, shown.leaves.tobytes())
    typical = [
        None if row < 0 else shown.roster.names[shown.leaves[row]]
        for row in typical_members(matrix, labels[shown.leaves], listed)
    ]
    clusters = [
        Cluster(cluster=i, node=int(nodes[i]), size=int(sizes[i]), typical=typical[i]) for i in range(listed)
    ]
    return Cut(count=count, retained=tree.retained_at(count), clusters=clusters)


def colouring(connection: Connection, run: RunRecord, count: int | None, like: RunRecord | None) -> Colouring:
    """Colour a cut so that its clusters look like those that they match in the cut of `like`, or the run's own."""
    tree, count = history.read(connection, run), _count(run, count)
    labels = tree.labels(count)
    if like is None or like.dataset != run.dataset:
        like = run
    if like.dataset_version == run.dataset_version:
        match = Matching.of(labels, history.read(connection, like).labels(_count(like, None)))
    else:
        names, _, theirs = comparison.aligned(connection, run, like)
        roster = drawing.select(connection, history.dataset_of(connection, run)).roster
        match = Matching.of(labels[np.searchsorted(roster.names, names)], theirs)
    colours = np.full(count, -1)
    colours[match.rows] = match.columns
    colours[colours < 0] = _count(like, None) + np.arange(count - len(match.rows))
    leaves = drawing.select(connection, history.dataset_of(connection, run)).leaves
    return Colouring(clusters=labels[leaves].tolist(), colours=colours.tolist())


def member(connection: Connection, run: RunRecord, name: str) -> Member:
    dataset, tree = history.dataset_of(connection, run), history.read(connection, run)
    roster = drawing.select(connection, dataset).roster
    leaf = bisect_left(roster.names, name)
    if leaf == len(roster.names) or roster.names[leaf] != name:
        raise NotFoundError(f"{run.name} has no trajectory {name!r}. Its ids look like {roster.names[0]!r}.")
    pieces, _ = antimeridian.split(drawing.tracks(connection, dataset, np.array([leaf]))[0])
    assert run.density_set_id is not None
    grid = Grid.from_json(densities.read_grid(connection, run.density_set_id))
    row = densities.read(connection, run.density_set_id, grid.size, np.array([leaf]))
    return Member(
        trajectory=name,
        leaf=leaf,
        object=roster.objects[leaf],
        label=roster.labels[leaf],
        cluster=int(tree.labels(int(run.metrics["clusters"]))[leaf]),
        steps=tree.steps_of(leaf),
        pieces=[
            piece.tolist() for piece in np.split(np.column_stack([pieces.x, pieces.y]), pieces.offsets[1:-1])
        ],
        density=Density(grid=grid, bins=row.indices.tolist(), probabilities=row.data.tolist()),
    )


def warm_up() -> None:
    """Compile the kernel before a page waits for it."""
    typical_members(csr_array(np.ones((1, 1), np.float32)), np.zeros(1, np.int64), 1)


def _count(run: RunRecord, count: int | None) -> int:
    count = int(run.metrics["clusters"]) if count is None else count
    if not 1 <= count <= run.trajectories:
        raise WayfoldError(f"{run.name} cannot be cut into {count} clusters. Choose 1 to {run.trajectories}.")
    return count


@lru_cache(maxsize=3)
def _densities(engine: Engine, key: int, leaves: bytes) -> csr_array:
    with engine.connect() as connection:
        size = Grid.from_json(densities.read_grid(connection, key)).size
        return densities.read(connection, key, size, np.frombuffer(leaves, np.int64))
