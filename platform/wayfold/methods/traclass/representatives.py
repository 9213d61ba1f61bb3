"""The line that stands for a cluster of segments."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from wayfold.arrays import Floats

STEEPEST = 100  # A member with a greater slope counts as its midpoint.
VANISHED = 0.3  # The members' sum, as a share of their length, below which it gives no direction.
SLICES = 32


def representative(ends: Floats, min_lns: int, gamma: float, directed: bool = True) -> Floats:
    """(points, 2): the members' mean, swept along their direction wherever `min_lns` lie side by side.

    It has no points if fewer than two qualify. Running sums make it O(k log k).
    """
    points, centre, heading = _frame(ends, directed)
    left, right = np.sort(points, axis=1).T
    run, rise = (right - left).real, (right - left).imag
    slopes = np.divide(rise, run, out=np.zeros(len(run)), where=np.abs(rise) < STEEPEST * run)
    terms = np.column_stack(
        [np.ones(len(run)), slopes, (left + right).imag / 2 - slopes * (left + right).real / 2]
    )
    x = np.unique([left.real, right.real])
    count, slope, intercept = (_sums(left.real, terms, x, "right") - _sums(right.real, terms, x, "left")).T
    crowded = np.flatnonzero(count >= min_lns)
    stops, emitted, next_stop = x[crowded], [], 0
    while next_stop < len(stops):
        emitted.append(crowded[next_stop])
        next_stop = max(next_stop + 1, int(stops.searchsorted(stops[next_stop] + gamma)))
    if len(emitted) < 2:
        return np.empty((0, 2))
    line = (x + 1j * (slope * x + intercept) / np.maximum(count, 1))[emitted] * heading + centre
    return np.column_stack([line.real, line.imag])


def length_of(line: Floats) -> float:
    return float(np.hypot(*np.diff(line, axis=0).T).sum())


def spread(ends: Floats, directed: bool = True) -> float:
    """The root mean square distance of a cluster's midpoints from their mean line, across the sweep."""
    middles = _frame(ends, directed)[0].mean(axis=1)
    x, y = middles.real - middles.real.min(), middles.imag
    slices = (x / (x.max() or 1) * 0.999 * min(SLICES, np.sqrt(len(x)) // 2)).astype(np.int64)
    means = np.bincount(slices, y) / np.maximum(np.bincount(slices), 1)
    return float(np.sqrt(np.mean((y - means[slices]) ** 2)))


def _frame(ends: Floats, directed: bool) -> tuple[NDArray[np.complex128], complex, complex]:
    """The ends as x + iy with the sweep along x, and that frame's origin and direction.

    The sweep follows the members' sum. Where they cancel it follows their common axis, and where they have
    none, as in a home range, the axis along which they are scattered.
    """
    points = ends[:, ::2] + 1j * ends[:, 1::2]
    centre, vectors = points.mean(), points[:, 1] - points[:, 0]
    points -= centre
    lengths, axial = np.abs(vectors), np.sum(vectors**2)
    aligned = abs(axial) > VANISHED * np.sum(lengths**2)
    heading = np.exp(0.5j * np.angle(axial if aligned else np.sum(points**2)))
    total = np.sum(vectors if directed else np.where((vectors / heading).real < 0, -vectors, vectors))
    if abs(total) > VANISHED * lengths.sum() and (directed or aligned):
        heading = total / abs(total)
    return points / heading, centre, heading


def _sums(edges: Floats, terms: Floats, x: Floats, side: Literal["left", "right"]) -> Floats:
    """At each x, the sum of the terms whose edge has been passed."""
    order = np.argsort(edges, kind="stable")
    return np.vstack([np.zeros(3), terms[order].cumsum(axis=0)])[edges[order].searchsorted(x, side)]
