"""A tree of bounding boxes over the live nodes' sketches.

A group has 16 entries, stored axis by axis so that one vector holds an axis of all of them. The entries
of the lowest groups are nodes. Each entry above them is a box around one group, with the range of the
weights and the lowest node number inside. A merge only widens their sides, so they stay true and grow loose
until the tree is planted again.
"""

from typing import NamedTuple

import numpy as np

from wayfold.arrays import Floats32, Ints, Ints32
from wayfold.methods.ib.nodes import NOBODY, Nodes
from wayfold.methods.lanes import aligned, at_most, inlined, lean, least, load, lowest_bit, where, zeros

FAN = 16
BOX_AXES = 32  # boxes span only the leading axes


class Boxes(NamedTuple):
    """Entry e belongs to group e // FAN. The lowest groups come first and the root last."""

    points: Floats32  # (lowest groups, width, FAN), flat
    sides: Floats32  # (other groups, BOX_AXES, low and high, FAN), flat
    lightest: Floats32  # per entry
    heaviest: Floats32
    oldest: Ints32  # per entry: the lowest node number, or NOBODY
    below: Ints  # per entry: the group that a box holds
    above: Ints  # per group: the entry that is its box, or -1
    entry: Ints  # per node
    lowest: int  # how many groups hold nodes
    planted: int  # how many nodes they held at first


@inlined
def _widest_axis(points: Floats32, order: Ints, start: int, stop: int) -> int:
    """The axis, among the first vector's, with the most variance in a sample of a cell."""
    sums = squares = zeros(points)
    origin, count = load(points, order[start] * points.shape[1] // FAN), 0
    for i in range(start, stop, 1 + (stop - start) // 256):
        point = load(points, order[i] * points.shape[1] // FAN) - origin
        sums, squares, count = sums + point, squares + point * point, count + 1
    narrowness = sums * sums / count - squares
    return lowest_bit(at_most(narrowness, least(narrowness)))


@inlined
def _partition(points: Floats32, axis: int, order: Ints, low: int, high: int, middle: int) -> None:
    """Hoare's selection: reorder places `low` to `high` so that those before `middle` are the least."""
    while low < high:
        pivot, i, j = points[order[middle], axis], low, high
        while i <= j:
            while points[order[i], axis] < pivot:
                i += 1
            while points[order[j], axis] > pivot:
                j -= 1
            if i <= j:
                order[i], order[j] = order[j], order[i]
                i, j = i + 1, j - 1
        low, high = i if j < middle else low, j if middle < i else high


@lean
def _arrange(points: Floats32, order: Ints) -> None:
    """Reorder rows of `points` so that each aligned run of FAN, 2 FAN, 4 FAN, ... is a cell of a k-d tree."""
    half = FAN
    while 2 * half < len(order):
        half *= 2
    while half >= FAN:
        for start in range(0, len(order) - half, 2 * half):
            stop = min(start + 2 * half, len(order))
            _partition(points, _widest_axis(points, order, start, stop), order, start, stop - 1, start + half)
        half //= 2


def plant(nodes: Nodes, sketches: Floats32) -> Boxes:
    """A tight tree over the live nodes."""
    live = np.flatnonzero(nodes.alive)
    _arrange(sketches, live)
    entry = np.zeros(len(nodes.alive), np.int64)
    entry[live] = np.arange(len(live))

    def grouped(values: Floats32) -> Floats32:
        """Whole groups, filled up with the last entry, which changes no box."""
        return values[np.minimum(np.arange(len(values) + -len(values) % FAN), len(values) - 1)].reshape(
            -1, FAN, *values.shape[1:]
        )

    def numbered(values: Ints) -> Ints:
        return np.concatenate([values, np.full(-len(values) % FAN, NOBODY)])

    points = grouped(sketches[live])
    low = high = points[:, :, :BOX_AXES]
    weights = grouped(nodes.weight[live].astype(np.float32))
    lightest, heaviest, oldest = [weights], [weights], [numbered(live)]
    below, above, sides = [oldest[0]], [], [np.zeros(0, np.float32)]
    groups = len(points)
    while (count := len(low)) > 1:
        low, high = grouped(low.min(axis=1)), grouped(high.max(axis=1))
        sides.append(np.stack([low, high]).transpose(1, 3, 0, 2).ravel())
        lightest.append(grouped(lightest[-1].min(axis=1)))
        heaviest.append(grouped(heaviest[-1].max(axis=1)))
        oldest.append(numbered(oldest[-1].reshape(-1, FAN).min(axis=1)))
        below.append(numbered(np.arange(groups - count, groups)))
        above.append(groups * FAN + np.arange(count))
        groups += len(low)
    return Boxes(
        points=_on_lines(points.transpose(0, 2, 1)),
        sides=_on_lines(np.concatenate(sides)),
        lightest=_on_lines(np.concatenate(lightest)),
        heaviest=_on_lines(np.concatenate(heaviest)),
        oldest=np.concatenate(oldest).astype(np.int32),
        below=np.concatenate(below),
        above=np.concatenate([*above, [-1]]),
        entry=entry,
        lowest=len(points),
        planted=len(live),
    )


def members(boxes: Boxes) -> Ints:
    """The live nodes, in the tree's order."""
    numbers = boxes.oldest[: boxes.planted]
    return np.array(numbers[numbers != NOBODY], np.int64)


def _on_lines(values: Floats32) -> Floats32:
    flat = aligned(values.size, np.float32)
    flat.reshape(values.shape)[...] = values
    return flat


@inlined
def _recount(boxes: Boxes, group: int) -> None:
    """Bring the weights and node numbers of all boxes around a group up to date."""
    while boxes.above[group] >= 0:
        box = boxes.above[group]
        numbers = load(boxes.oldest, group)
        boxes.oldest[box] = least(numbers)
        boxes.lightest[box] = least(where(numbers < NOBODY, load(boxes.lightest, group), 1.0))
        boxes.heaviest[box] = -least(0.0 - load(boxes.heaviest, group))
        group = box // FAN


@inlined
def replace(boxes: Boxes, nodes: Nodes, sketches: Floats32, left: int, right: int, node: int) -> None:
    """Put `node` in the place of the heavier of its two parts, and take the other out."""
    heavy, light = (left, right) if nodes.weight[left] >= nodes.weight[right] else (right, left)
    entry, width = boxes.entry[heavy], sketches.shape[1]
    boxes.oldest[boxes.entry[light]] = NOBODY
    boxes.entry[node], boxes.oldest[entry] = entry, node
    boxes.lightest[entry] = boxes.heaviest[entry] = nodes.weight[node]
    for axis in range(width):
        boxes.points[(entry // FAN * width + axis) * FAN + entry % FAN] = sketches[node, axis]
    _recount(boxes, boxes.entry[light] // FAN)
    _recount(boxes, entry // FAN)
    entry = boxes.above[entry // FAN]
    while entry >= 0:
        for axis in range(BOX_AXES):
            at = ((entry // FAN - boxes.lowest) * BOX_AXES + axis) * 2 * FAN + entry % FAN
            boxes.sides[at] = min(boxes.sides[at], sketches[node, axis])
            boxes.sides[at + FAN] = max(boxes.sides[at + FAN], sketches[node, axis])
        entry = boxes.above[entry // FAN]
