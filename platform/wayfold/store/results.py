"""A run's assignments and metrics."""

from collections.abc import Mapping, Sequence

import numpy as np
from sqlalchemy import Connection, literal, select

from wayfold.arrays import Ints
from wayfold.store.bulk import copy_in, copy_out
from wayfold.store.tables.runs import assignments, history_spans, metrics


def write_assignments(connection: Connection, run: int, trajectory_keys: Ints, clusters: Ints) -> None:
    """Store each leaf's trajectory and cluster."""
    columns = {"leaf": np.arange(len(clusters)), "trajectory_id": trajectory_keys}
    copy_in(connection, assignments, columns | {"cluster": clusters, "tree_cluster": clusters}, run_id=run)


def read_assignments(connection: Connection, run: int) -> tuple[Sequence[str], Ints]:
    """The trajectories' ids and their clusters, in order of leaf."""
    query = """
        SELECT t.name, a.cluster FROM assignments a JOIN trajectories t ON t.id = a.trajectory_id
        WHERE a.run_id = %(run)s ORDER BY a.leaf
    """
    names, clusters = copy_out(connection, query, ["text", "int4"], run=run)
    return names, np.array(clusters, np.int64)


def write_metrics(connection: Connection, run: int, values: Mapping[str, float]) -> None:
    copy_in(connection, metrics, {"name": values, "value": map(float, values.values())}, run_id=run)


def adopt(connection: Connection, run: int, source: int) -> None:
    """Give a run the results of another. The merges and densities themselves are shared, not copied."""
    for table in (history_spans, assignments, metrics):
        others = [column for column in table.c if column.name != "run_id"]
        rows = select(literal(run), *others).where(table.c.run_id == source)
        connection.execute(table.insert().from_select([table.c.run_id, *others], rows))
