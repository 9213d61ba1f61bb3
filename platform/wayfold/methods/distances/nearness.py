"""Hausdorff and SSPD: how far each fix is from the other path, for eight pairs at once.

A path is held as a table of steps, each a few vectors that start with the step's first fix. The last fix is
a step of no length, so a single fix and the padding of a short path need no case of their own.
"""

import numpy as np

from wayfold.arrays import Floats
from wayfold.methods.distances.alignment import Block
from wayfold.methods.distances.surface import PLANE, arcs
from wayfold.methods.lanes import (
    Lanes,
    at_most,
    inlined,
    lean,
    load,
    maximum,
    minimum,
    multiply_add,
    root,
    store,
    where,
    zeros,
)
from wayfold.tracks.measure import MEAN_RADIUS

type Triple = tuple[Lanes, Lanes, Lanes]

FLAT_STEP, CURVED_STEP = 6, 12  # Vectors in a step.
ALL_LANES = 255
COARSE_STRIDE = 16
PER_RADIUS_SQUARED = 1 / MEAN_RADIUS**2
TINY = 1e-200


@inlined
def _triple(table: Floats, at: int) -> Triple:
    return load(table, at), load(table, at + 1), load(table, at + 2)


@inlined
def _dot(a: Triple, b: Triple) -> Lanes:
    return multiply_add(a[0], b[0], multiply_add(a[1], b[1], a[2] * b[2]))


@inlined
def _cross(a: Triple, b: Triple) -> Triple:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@lean
def tabulate(block: Block, width: int, joined: bool, surface: int, table: Floats) -> None:
    """Fill a table of steps. Unless the fixes are `joined`, every step has no length.

    On the plane a step is its start, the vector to its end, and that vector over its squared length. On the
    sphere it is its start, the unit normal of its great circle, and that circle's direction at both ends.
    """
    for j in range(width):
        k = min(j + 1, width - 1) if joined else j
        a = load(block[0], j), load(block[1], j), load(block[2], j)
        b = load(block[0], k), load(block[1], k), load(block[2], k)
        step = b[0] - a[0], b[1] - a[1], b[2] - a[2]
        if surface == PLANE:
            scale = 1.0 / maximum(_dot(step, step), TINY)
            for i, value in enumerate((a[0], a[1], step[0], step[1], step[0] * scale, step[1] * scale)):
                store(table, j * FLAT_STEP + i, value)
        else:
            normal = _cross(a, step)
            scale = 1.0 / root(maximum(_dot(normal, normal), TINY))
            normal = normal[0] * scale, normal[1] * scale, normal[2] * scale
            for i, value in enumerate(a + normal + _cross(normal, a) + _cross(normal, b)):
                store(table, j * CURVED_STEP + i, value)


@inlined
def _to_flat_step(p: Triple, table: Floats, at: int) -> Lanes:
    x, y = load(table, at) - p[0], load(table, at + 1) - p[1]
    share = 0.0 - multiply_add(x, load(table, at + 4), y * load(table, at + 5))
    share = minimum(maximum(share, 0.0), 1.0)
    x, y = multiply_add(share, load(table, at + 2), x), multiply_add(share, load(table, at + 3), y)
    return multiply_add(x, x, y * y)


@inlined
def _nearest(
    p: Triple, table: Floats, steps: int, first: int, enough: Lanes, stops: bool, surface: int
) -> tuple[Lanes, int]:
    """The squared chord to the nearest step, and where the search ended.

    It goes once round from step `first`. If it `stops`, it does so when every lane is within `enough`.
    """
    best = beside = zeros(table) + np.inf
    j = first
    for count in range(steps):
        j = j if stops else count
        if surface == PLANE:
            within = best = minimum(_to_flat_step(p, table, j * FLAT_STEP), best)
        else:
            at = j * CURVED_STEP
            offset = p[0] - load(table, at), p[1] - load(table, at + 1), p[2] - load(table, at + 2)
            best = minimum(_dot(offset, offset), best)
            # Between the step's ends, the height above its circle's plane is the sine of the distance.
            height = _dot(offset, _triple(table, at + 3))
            past = minimum(_dot(offset, _triple(table, at + 6)), 0.0 - _dot(p, _triple(table, at + 9)))
            beside = where(0.0 < past, minimum(height * height, beside), beside)  # noqa: SIM300
            within = minimum(best, multiply_add(beside * PER_RADIUS_SQUARED, beside, beside))
        if stops:
            if at_most(within - enough, 0.0) == ALL_LANES:
                return enough, j
            j = j + 1 if j + 1 < steps else 0
    if surface != PLANE:
        best = minimum(2.0 * beside / (1.0 + root(maximum(1.0 - beside * PER_RADIUS_SQUARED, 0.0))), best)
    return best, j


@lean
def farthest(
    fixes: Floats,
    count: int,
    table: Floats,
    steps: int,
    stride: int,
    limit: float,
    surface: int,
    most: Floats,
) -> None:
    """Raise `most` to the squared chord from every `stride`-th fix, and the last, to the other path.

    A fix cannot raise it once any step is found within it, and the step that settled one fix usually settles
    the next. Lanes beyond the squared `limit` become infinite, so that they hold up no search.
    """
    size, found, j = FLAT_STEP if surface == PLANE else CURVED_STEP, load(most, 0), steps - steps
    for i in range(0, count + stride - 1, stride):
        p = _triple(fixes, min(i, count - 1) * size)
        nearest, j = _nearest(p, table, steps, j, found, stride > 0, surface)
        found = maximum(found, nearest)
        found = where(limit < found, zeros(most) + 1e300, found)
    store(most, 0, found)


@lean
def add_mean_nearness(
    fixes: Floats,
    count: int,
    sizes: Floats,
    table: Floats,
    steps: int,
    limit: float,
    surface: int,
    total: Floats,
) -> None:
    """Add half the mean distance from the fixes to the other path, stopping once all exceed `limit`."""
    size, zero = FLAT_STEP if surface == PLANE else CURVED_STEP, zeros(total)
    before, share, found = load(total, 0), 0.5 / load(sizes, 0), zero
    for i in range(count):
        if not at_most(before + found * share, limit):
            break
        nearest, _ = _nearest(_triple(fixes, i * size), table, steps, i - i, zero, count < 0, surface)
        found = where(i < load(sizes, 0), found + arcs(nearest, surface), found)
    store(total, 0, before + found * share)
