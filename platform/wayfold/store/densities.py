"""Sets of densities, each kept once for a dataset version and the parameters that made it."""

import json
import zlib
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sqlalchemy import Connection, select

from wayfold.arrays import Bools, Ints
from wayfold.store import locks
from wayfold.store.bulk import copy_in, copy_out, stream_out
from wayfold.store.datasets import Dataset
from wayfold.store.tables.runs import densities, density_sets, runs
from wayfold.tracks.ragged import offsets_of


def try_reserve(connection: Connection, dataset: Dataset, parameters: dict[str, Any]) -> bool:
    """Be the only transaction that looks for this set or makes it."""
    identity = json.dumps([dataset.id, dataset.version, parameters], sort_keys=True)
    return locks.try_lock_for_transaction(
        connection, locks.Lock.DENSITIES, zlib.crc32(identity.encode()) >> 1
    )


def find(connection: Connection, dataset: Dataset, parameters: dict[str, Any]) -> int | None:
    c = density_sets.c
    query = select(c.id).where(c.dataset_id == dataset.id, c.dataset_version == dataset.version)
    query = query.where(c.parameters == parameters).with_for_update(key_share=True, read=True)
    key: int | None = connection.scalar(query)
    return key


def attach(connection: Connection, run: int, key: int, parameters: dict[str, Any]) -> bool:
    """Give a run its densities, and the parameters as they were settled for them, unless it has ended."""
    running = runs.update().where(runs.c.id == run, runs.c.state == "running")
    return connection.execute(running.values(density_set_id=key, parameters=parameters)).rowcount > 0


def write(
    connection: Connection,
    dataset: Dataset,
    parameters: dict[str, Any],
    grid: dict[str, Any],
    matrix: csr_array,
    progress: Callable[[float], None],
) -> int:
    added = density_sets.insert().values(
        dataset_id=dataset.id, dataset_version=dataset.version, parameters=parameters, grid=grid
    )
    key: int = connection.execute(added.returning(density_sets.c.id)).scalar_one()
    rows = [slice(*edges) for edges in pairwise(matrix.indptr.tolist())]
    bins, values = matrix.indices.astype("<i4", copy=False), matrix.data.astype("<f4", copy=False)
    columns = {
        "bins": (bins[row].tobytes() for row in rows),
        "probabilities": (values[row].tobytes() for row in rows),
    }

    def leaves() -> Iterator[int]:
        for leaf in range(len(rows)):
            progress(leaf / len(rows))
            yield leaf

    copy_in(connection, densities, {"leaf": leaves(), **columns}, set_id=key)
    return key


def write_summary(connection: Connection, key: int, leaves: Ints, isolated: Bools, lost: float) -> None:
    values = {"leaves": leaves.astype("<i4").tobytes(), "isolated": isolated.tobytes(), "lost": lost}
    connection.execute(density_sets.update().where(density_sets.c.id == key).values(values))


def read_summary(connection: Connection, key: int) -> tuple[Ints, Bools, float] | None:
    c = density_sets.c
    leaves, isolated, lost = connection.execute(select(c.leaves, c.isolated, c.lost).where(c.id == key)).one()
    if leaves is None:
        return None
    return np.frombuffer(leaves, "<i4").astype(np.int64), np.frombuffer(isolated, np.bool_), lost


def read_grid(connection: Connection, key: int) -> dict[str, Any]:
    return dict(connection.execute(select(density_sets.c.grid).where(density_sets.c.id == key)).scalar_one())


def read(connection: Connection, key: int, size: int, leaves: Ints | None = None) -> csr_array:
    """The densities of all leaves or of some, in ascending order of leaf, over `size` bins."""
    some = "" if leaves is None else "AND leaf = ANY(%(leaves)s::int4[])"
    rows = f"FROM densities WHERE set_id = %(key)s {some}"
    named = {"key": key, "leaves": None if leaves is None else leaves.tolist()}
    # The sizes come first, so that each row goes straight to its place and no second copy is held.
    found, sizes = copy_out(
        connection, f"SELECT leaf, length(bins) / 4 {rows} ORDER BY leaf", ["int4"] * 2, **named
    )
    starts = offsets_of(sizes)
    places = dict(zip(found, pairwise((4 * starts).tolist()), strict=True))
    indices, data = np.empty(starts[-1], "<i4"), np.empty(starts[-1], "<f4")
    index_bytes, data_bytes = indices.data.cast("B"), data.data.cast("B")
    query = f"SELECT leaf, bins, probabilities {rows}"
    for leaf, bins, probabilities in stream_out(connection, query, ["int4", "bytea", "bytea"], **named):
        start, stop = places[leaf]
        index_bytes[start:stop], data_bytes[start:stop] = bins, probabilities
    return csr_array(
        (data, indices, starts.astype(np.int32) if starts[-1] < 2**31 else starts), shape=(len(found), size)
    )
