"""Checks the densities and weights that a caller gives, and stores them as leaves."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from wayfold.arrays import Floats, Ints, Ints32
from wayfold.methods.ib.copies import mark_copies
from wayfold.methods.ib.lanes import lean
from wayfold.methods.ib.nodes import BLOCK, Nodes, allocate
from wayfold.methods.ib.pace import Pace

Matrix: TypeAlias = Any  # a 2-D NumPy array or a SciPy sparse matrix

SUM_TOLERANCE = 1e-4
_VALUES_PER_TASK = 1 << 17


def as_matrix(densities: Matrix) -> Matrix:
    """`densities` as a 2-D array or a CSR matrix with sorted, distinct columns."""
    matrix: Matrix = densities if sparse.issparse(densities) else np.asarray(densities)
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise ValueError(
            f"densities must have shape (n, bins) with at least one row and one bin, not {matrix.shape}."
        )
    if matrix.dtype.kind not in "fiub":
        raise ValueError(f"densities must be real numbers, not {matrix.dtype}.")
    if sparse.issparse(matrix):
        matrix = matrix.tocsr()
        if not matrix.has_canonical_format:
            matrix = matrix.copy()
            matrix.sum_duplicates()
    return matrix


def _normalised(weights: ArrayLike | None, n: int) -> Floats:
    given = np.ones(n) if weights is None else np.asarray(weights, np.float64)
    if given.shape != (n,):
        raise ValueError(f"weights must hold one number for each of the {n} rows, not shape {given.shape}.")
    if len(bad := np.flatnonzero(~(np.isfinite(given) & (given > 0)))):
        raise ValueError(f"weights must be positive and finite, but weight {bad[0]} is {given[bad[0]]}.")
    scaled = np.maximum(given / given.max(), 1e-290)  # so that no ratio of weights overflows
    return np.asarray(scaled / scaled.sum())


def _piece(matrix: Matrix, start: int, stop: int) -> tuple[Ints, Ints32, Floats]:
    """Some rows as fresh CSR arrays, whose types are the same for every input."""
    if sparse.issparse(matrix):
        edges = matrix.indptr[start : stop + 1].astype(np.int64)
        span = slice(edges[0], edges[-1])
        return edges - edges[0], matrix.indices[span].astype(np.int32), matrix.data[span].astype(np.float64)
    bins = matrix.shape[1]
    columns = np.tile(np.arange(bins, dtype=np.int32), stop - start)
    return np.arange(stop - start + 1) * bins, columns, matrix[start:stop].astype(np.float64).ravel()


@lean
def _count_blocks(edges: Ints, columns: Ints32, values: Floats, lengths: Ints) -> None:
    for row in range(len(lengths)):
        count, last = 0, -1
        for i in range(edges[row], edges[row + 1]):
            at = np.uint64(i)
            block = columns[at] // BLOCK if values[at] != 0 else last
            count += block != last
            last = block
        lengths[row] = count


@lean
def _fill(
    edges: Ints, columns: Ints32, values: Floats, nodes: Nodes, first: int, sums: Floats, marks: Floats
) -> None:
    """Store rows from leaf `first` on. Equal rows get equal marks."""
    for row in range(len(edges) - 1):
        top, last, mass, mark = nodes.start[first + row] - 1, -1, 0.0, 0.0
        for i in range(edges[row], edges[row + 1]):
            column, value = columns[np.uint64(i)], values[np.uint64(i)]
            if value != 0:
                top += column // BLOCK != last
                last = column // BLOCK
                nodes.block[np.uint64(top)] = last
                nodes.values[np.uint64(top * BLOCK + column % BLOCK)] = value
                mass += value
                mark += value * (column * 2654435761 & 0xFFFFFFFF)
        sums[first + row], marks[first + row] = mass, mark


def read_leaves(matrix: Matrix, weights: ArrayLike | None, pace: Pace) -> Nodes:
    """The rows of `matrix`, which comes from `as_matrix`, as leaves."""
    n, bins = matrix.shape
    shares = _normalised(weights, n)
    lengths, sums, marks = np.empty(n, np.int64), np.empty(n), np.empty(n)
    rows_per_task = max(1, _VALUES_PER_TASK * n // max(matrix.size, 1))

    def measure(start: int, stop: int) -> None:
        edges, columns, values = _piece(matrix, start, stop)
        if not values.min(initial=0) >= 0:
            at = int(np.argmin(values >= 0))
            row = start + np.searchsorted(edges, at, side="right") - 1
            raise ValueError(
                f"densities must not be negative or NaN, but row {row}, bin {columns[at]} is {values[at]}."
            )
        if not 0 <= columns.min(initial=0) <= columns.max(initial=0) < bins:
            raise ValueError(f"densities has column indices outside its {bins} bins.")
        _count_blocks(edges, columns, values, lengths[start:stop])

    pace.share(measure, n, rows_per_task)
    nodes = allocate(lengths, shares, -(-bins // BLOCK))
    pace.share(lambda a, b: _fill(*_piece(matrix, a, b), nodes, a, sums, marks), n, rows_per_task)
    if len(bad := np.flatnonzero(np.abs(sums - 1) > SUM_TOLERANCE)):
        raise ValueError(
            f"Each row of densities must sum to 1, but row {bad[0]} sums to {sums[bad[0]]:.6g}. "
            "Divide each row by its sum."
        )
    mark_copies(nodes, marks, pace)
    return nodes
