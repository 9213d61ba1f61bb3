"""A flow map's cells, its visits to them and its moves between them."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import shapely
from sqlalchemy import Connection, Table

from wayfold.arrays import Floats
from wayfold.store import ewkb
from wayfold.store.bulk import copy_in, copy_out
from wayfold.store.tables.flows import flow_cells, flow_moves, flow_visits
from wayfold.tracks import Tracks


def write(
    connection: Connection,
    run: int,
    places: Floats,
    outlines: Sequence[Floats],
    visits: pl.DataFrame,
    moves: pl.DataFrame,
    arrows: Tracks,
) -> None:
    """`arrows` has a line for each row of `moves`."""
    areas = [_area(ring, arrows.geographic) for ring in outlines]
    shapes = shapely.to_wkb(shapely.set_srid(areas, 4326 * arrows.geographic), include_srid=True)
    cells = {"cell": np.arange(len(places)), "x": places[:, 0], "y": places[:, 1]}
    copy_in(
        connection, flow_cells, cells | {"geom" if arrows.geographic else "geom_planar": shapes}, run_id=run
    )
    copy_in(connection, flow_visits, visits.with_row_index("number").to_dict(as_series=False), run_id=run)
    if len(moves):
        columns = moves.with_row_index("number").to_dict(as_series=False)
        copy_in(connection, flow_moves, columns | ewkb.columns(arrows), run_id=run)


def read(connection: Connection, run: int) -> tuple[Floats, pl.DataFrame, pl.DataFrame]:
    """The places, the visits and the moves, as they were written."""
    query = "SELECT x, y FROM flow_cells WHERE run_id = %(run)s ORDER BY cell"
    places = np.column_stack(copy_out(connection, query, ["float8", "float8"], run=run))
    return places, _frame(connection, flow_visits, run), _frame(connection, flow_moves, run)


def _frame(connection: Connection, table: Table, run: int) -> pl.DataFrame:
    names = [name for name in table.c.keys()[2:] if not name.startswith("geom")]
    kinds = ["float8" if name == "seconds" else "int8" for name in names]
    listed = ", ".join(f"{name}::{kind}" for name, kind in zip(names, kinds, strict=True))
    query = f"SELECT {listed} FROM {table.name} WHERE run_id = %(run)s ORDER BY number"
    schema = {name: pl.Float64 if name == "seconds" else pl.Int64 for name in names}
    return pl.DataFrame(dict(zip(names, copy_out(connection, query, kinds, run=run), strict=True)), schema)


def _area(ring: Floats, geographic: bool) -> shapely.MultiPolygon:
    """A ring's inside, cut at the antimeridian, and closed over the pole if it goes round one."""
    if not geographic or (np.abs(ring[:, 0]).max() <= 180 and np.ptp(ring[:, 0]) < 180):
        return shapely.MultiPolygon([shapely.Polygon(ring)])
    ring = np.vstack([ring, ring[0]])
    ring[:, 0] = np.unwrap(ring[:, 0], period=360)
    if abs(ring[-1, 0] - ring[0, 0]) > 180:
        pole = np.copysign(90, ring[0, 1])
        ring = np.vstack([ring, [ring[-1, 0], pole], [ring[0, 0], pole]])
    copies = shapely.make_valid([shapely.Polygon(ring + np.array([shift, 0])) for shift in (-360, 0, 360)])
    world = shapely.intersection(shapely.union_all(copies), shapely.box(-180, -90, 180, 90))
    return shapely.MultiPolygon([part for part in shapely.get_parts(world) if part.geom_type == "Polygon"])
