"""What is in a run: the clusters of any cut, and one trajectory's part in the history."""

from bisect import bisect_left
from collections.abc import Mapping

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array
from sqlalchemy import Connection

from wayfold.arrays import Ints
from wayfold.errors import NotFoundError, WayfoldError
from wayfold.methods.corridors import central_members
from wayfold.methods.ib.grid import Grid
from wayfold.methods.ib.typical import typical_members
from wayfold.methods.labels import largest_first
from wayfold.methods.matching import partners
from wayfold.records import Record
from wayfold.runs import comparison, drawing, history, methods
from wayfold.store import clusters, densities, runs
from wayfold.store.caching import cached
from wayfold.store.datasets import Dataset
from wayfold.store.runs import RunRecord
from wayfold.tracks import antimeridian

MOST_LISTED = 1000


class Cluster(Record):
    cluster: int
    name: str | None
    node: int | None = Field(description="Its node in the merge history, if the run has one")
    size: int
    typical: str | None = Field(
        description="Of the members that maps show, the nearest to their mean density, or else to their mean path"
    )


class Cut(Record):
    count: int
    retained: float | None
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
    leaf_size: int = Field(description="The trajectories that share its leaf, and so its density")
    object: str
    label: str | None
    cluster: int
    tree_cluster: int
    outlier_score: float | None
    steps: list[int] = Field(description="The steps that it took part in")
    pieces: list[list[tuple[float, float]]] = Field(description="Its path, split at the antimeridian")
    density: Density | None


def cut(connection: Connection, run: RunRecord, count: int | None) -> Cut:
    """The run's own clusters or, for a given count, those of the tree."""
    labels, in_tree = _labels(connection, run, count)
    found = listed(connection, run, labels, clusters.names(connection, run.id) if count is None else {})
    if not methods.can(run, "history"):
        return found
    tree, count = history.read(connection, run), int(in_tree.max()) + 1
    nodes = _nodes(connection, run, count)[np.unique(in_tree, return_index=True)[1]].tolist()
    placed = [one.model_copy(update={"node": nodes[one.cluster]}) for one in found.clusters]
    return Cut(count=count, retained=tree.retained_at(count), noise=found.noise, clusters=placed)


def listed(connection: Connection, run: RunRecord, labels: Ints, names: Mapping[int, str]) -> Cut:
    """Any clustering of a run's trajectories, saved or not."""
    dataset, count = runs.dataset_of(connection, run), int(labels.max()) + 1
    shown = drawing.select(connection, dataset)
    noise, *sizes = np.bincount(labels + 1, minlength=count + 1)[: MOST_LISTED + 1].tolist()
    groups = labels[shown.leaves] + 1
    if (key := _density_set(run)) and history.leaf_count(run) == run.trajectories:
        matrix = _densities(connection, key, dataset)
        rows = typical_members(matrix, groups, len(sizes) + 1)
    else:
        rows = central_members(drawing.outlines(connection, dataset), groups, len(sizes) + 1)
    typical = [None if row < 0 else shown.roster.names[shown.leaves[row]] for row in rows[1:]]
    found = [
        Cluster(cluster=i, name=names.get(i), node=None, size=size, typical=typical[i])
        for i, size in enumerate(sizes)
    ]
    return Cut(count=count, retained=None, noise=noise, clusters=found)


def colouring(connection: Connection, run: RunRecord, count: int | None, like: RunRecord | None) -> Colouring:
    labels, in_tree = _labels(connection, run, count)
    return coloured(connection, run, labels, int(in_tree.max()) + 1, like)


def coloured(
    connection: Connection, run: RunRecord, labels: Ints, count: int, like: RunRecord | None = None
) -> Colouring:
    """Colour any clustering so that its clusters look like those that they match in `like`, or in the run."""
    like = like if like and like.dataset == run.dataset and methods.can(like, "clusters") else run
    ours, theirs = labels, history.assignments(connection, like).clusters
    if (like.dataset_version, like.within) != (run.dataset_version, run.within):
        _, our_leaves, their_leaves = comparison.shared_leaves(connection, run, like)
        ours, theirs = ours[our_leaves], theirs[their_leaves]
    colours = partners(ours, theirs, count) if len(ours) else np.full(count, -1)
    colours[colours < 0] = like.metrics["clusters"] + np.arange(np.count_nonzero(colours < 0))
    leaves = drawing.of_run(connection, run).leaves
    scores = np.nan_to_num(history.assignments(connection, run).outlier_scores[leaves]).round(1)
    return Colouring(
        clusters=labels[leaves].tolist(),
        colours=colours.tolist(),
        outlier_scores=scores.tolist(),
    )


