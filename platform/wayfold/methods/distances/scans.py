"""Route similarity, with and without dynamics, and coincidence in time: one pass along both paths."""

import math
from typing import cast

import numpy as np

from wayfold.arrays import Floats
from wayfold.methods.distances.surface import (
    GLOBE,
    PER_DIAMETER_SQUARED,
    PLANE,
    Point,
    apart,
    arc,
    dot,
    minus,
    point,
    squared_chord,
    toward,
)
from wayfold.methods.lanes import inlined, lean

FIRST = cast(int, np.int64(0))  # For a literal 0, Numba would compile each function that takes it again.
UNEVEN = 1.2  # A step this many times as long as the other path's lets that path catch up.
MOST_TICKS = 10_000  # Or four for each fix. A gap of months must not be walked a second at a time.
SAME_TICK = 1e-4  # Of a time step. Times this close differ by rounding alone.
LONGEST_PIECE = 1e5  # Metres. Over more, the offset between two objects on the globe is not straight.


@inlined
def _travel(path: Floats, start: int, stop: int) -> float:
    return float(path[np.uint64(stop), 3] - path[np.uint64(start), 3])


@inlined
def _middle(a: Point, b: Point, surface: int) -> Point:
    if surface == GLOBE:
        return toward(a, b, 0.5, surface)
    half = 0.5
    if surface != PLANE:  # The middle of a chord lies under the surface.
        sine = squared_chord(a, b) * PER_DIAMETER_SQUARED
        half += sine * (1 / 4 + sine * (3 / 16))
    return (a[0] + b[0]) * half, (a[1] + b[1]) * half, (a[2] + b[2]) * half


@inlined
def _caught_up(path: Floats, i: int, other_step: float) -> int:
    """The fix at which the way since fix i - 1 is most like the other path's step."""
    before = i - 1
    while i + 1 < len(path) and (
        abs(_travel(path, before, i + 1) - other_step) < abs(_travel(path, before, i) - other_step)
    ):
        i += 1
    return i


@inlined
def _approached(path: Floats, i: int, target: Point, squared: float) -> tuple[int, float]:
    """Go on from fix i for as long as that comes nearer to the target. Also gives the squared chord left."""
    while i + 1 < len(path):
        following = squared_chord(point(path, i + 1), target)
        if following >= squared:
            break
        i, squared = i + 1, following
    return i, squared


@inlined
def _paired(p: Floats, q: Floats, i: int, j: int) -> tuple[int, int, float]:
    i, squared = _approached(p, i, point(q, j), squared_chord(point(p, i), point(q, j)))
    j, squared = _approached(q, j, point(p, i), squared)
    return i, j, squared


@inlined
def _score(total: float, pairs: int, deviation: float, common: float) -> float:
    return total / pairs + (deviation * deviation / common if deviation > 0 else 0.0)


@lean
def route(p: Floats, q: Floats, limit: float, surface: int) -> float:
    """Route similarity in one order, or infinity once it is sure to exceed `limit`.

    There are at most as many pairs as the shorter path has fixes, and the midpoints go no farther than the
    mean of what the two paths have left. (Far apart on the globe they can, so there that is not used.)
    """
    n, m = len(p), len(q)
    i = j = pairs = FIRST
    total = deviation = common = 0.0
    middle = point(p, i)
    while i < n and j < m:
        if pairs:
            a, b = _travel(p, i - 1, i), _travel(q, j - 1, j)
            if UNEVEN * a < b:
                i = _caught_up(p, i, b)
            elif UNEVEN * b < a:
                j = _caught_up(q, j, a)
        new_i, new_j, squared = _paired(p, q, i, j)
        deviation += _travel(p, i, new_i) + _travel(q, j, new_j)
        previous, middle = middle, _middle(point(p, new_i), point(q, new_j), surface)
        common += apart(previous, middle, surface) if pairs else 0.0
        total, pairs, i, j = total + arc(squared, surface), pairs + 1, new_i + 1, new_j + 1
        if pairs % 4 == 0 and limit < np.inf:
            left = (_travel(p, new_i, n - 1) + _travel(q, new_j, m - 1)) / 2
            most = np.inf if surface == GLOBE else (common + left) * 1.01
            if _score(total, pairs + min(n - i, m - j), deviation, most) > limit:
                return np.inf
    if i < n:
        deviation += apart(middle, point(p, i), surface) + _travel(p, i, n - 1)
    if j < m:
        deviation += apart(middle, point(q, j), surface) + _travel(q, j, m - 1)
    return _score(total, pairs, deviation, common)


