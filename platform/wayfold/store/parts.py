"""The parts of a spread. Whoever does a part holds its lock, so that of a dead worker is free to take again."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.format import read_array, write_array
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select

from wayfold.store import bulk, locks
from wayfold.store.locks import Lock
from wayfold.store.tables.workers import part_pieces, parts, spreads
from wayfold.version import code_version

type Arrays = dict[str, NDArray[Any]]
SHARED = -1  # The number of the row whose arrays all parts get.
PIECE_BYTES = 2**23


@dataclass(frozen=True)
class Part:
    id: int
    spread_id: int
    number: int
    argument: str
    attempt: int
    name: str
    function: str

    def is_wanted(self, connection: Connection) -> bool:
        return connection.scalar(select(parts.c.id).where(parts.c.id == self.id)) is not None

    def fail(self, connection: Connection, error: str) -> None:
        finish(connection, self, error=error)


def open_spread(holder: Connection, name: str, function: str) -> int:
    """Add a spread, which lasts as long as the connection does."""
    insert = spreads.insert().values(name=name, function=function, code_version=code_version())
    locked = insert.returning(spreads.c.id, func.pg_advisory_lock(int(Lock.SPREAD), spreads.c.id))
    return int(holder.execute(locked).scalar_one())


def add(connection: Connection, spread: int, arguments: Sequence[str], shared: Arrays | None) -> None:
    if shared is not None:
        insert = parts.insert().values(spread_id=spread, number=SHARED, done=True)
        _write(connection, connection.execute(insert.returning(parts.c.id)).scalar_one(), shared)
    bulk.copy_in(
        connection, parts, {"number": range(len(arguments)), "argument": arguments}, spread_id=spread
    )


def claim(holder: Connection, spread: int | None = None) -> Part | None:
    """Lock the first part that nobody is doing: of one spread, or of any that this same code began."""
    left = (
        select(parts.c.id)
        .join(spreads)
        .where(~parts.c.done, spreads.c.id == spread if spread else spreads.c.code_version == code_version())
        .order_by(parts.c.spread_id, parts.c.number)
    )
    while (key := locks.try_first(holder, Lock.PART, left)) is not None:
        take = parts.update().where(parts.c.id == key, ~parts.c.done, parts.c.spread_id == spreads.c.id)
        take = take.values(attempt=parts.c.attempt + 1)
        wanted = *parts.c["id", "spread_id", "number", "argument", "attempt"], *spreads.c["name", "function"]
        if row := holder.execute(take.returning(*wanted)).first():
            return Part(*row)
        locks.unlock(holder, Lock.PART, key)
    return None


def finish(
    connection: Connection, part: Part, result: Arrays | None = None, error: str | None = None
) -> None:
    """End a part, unless its spread is gone or another worker was first."""
    end = parts.update().where(parts.c.id == part.id, ~parts.c.done).values(done=True, error=error)
    if connection.execute(end).rowcount and result is not None:
        _write(connection, part.id, result)


def waiting(connection: Connection) -> int:
    """The parts that nobody is doing."""
    free = parts.c.id.not_in(locks.held(Lock.PART))
    return connection.execute(select(func.count()).where(~parts.c.done, free)).scalar_one()


def standing(connection: Connection, spread: int) -> tuple[int, int | None, str | None]:
    """How many parts are left, the number of the first of them, and the error of one that failed."""
    left = ~parts.c.done
    query = select(func.count().filter(left), func.min(parts.c.number).filter(left), func.min(parts.c.error))
    count, first, error = connection.execute(query.where(parts.c.spread_id == spread)).one()
    return count, first, error


def read(connection: Connection, spread: int, number: int) -> Arrays | None:
    query = """
        SELECT data FROM part_pieces piece JOIN parts ON parts.id = part_id
        WHERE spread_id = %(spread)s AND parts.number = %(number)s ORDER BY piece.number
    """
    packed = io.BytesIO()
    for (piece,) in bulk.stream_out(connection, query, ["bytea"], spread=spread, number=number):
        packed.write(piece)
    if not packed.tell():
        return None
    packed.seek(0)
    return {name: read_array(packed, allow_pickle=False) for name in read_array(packed).tolist()}


def discard(connection: Connection, spread: int, number: int) -> None:
    connection.execute(parts.delete().where(parts.c.spread_id == spread, parts.c.number == number))


def close_spread(connection: Connection, spread: int) -> None:
    connection.execute(spreads.delete().where(spreads.c.id == spread))


def clear_abandoned(connection: Connection) -> None:
    """Remove the spreads whose caller died."""
    free = func.pg_try_advisory_xact_lock(int(Lock.SPREAD), spreads.c.id)
    connection.execute(spreads.delete().where(free))


def _write(connection: Connection, key: int, arrays: Mapping[str, NDArray[Any]]) -> None:
    """The names and then each array, in NumPy's own format."""
    packed = io.BytesIO()
    for array in (np.array(list(arrays), str), *arrays.values()):
        write_array(packed, array, allow_pickle=False)
    data = packed.getbuffer()
    pieces = [data[start : start + PIECE_BYTES] for start in range(0, len(data), PIECE_BYTES)]
    bulk.copy_in(connection, part_pieces, {"number": range(len(pieces)), "data": pieces}, part_id=key)
