"""What is in a run: the clusters of any cut, and one trajectory's part in the history."""

from bisect import bisect_left
from functools import lru_cache

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array
from sqlalchemy import Connection, Engine

from wayfold.arrays import Ints
from wayfold.errors import NotFoundError, WayfoldError
from wayfold.methods.ib.grid import Grid
from wayfold.methods.ib.typical import typical_members
from wayfold.methods.matching import partners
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
    noise: int = Field(description="The trajectories that are in no cluster")
    clusters: list[Cluster] = Field(description=f"The largest first; at most {MOST_LISTED}")


class Colouring(Record):
    clusters: list[int] = Field(description="The cluster of each trajectory on the dataset's map")
    colours: list[int] = Field(description="For each cluster, the number of its colour")
    outlier_scores: list[float] = Field(
        description="The score of each trajectory on the map; 0 if it has none"
    )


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
    tree_cluster: int
    outlier_score: float | None
    steps: list[int] = Field(description="The steps that it took part in")
    pieces: list[list[tuple[float, float]]] = Field(description="Its path, split at the antimeridian")
    density: Density


def cut(connection: Connection, run: RunRecord, count: int | None) -> Cut:
    """The run's own clusters or, for a given count, those of the tree."""
    tree, shown = (
        history.read(connection, run),
        drawing.select(connection, history.dataset_of(connection, run)),
    )
    labels, in_tree = _labels(connection, run, count)
    count = int(in_tree.max()) + 1
    nodes = tree.nodes_at(count)[np.unique(in_tree, return_index=True)[1]]
    noise, *sizes = np.bincount(labels + 1, minlength=count + 1)[: MOST_LISTED + 1].tolist()
    matrix = _densities(connection.engine, run.density_set_id, shown.leaves.tobytes())
    typical = [
        None if row < 0 else shown.roster.names[shown.leaves[row]]
        for row in typical_members(matrix, labels[shown.leaves] + 1, len(sizes) + 1)[1:]
    ]
    clusters = [
        Cluster(cluster=i, node=int(nodes[i]), size=size, typical=typical[i]) for i, size in enumerate(sizes)
    ]
    return Cut(count=count, retained=tree.retained_at(count), noise=noise, clusters=clusters)


def colouring(connection: Connection, run: RunRecord, count: int | None, like: RunRecord | None) -> Colouring:
    """Colour a cut so that its clusters look like those that they match in `like`, or in the run itself."""
    labels, in_tree = _labels(connection, run, count)
    like = like if like and like.dataset == run.dataset else run
    ours, theirs = labels, history.assignments(connection, like).clusters
    if like.dataset_version != run.dataset_version:
        _, our_leaves, their_leaves = comparison.shared_leaves(connection, run, like)
        ours, theirs = ours[our_leaves], theirs[their_leaves]
    colours = partners(ours, theirs, int(in_tree.max()) + 1)
    colours[colours < 0] = like.metrics["clusters"] + np.arange(np.count_nonzero(colours < 0))
    leaves = drawing.select(connection, history.dataset_of(connection, run)).leaves
    scores = np.nan_to_num(history.assignments(connection, run).outlier_scores[leaves]).round(1)
    return Colouring(
        clusters=labels[leaves].tolist(), colours=colours.tolist(), outlier_scores=scores.tolist()
    )


def member(connection: Connection, run: RunRecord, name: str) -> Member:
    dataset, tree = history.dataset_of(connection, run), history.read(connection, run)
    roster = drawing.select(connection, dataset).roster
    leaf = bisect_left(roster.names, name)
    if leaf == len(roster.names) or roster.names[leaf] != name:
        raise NotFoundError(f"{run.name} has no trajectory {name!r}. Its ids look like {roster.names[0]!r}.")
    pieces, _ = antimeridian.split(drawing.tracks(connection, dataset, np.array([leaf]))[0])
    stored = history.assignments(connection, run)
    assert run.density_set_id is not None
    grid = Grid.from_json(densities.read_grid(connection, run.density_set_id))
    row = densities.read(connection, run.density_set_id, grid.size, np.array([leaf]))
    return Member(
        trajectory=name,
        leaf=leaf,
        object=roster.objects[leaf],
        label=roster.labels[leaf],
        cluster=int(stored.clusters[leaf]),
        tree_cluster=int(stored.tree_clusters[leaf]),
        outlier_score=None if np.isnan(score := stored.outlier_scores[leaf]) else score,
        steps=tree.steps_of(leaf),
        pieces=[
            piece.tolist() for piece in np.split(np.column_stack([pieces.x, pieces.y]), pieces.offsets[1:-1])
        ],
        density=Density(grid=grid, bins=row.indices.tolist(), probabilities=row.data.tolist()),
    )


def warm_up() -> None:
    """Compile the kernel before a page waits for it."""
    typical_members(csr_array(np.ones((1, 1), np.float32)), np.zeros(1, np.int64), 1)


def _labels(connection: Connection, run: RunRecord, count: int | None) -> tuple[Ints, Ints]:
    """Each leaf's cluster, and its cluster in the tree. An unsaved cut is not refined, so its two are the same."""
    if count is None:
        stored = history.assignments(connection, run)
        return stored.clusters, stored.tree_clusters
    if not 1 <= count <= run.trajectories:
        raise WayfoldError(f"{run.name} cannot be cut into {count} clusters. Choose 1 to {run.trajectories}.")
    labels = history.read(connection, run).labels(count)
    return labels, labels


@lru_cache(maxsize=3)
def _densities(engine: Engine, key: int, leaves: bytes) -> csr_array:
    with engine.connect() as connection:
        size = Grid.from_json(densities.read_grid(connection, key)).size
        return densities.read(connection, key, size, np.frombuffer(leaves, np.int64))
