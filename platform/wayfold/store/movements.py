"""Models of frequent routes: their grids, cells and time slices."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, select

from wayfold.store.bulk import copy_in, copy_out, stream_out
from wayfold.store.datasets import Dataset
from wayfold.store.tables.movements import movement_cells, movement_contents, movement_models, movement_slices
from wayfold.store.tables.runs import runs
from wayfold.store.trajectories import membership


class Slice(NamedTuple):
    slice: int
    period: str
    start_t: float | None
    end_t: float | None
    trips: int
    visits: int
    min_sup: int
    routes: int
    bytes: int
    source_id: int | None = None


def earlier(connection: Connection, dataset: Dataset) -> Sequence[Row[Any, Any, Any]]:
    """The name and parameters, as asked and as settled, of each model of an earlier version; the latest first."""
    query = select(runs.c.name, movement_models.c.asked, runs.c.parameters).join_from(runs, movement_models)
    query = query.where(runs.c.dataset_id == dataset.id, runs.c.dataset_version < dataset.version)
    query = query.where(runs.c.kind == "trial", runs.c.deleted_at.is_(None), runs.c.within.is_(None))
    return connection.execute(query.order_by(runs.c.dataset_version.desc(), runs.c.id.desc())).all()


def census(connection: Connection, dataset: Dataset, seed: int) -> bytes:
    """Four big-endian int8 for each trajectory: its key, its points, and a hash of its id and of its object."""
    condition, values = membership(dataset)
    query = f"""
        SELECT string_agg(
            int8send(id) || int8send(points) || int8send(hashtextextended(name, %(seed)s))
            || int8send(hashtextextended(object, %(seed)s)), ''
        ) FROM trajectories WHERE {condition} GROUP BY id >> 20
    """
    return b"".join(copy_out(connection, query, ["bytea"], seed=seed, **values)[0])


def model(connection: Connection, run_id: int) -> Row[Any]:
    return connection.execute(movement_models.select().where(movement_models.c.run_id == run_id)).one()


def cells(connection: Connection, run_id: int) -> list[tuple[int, ...]]:
    query = "SELECT key, visits, east, north FROM movement_cells WHERE run_id = %(run)s ORDER BY key"
    return copy_out(connection, query, ["int8"] * 4, run=run_id)


def slices(connection: Connection, run_id: int) -> list[Slice]:
    query = select(*movement_slices.c[Slice._fields]).where(movement_slices.c.run_id == run_id)
    return [Slice(*row) for row in connection.execute(query.order_by(movement_slices.c.slice))]


def trips(connection: Connection, run_id: int, numbers: Sequence[int]) -> Iterator[tuple[Any, ...]]:
    """The number and the packed trips of some slices, in order, whichever run holds them."""
    query = """
        SELECT s.slice, c.* FROM (
            SELECT * FROM movement_slices WHERE run_id = %(run)s AND slice = ANY(%(numbers)s::int8[]) ORDER BY slice
        ) s, LATERAL (
            SELECT trip_firsts, trip_sizes, trip_weights, trip_steps FROM movement_contents
            WHERE (run_id, slice) = (coalesce(s.source_id, s.run_id), s.slice) OFFSET 0
        ) c
    """
    return stream_out(connection, query, ["int8", *["bytea"] * 4], run=run_id, numbers=list(numbers))


def write_model(connection: Connection, run_id: int, cell_columns: Mapping[str, Any], **model: Any) -> None:
    connection.execute(movement_models.insert().values(run_id=run_id, **model))
    copy_in(connection, movement_cells, cell_columns, run_id=run_id)


def write_slices(
    connection: Connection, run_id: int, listed: Sequence[Slice], contents: Sequence[Mapping[str, Any]]
) -> None:
    """All of a run's slices, and the contents of those that it mined itself."""
    before = [0]
    for one in listed:
        before.append(before[-1] + one.routes)
    columns = dict(zip(Slice._fields, zip(*listed, strict=True), strict=True))
    copy_in(connection, movement_slices, {**columns, "routes_before": before}, run_id=run_id)
    names = [name for name in movement_contents.c.keys() if name != "run_id"]  # noqa: SIM118
    copy_in(
        connection,
        movement_contents,
        {name: [one[name] for one in contents] for name in names},
        run_id=run_id,
    )
