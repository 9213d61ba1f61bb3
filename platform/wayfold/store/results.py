"""A run's assignments and metrics."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import Connection, literal, select

from wayfold.arrays import Floats, Ints
from wayfold.store.bulk import copy_in, copy_out
from wayfold.store.tables.clusters import cluster_shapes
from wayfold.store.tables.runs import assignments, history_spans, metrics


@dataclass(frozen=True)
class Assignments:
    """For each leaf: its cluster, with -1 for noise, that of the tree's own cut, and a score or NaN."""

    clusters: Ints
    tree_clusters: Ints
    outlier_scores: Floats

    @classmethod
    def of(cls, clusters: Ints) -> "Assignments":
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
    copy_in(connection, assignments, columns, run_id=run)


def read_assignments(connection: Connection, run: int) -> Assignments:
    query = (
        "SELECT cluster, tree_cluster, outlier_score FROM assignments WHERE run_id = %(run)s ORDER BY leaf"
    )
    clusters, in_tree, scores = copy_out(connection, query, ["int4", "int4", "float8"], run=run)
    return Assignments(
        np.array(clusters, np.int64), np.array(in_tree, np.int64), np.array(scores, np.float64)
    )


def write_metrics(connection: Connection, run: int, values: Mapping[str, float]) -> None:
    copy_in(connection, metrics, {"name": values, "value": map(float, values.values())}, run_id=run)


def adopt(connection: Connection, run: int, source: int) -> None:
    """Give a run the results of another. The merges and densities themselves are shared, not copied."""
    for table in (history_spans, assignments, cluster_shapes, metrics):
        others = [column for column in table.c if column.name != "run_id"]
        rows = select(literal(run), *others).where(table.c.run_id == source)
        connection.execute(table.insert().from_select([table.c.run_id, *others], rows))
