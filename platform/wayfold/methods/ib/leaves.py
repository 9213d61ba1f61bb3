"""Checks the densities and weights that a caller gives, and stores them as leaves."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from wayfold.arrays import Floats, Ints, Ints32
from wayfold.methods.ib.copies import mark_copies
from wayfold.methods.ib.nodes import BLOCK, Nodes, allocate
from wayfold.methods.ib.pace import Pace
from wayfold.methods.lanes import at_most, lean, load, multiply_add, store, total, zeros

type Matrix = Any  # a 2-D NumPy array or a SciPy sparse matrix

SUM_TOLERANCE = 1e-4
_VALUES_PER_TASK = 1 << 17
_ALL_LANES = (1 << BLOCK) - 1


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
    """Some rows as fresh CSR arrays, of the same types for every input.

    Dense rows come padded to whole blocks, and with no columns.
    """
    if sparse.issparse(matrix):
        edges = matrix.indptr[start : stop + 1].astype(np.int64)
        span = slice(edges[0], edges[-1])
        return edges - edges[0], matrix.indices[span].astype(np.int32), matrix.data[span].astype(np.float64)
    bins = matrix.shape[1]
    rows = np.empty((stop - start, bins + -bins % BLOCK))
    rows[:, :bins], rows[:, bins:] = matrix[start:stop], 0
    return np.arange(len(rows) + 1) * rows.shape[1], np.empty(0, np.int32), rows.ravel()


@lean
def _count_blocks(edges: Ints, columns: Ints32, values: Floats, lengths: Ints) -> None:
    for row in range(len(lengths)):
        count, last = 0, -1
        if len(columns):
            for i in range(edges[row], edges[row + 1]):
                block = columns[np.uint64(i)] // BLOCK if values[np.uint64(i)] != 0 else last
                count += block != last
                last = block
        else:
            for i in range(edges[row] // BLOCK, edges[row + 1] // BLOCK):
                count += at_most(load(values, i), 0.0) != _ALL_LANES
        lengths[row] = count


@lean
def _fill(edges: Ints, columns: Ints32, values: Floats, nodes: Nodes, first: int) -> None:
    for row in range(len(edges) - 1):
        top, last = nodes.start[first + row] - 1, -1
        if len(columns):
            for i in range(edges[row], edges[row + 1]):
                column, value = columns[np.uint64(i)], values[np.uint64(i)]
                if value != 0:
                    top += column // BLOCK != last
                    last = column // BLOCK
                    nodes.block[np.uint64(top)] = last
                    nodes.values[np.uint64(top * BLOCK + column % BLOCK)] = value
        else:
            for i in range(edges[row] // BLOCK, edges[row + 1] // BLOCK):
                if at_most(load(values, i), 0.0) != _ALL_LANES:
                    top += 1
                    nodes.block[top] = i - edges[row] // BLOCK
                    store(nodes.values, top, load(values, i) + 0.0)  # which turns -0 into 0


@lean
def _tally(nodes: Nodes, first: int, sums: Floats, marks: Floats) -> None:
    """The sums of the leaves from `first` on, and marks that are equal for equal rows."""
    for row in range(len(sums)):
        mass = mark = zeros(sums)
        for i in range(nodes.start[first + row], nodes.stop[first + row]):
            p = load(nodes.values, i)
            mass, mark = mass + p, multiply_add(p * p, math.sqrt(nodes.block[i] + 2), mark)
        sums[row], marks[row] = total(mass), total(mark)


def read_leaves(matrix: Matrix, weights: ArrayLike | None, pace: Pace) -> Nodes:
    """The rows of `matrix`, which comes from `as_matrix`, as leaves."""
    n, bins = matrix.shape
    shares = _normalised(weights, n)
    lengths, sums, marks = np.empty(n, np.int64), np.empty(n), np.empty(n)
    rows_per_task = max(1, _VALUES_PER_TASK * n // max(matrix.size, 1))

    def count(start: int, stop: int) -> None:
        edges, columns, values = _piece(matrix, start, stop)
        if not values.min(initial=0) >= 0:
            at = np.argmin(values >= 0)
            row = np.searchsorted(edges, at, side="right") - 1
            place = f"row {start + row}, bin {columns[at] if len(columns) else at - edges[row]}"
            raise ValueError(f"densities must not be negative or NaN, but {place} is {values[at]}.")
        if not 0 <= columns.min(initial=0) <= columns.max(initial=0) < bins:
            raise ValueError(f"densities has column indices outside its {bins} bins.")
        _count_blocks(edges, columns, values, lengths[start:stop])

    def fill(start: int, stop: int) -> None:
        _fill(*_piece(matrix, start, stop), nodes, start)
        _tally(nodes, start, sums[start:stop], marks[start:stop])

    pace.share(count, n, rows_per_task)
    nodes = allocate(lengths, shares, -(-bins // BLOCK))
    pace.share(fill, n, rows_per_task)
    if len(bad := np.flatnonzero(np.abs(sums - 1) > SUM_TOLERANCE)):
        raise ValueError(
            f"Each row of densities must sum to 1, but row {bad[0]} sums to {sums[bad[0]]:.6g}. "
            "Divide each row by its sum."
        )
    mark_copies(nodes, marks, pace)
    return nodes