def member(connection: Connection, run: RunRecord, name: str) -> Member:
    dataset, stored = runs.dataset_of(connection, run), history.assignments(connection, run)
    roster = drawing.select(connection, dataset).roster
    row = bisect_left(roster.names, name)
    if row == len(roster.names) or roster.names[row] != name:
        raise NotFoundError(f"{run.name} has no trajectory {name!r}. Its ids look like {roster.names[0]!r}.")
    pieces, _ = antimeridian.split(drawing.tracks(connection, dataset, np.array([row]))[0])
    leaf = row if stored.leaves is None else int(stored.leaves[row])
    return Member(
        trajectory=name,
        leaf=leaf,
        leaf_size=1 if stored.leaves is None else int(np.count_nonzero(stored.leaves == leaf)),
        object=roster.objects[row],
        label=roster.labels[row],
        cluster=int(stored.clusters[row]),
        tree_cluster=int(stored.tree_clusters[row]),
        outlier_score=None if np.isnan(score := stored.outlier_scores[row]) else score,
        steps=history.read(connection, run).steps_of(leaf) if methods.can(run, "history") else [],
        pieces=[
            piece.tolist() for piece in np.split(np.column_stack([pieces.x, pieces.y]), pieces.offsets[1:-1])
        ],
        density=_density(connection, key, leaf) if (key := _density_set(run)) else None,
    )


def leaves_on_map(connection: Connection, run: RunRecord) -> Ints:
    """The leaf of each trajectory that the map shows, if the run was summarised. Otherwise the map has them."""
    if history.leaf_count(run) == run.trajectories:
        return np.zeros(0, np.int64)
    leaves = history.assignments(connection, run).leaves
    assert leaves is not None
    return leaves[drawing.of_run(connection, run).leaves]


def _density_set(run: RunRecord) -> int | None:
    """An apply only borrows the grid of its parent's."""
    return None if run.kind == "apply" else run.density_set_id


def _density(connection: Connection, key: int, leaf: int) -> Density:
    grid = Grid.from_json(densities.read_grid(connection, key))
    row = densities.read(connection, key, grid.size, np.array([leaf]))
    return Density(grid=grid, bins=row.indices.tolist(), probabilities=row.data.tolist())


def warm_up() -> None:
    """Compile the kernel before a page waits for it."""
    typical_members(csr_array(np.ones((1, 1), np.float32)), np.zeros(1, np.int64), 1)


def _labels(connection: Connection, run: RunRecord, count: int | None) -> tuple[Ints, Ints]:
    """Each trajectory's cluster, and that in the tree. An unsaved cut is not refined, so its two are the same."""
    if count is None:
        stored = history.assignments(connection, run)
        return stored.clusters, stored.tree_clusters
    most = history.leaf_count(run)
    if not 1 <= count <= most:
        raise WayfoldError(f"{run.name} cannot be cut into {count} clusters. Choose 1 to {most}.")
    labels = largest_first(_nodes(connection, run, count))
    return labels, labels


def _nodes(connection: Connection, run: RunRecord, count: int) -> Ints:
    """The node that holds each trajectory in a cut."""
    nodes, leaves = history.read(connection, run).nodes_at(count), history.assignments(connection, run).leaves
    return nodes if leaves is None else nodes[leaves]


@cached(3)
def _densities(connection: Connection, key: int, dataset: Dataset) -> csr_array:
    """Those of the trajectories on the map."""
    size = Grid.from_json(densities.read_grid(connection, key)).size
    return densities.read(connection, key, size, drawing.select(connection, dataset).leaves)
