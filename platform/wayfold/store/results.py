"""A run's assignments and metrics."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import Connection, literal, select

from wayfold.arrays import Floats, Ints
from wayfold.store import ewkb
from wayfold.store.bulk import copy_in, stream_out
from wayfold.store.tables import tables_with
from wayfold.store.tables.clusters import cluster_names, cluster_shapes
from wayfold.store.tables.runs import assignments, merge_candidates, merges, metrics
from wayfold.tracks import Tracks


@dataclass(frozen=True)
class Assignments:
    """For each trajectory in order of ids: its cluster or -1, that of the tree's own cut, and a score or NaN.

    Only a summarised run has `leaves`. Elsewhere a trajectory's leaf is its place in that order.
    """

    clusters: Ints
    tree_clusters: Ints
    outlier_scores: Floats
    leaves: Ints | None = None

    @classmethod
    def of(cls, clusters: Ints) -> Assignments:
        """For a method that neither refines nor scores outliers."""
        return cls(clusters, clusters, np.full(len(clusters), np.nan))


def write_assignments(connection: Connection, run: int, trajectory_keys: Ints, assigned: Assignments) -> None:
    columns: dict[str, Iterable[Any]] = {
        "leaf": range(len(trajectory_keys)),
        "trajectory_id": trajectory_keys,
        "cluster": assigned.clusters,
        "tree_cluster": assigned.tree_clusters,
        "outlier_score": (None if math.isnan(score) else score for score in assigned.outlier_scores.tolist()),
    }
    if assigned.leaves is not None:
        columns |= {"leaf": assigned.leaves, "position": range(len(trajectory_keys))}
    copy_in(connection, assignments, columns, run_id=run)


def read_assignments(connection: Connection, run: int) -> Assignments:
    query = """
        SELECT cluster, tree_cluster, coalesce(outlier_score, 'NaN'), leaf FROM assignments
        WHERE run_id = %(run)s ORDER BY coalesce(position, leaf)
    """
    rows = stream_out(connection, query, ["int4", "int4", "float8", "int4"], run=run)
    table = np.fromiter(rows, "i8, i8, f8, i8")
    clusters, in_tree, scores, leaves = (table[f"f{i}"].copy() for i in range(4))
    return Assignments(clusters, in_tree, scores, leaves if leaves.max(initial=0) < len(leaves) - 1 else None)


def write_shapes(
    connection: Connection, run: int, numbers: Ints, lines: Tracks, widths: Floats, twins: Ints
) -> None:
    columns: dict[str, Any] = {
        "cluster": numbers,
        "width": widths,
        "twin": [None if one < 0 else one for one in twins.tolist()],
    }
    copy_in(connection, cluster_shapes, {**columns, **ewkb.columns(lines)}, run_id=run)


def write_metrics(connection: Connection, run: int, values: Mapping[str, float]) -> None:
    copy_in(connection, metrics, {"name": values, "value": map(float, values.values())}, run_id=run)


def adopt(connection: Connection, run: int, source: int) -> None:
    """Give a run the results of another. The merges and densities themselves are shared, not copied."""
    for table in set(tables_with("run_id")) - {merges, merge_candidates, cluster_names}:
        others = [column for column in table.c if column.name != "run_id"]
        rows = select(literal(run), *others).where(table.c.run_id == source)
        connection.execute(table.insert().from_select([table.c.run_id, *others], rows))
