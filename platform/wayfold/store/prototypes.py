"""The clusters of a summarised run as its trajectories were placed in them, kept for placing new ones."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from sqlalchemy import Connection, select

from wayfold.arrays import Floats, Ints
from wayfold.store.bulk import copy_in
from wayfold.store.tables.runs import prototypes
from wayfold.tracks.ragged import offsets_of


def write(connection: Connection, run: int, sums: csr_array, sizes: Ints, usual: Floats) -> None:
    rows = [slice(*edges) for edges in pairwise(sums.indptr.tolist())]
    packed = {
        "bins": (sums.indices[row].astype("<i4").tobytes() for row in rows),
        "sums": (sums.data[row].astype("<f8").tobytes() for row in rows),
    }
    columns = {"cluster": range(len(rows)), "size": sizes, "usual_loss": usual}
    copy_in(connection, prototypes, {**columns, **packed}, run_id=run)


def read(connection: Connection, run: int, size: int) -> tuple[csr_array, Ints, Floats] | None:
    """What `write` was given, over `size` bins."""
    c = prototypes.c
    rows = connection.execute(
        select(c.bins, c.sums, c.size, c.usual_loss).where(c.run_id == run).order_by(c.cluster)
    )
    if not (columns := list(zip(*rows, strict=True))):
        return None
    bins, sums, sizes, usual = columns
    arrays = np.frombuffer(b"".join(sums), "<f8"), np.frombuffer(b"".join(bins), "<i4")
    matrix = csr_array(
        (*arrays, offsets_of([len(one) // 4 for one in bins])), shape=(len(sizes), size), copy=True
    )
    return matrix, np.array(sizes), np.array(usual)
