"""Reachability plots and prototypes. A cut shares its trial's plot, and has prototypes of its own."""

from typing import TypedDict

import numpy as np
from sqlalchemy import Connection, literal, select

from wayfold.arrays import Floats, Ints
from wayfold.store.bulk import copy_in, copy_out
from wayfold.store.tables.reachability import orderings, prototype_members, reachabilities


class Plot(TypedDict):
    """The fields of `methods.density.reachability.Reachability`. Its items are the sample's leaves, ascending."""

    order: Ints
    reach: Floats
    core: Floats
    borders: Ints
    joins: Floats


def write(connection: Connection, run: int, leaves: Ints, keys: Ints, plot: Plot) -> None:
    """`leaves` and `keys` are by item."""
    connection.execute(orderings.insert().values(run_id=run, source_id=run))
    order, (items, cores) = plot["order"], plot["borders"].T
    spans = np.searchsorted(items, [order, order + 1]).T.tolist()
    columns = {"position": np.arange(len(order)), "leaf": leaves[order], "trajectory_id": keys[order]}
    packed = {
        name: [values[start:stop].tobytes() for start, stop in spans]
        for name, values in (("borders", cores.astype("<i4")), ("joins", plot["joins"].astype("<f8")))
    }
    levels = {"reach": plot["reach"][order], "core": plot["core"][order]}
    copy_in(connection, reachabilities, {**columns, **levels, **packed}, run_id=run)


def share(connection: Connection, run: int, parent: int) -> None:
    source = select(literal(run), orderings.c.source_id).where(orderings.c.run_id == parent)
    connection.execute(orderings.insert().from_select(list(orderings.c), source))


def read(connection: Connection, run: int) -> tuple[Ints, Plot]:
    """The leaves of the sample, and their plot."""
    query = """
        SELECT leaf, position, reach, core, borders, joins FROM orderings o
        JOIN reachabilities p ON p.run_id = o.source_id WHERE o.run_id = %(run)s ORDER BY leaf
    """
    types = ["int4", "int4", "float8", "float8", "bytea", "bytea"]
    leaves, positions, reach, core, borders, joins = copy_out(connection, query, types, run=run)
    items = np.repeat(np.arange(len(leaves)), [len(packed) // 4 for packed in borders])
    return np.array(leaves, np.int64), Plot(
        order=np.argsort(positions),
        reach=np.array(reach),
        core=np.array(core),
        borders=np.column_stack([items, np.frombuffer(b"".join(borders), "<i4")]),
        joins=np.frombuffer(b"".join(joins), "<f8"),
    )


def write_prototypes(
    connection: Connection, run: int, leaves: Ints, keys: Ints, clusters: Ints, rounds: Ints
) -> None:
    columns = {"leaf": leaves, "trajectory_id": keys, "cluster": clusters, "round": rounds}
    copy_in(connection, prototype_members, columns, run_id=run)


def read_prototypes(connection: Connection, run: int) -> tuple[Ints, Ints]:
    """Their trajectories' keys and their clusters, in order of leaves."""
    query = "SELECT trajectory_id, cluster FROM prototype_members WHERE run_id = %(run)s ORDER BY leaf"
    keys, clusters = copy_out(connection, query, ["int8", "int4"], run=run)
    return np.array(keys, np.int64), np.array(clusters, np.int64)
