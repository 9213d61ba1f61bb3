"""The points that give trajectories their shape: ends, turns, stops, and enough in between."""

import numpy as np

from wayfold.arrays import Bools, Floats, Ints
from wayfold.kernels import kernel
from wayfold.methods.cells import squared_distance


@kernel()
def characteristic(
    points: Floats, t: Floats, offsets: Ints, near: float, far: float, degrees: float, pause: float
) -> Bools:
    """Which of (3, n) fixes to keep: ends, any that is `far` from the last one kept, stops and turns.

    Fixes within `near` of one another count as one place. To stay there for `pause` is to stop.
    """
    kept, cosine = np.zeros(len(t), np.bool_), np.cos(np.radians(degrees)) + 1e-12
    for row in range(len(offsets) - 1):
        i, j, end = offsets[row], offsets[row] + 1, offsets[row + 1]
        kept[i] = kept[end - 1] = True
        while j < end - 1:
            k = j + 1
            if squared_distance(points, i, points, j) < far * far:
                while k < end and squared_distance(points, j, points, k) < near * near:
                    k += 1
                if k == end:
                    break
                if t[k - 1] - t[j] < pause:
                    j = (j + k - 1) // 2
                    scale = squared_distance(points, i, points, j) * squared_distance(points, j, points, k)
                    dot = 0.0
                    for axis in range(3):
                        dot += (points[axis, j] - points[axis, i]) * (points[axis, k] - points[axis, j])
                    if scale == 0 or dot > cosine * np.sqrt(scale):
                        j += 1
                        continue
            kept[j] = True
            i, j = j, k
    return kept


def subdivided(values: Floats, parts: Ints) -> Floats:
    """(rows, n) values with the step that ends at column i cut into `parts[i]` equal ones."""
    ends = np.cumsum(parts)
    left = (np.repeat(ends, parts) - np.arange(1, ends[-1] + 1)) / np.repeat(parts, parts)
    steps = np.diff(values, prepend=values[:, :1])
    return np.repeat(values, parts, axis=1) - left * np.repeat(steps, parts, axis=1)