@lean
def _at(path: Floats, i: int, time: float, surface: int) -> tuple[int, Point]:
    """The last fix from i on that is not after the time, and the position at that time."""
    while i + 1 < len(path) and path[i + 1, 3] <= time:
        i += 1
    if i + 1 == len(path) or time <= path[i, 3]:
        return i, point(path, i)
    share = (time - path[i, 3]) / (path[i + 1, 3] - path[i, 3])
    return i, toward(point(path, i), point(path, i + 1), share, surface)


@lean
def _way(origin: Point, path: Floats, start: int, stop: int, surface: int) -> float:
    """The length from a point through the fixes from `start` to before `stop`."""
    length = 0.0
    for i in range(start, stop):
        length, origin = length + apart(origin, point(path, i), surface), point(path, i)
    return length


@lean
def dynamics(p: Floats, q: Floats, time_step: float, limit: float, surface: int) -> float:
    """Route similarity with dynamics in one order, or infinity once it is sure to exceed `limit`."""
    i, j, squared = _paired(p, q, FIRST, FIRST)
    deviation = _way(point(p, FIRST), p, FIRST, i + 1, surface) + _way(
        point(q, FIRST), q, FIRST, j + 1, surface
    )
    p_start, q_start = p[i, 3], q[j, 3]
    span = min(p[-1, 3] - p_start, q[-1, 3] - q_start)
    time_step = max(time_step, span / max(MOST_TICKS, 4 * (len(p) + len(q))))
    ticks = math.ceil(span / time_step - SAME_TICK)  # The last may be short: a path is then at 0 from itself.
    total, common, middle = arc(squared, surface), 0.0, _middle(point(p, i), point(q, j), surface)
    for tick in range(1, ticks + 1):
        i, a = _at(p, i, p_start + min(tick * time_step, span), surface)
        j, b = _at(q, j, q_start + min(tick * time_step, span), surface)
        previous, middle = middle, _middle(a, b, surface)
        total, common = total + apart(a, b, surface), common + apart(previous, middle, surface)
        if total / (ticks + 1) > limit:
            return np.inf
    i += i + 1 < len(p) and p[i + 1, 3] <= p_start + span + SAME_TICK * time_step
    j += j + 1 < len(q) and q[j + 1, 3] <= q_start + span + SAME_TICK * time_step
    deviation += _way(middle, p, i + 1, len(p), surface) + _way(middle, q, j + 1, len(q), surface)
    return _score(total, ticks + 1, deviation, common)


@inlined
def _mean_length(start: Point, end: Point) -> float:
    """The mean length of a vector that changes evenly from `start` to `end`."""
    change = minus(end, start)
    speed, first, last = (
        math.sqrt(dot(change, change)),
        math.sqrt(dot(start, start)),
        math.sqrt(dot(end, end)),
    )
    if speed <= 1e-4 * first:
        return (first + last) / 2
    along = dot(start, change) / speed
    aside = max(first * first - along * along, 0.0)  # Squared.
    area = (along + speed) * last - along * first
    if aside > 0:
        area += aside * (
            math.asinh((along + speed) / math.sqrt(aside)) - math.asinh(along / math.sqrt(aside))
        )
    return area / (2 * speed)


@lean
def coincidence(p: Floats, q: Floats, limit: float, surface: int) -> float:
    """The mean distance over the time that both exist; infinite if that is under half of the shorter life."""
    time, end = max(p[0, 3], q[0, 3]), min(p[-1, 3], q[-1, 3])
    span, total = end - time, 0.0
    if span < min(p[-1, 3] - p[0, 3], q[-1, 3] - q[0, 3]) / 2:
        return np.inf
    i, a = _at(p, FIRST, time, surface)
    j, b = _at(q, FIRST, time, surface)
    if span == 0:
        return apart(a, b, surface)
    while time < end:
        later = min(p[i + 1, 3], q[j + 1, 3])
        i, new_a = _at(p, i, later, surface)
        j, new_b = _at(q, j, later, surface)
        pieces, offset = 1, minus(a, b)
        if surface == GLOBE:
            pieces += int(max(apart(a, new_a, surface), apart(b, new_b, surface)) / LONGEST_PIECE)
        for piece in range(1, pieces + 1):
            previous, offset = offset, minus(new_a, new_b)
            if piece < pieces:
                offset = minus(
                    toward(a, new_a, piece / pieces, surface), toward(b, new_b, piece / pieces, surface)
                )
            total += arc(_mean_length(previous, offset) ** 2, surface) * (later - time) / pieces
        if total / span > limit:
            return np.inf
        time, a, b = later, new_a, new_b
    return float(total / span)
