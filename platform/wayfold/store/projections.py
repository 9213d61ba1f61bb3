"""A run's points on the plane of a projection, and the cells that cluster them."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, literal, select

from wayfold.arrays import Bools, Floats, Ints
from wayfold.store.bulk import copy_in, copy_out
from wayfold.store.tables.features import projection_cells, projection_points, projections


@dataclass(frozen=True)
class Plane:
    points: Floats  # (leaves, 2)
    landmarks: Bools
    infinity: float  # What stands for an infinite distance.


def write(connection: Connection, run: int, plane: Plane) -> None:
    x, y = plane.points.T
    columns = {"leaf": np.arange(len(x)), "x": x, "y": y, "landmark": plane.landmarks}
    copy_in(connection, projection_points, columns, run_id=run)
    connection.execute(projections.insert().values(run_id=run, source_id=run, infinity=plane.infinity))


def share(connection: Connection, run: int, parent: int) -> None:
    row = select(literal(run), *projections.c["source_id", "infinity"]).where(projections.c.run_id == parent)
    connection.execute(projections.insert().from_select(list(projections.c), row))


def read(connection: Connection, run: int) -> Plane:
    found = connection.execute(select(projections).where(projections.c.run_id == run)).one()
    query = "SELECT x, y, landmark FROM projection_points WHERE run_id = %(run)s ORDER BY leaf"
    x, y, landmarks = copy_out(connection, query, ["float8", "float8", "bool"], run=found.source_id)
    return Plane(np.column_stack([x, y]), np.array(landmarks), found.infinity)


def write_cells(connection: Connection, run: int, centres: Floats, colours: Ints) -> None:
    columns = {"cluster": np.arange(len(colours)), "x": centres[:, 0], "y": centres[:, 1], "colour": colours}
    copy_in(connection, projection_cells, columns, run_id=run)


def read_cells(connection: Connection, run: int) -> tuple[Floats, Ints]:
    """Each cluster's centre, and its colour as 0xRRGGBB. A run of another method has none."""
    query = "SELECT x, y, colour FROM projection_cells WHERE run_id = %(run)s ORDER BY cluster"
    x, y, colours = copy_out(connection, query, ["float8", "float8", "int4"], run=run)
    return np.column_stack([x, y]), np.array(colours, np.int64)
