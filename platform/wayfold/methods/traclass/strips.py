"""Points sorted into horizontal strips, and by x within each, so that a box is a few unbroken runs."""

from typing import NamedTuple

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.kernels import kernel
from wayfold.tracks.ragged import offsets_of


class Strips(NamedTuple):
    x: Floats
    offsets: Ints
    south: float
    height: float


def sort_into_strips(x: Floats, y: Floats, height: float) -> tuple[Strips, Ints]:
    """The strips, and the order of the points in them. Any height is right; near the radius is fastest."""
    south = float(y.min())
    height = float(max(height, (y.max() - south) / (8 * len(y)))) or 1.0
    rows = ((y - south) / height).astype(np.int64)
    order = np.argsort(x)
    order = order[np.argsort(rows[order].astype(np.min_scalar_type(rows.max())), kind="stable")]
    return Strips(x[order], offsets_of(np.bincount(rows)), south, height), order


@kernel()
def strips_near(strips: Strips, y: float, radius: float) -> tuple[int, int]:
    """The range of strips that come within `radius` of a height."""
    count = len(strips.offsets) - 1.0
    low, high = (y - radius - strips.south) / strips.height, (y + radius - strips.south) / strips.height
    return int(min(max(low, 0.0), count)), int(min(max(high + 1, 0.0), count))


@kernel()
def run_near(strips: Strips, strip: int, x: float, radius: float) -> tuple[int, int]:
    """The range of a strip's points that are within `radius` of an x."""
    stop = strips.offsets[strip + 1]
    start = _first_from(strips.x, strips.offsets[strip], stop, x - radius)
    return start, _first_from(strips.x, start, stop, np.nextafter(x + radius, np.inf))


@kernel()
def _first_from(values: Floats, start: int, stop: int, least: float) -> int:
    while start < stop:
        middle = (start + stop) >> 1
        below = values[middle] < least
        start, stop = middle + 1 if below else start, stop if below else middle
    return start
