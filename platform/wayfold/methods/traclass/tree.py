"""A k-d tree of segments, and bounds on the distance from a segment to all those under a node.

The distance breaks the triangle inequality, so no metric tree is safe. Instead a node has a box around its segments'
starts, one around their ends and one around their headings. It has `FAN` children, or as a leaf that many segments,
which one vectorised loop takes together. Those that are missing are NaN, which is within no distance.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wayfold.arrays import Floats, Ints
from wayfold.methods import lanes
from wayfold.methods.lanes import inlined, lean, load, lowest_bit
from wayfold.methods.traclass.segments import Metric, distance, greater, lengths_of, less

FAN, DEEPEST = 16, 16
SAMPLED = 64  # About half of the segments by which a range's widest coordinate is judged.
LENGTH, HEADING, FIELDS = (
    4,
    5,
    7,
)  # A segment is described by its `Line`, and then the x and y of its heading.
ROUNDING = 1e-9  # Bounds are loosened by this share, so that rounding never decides.
type Query = tuple[float, float, float, float, float, float, float]


class Tree(NamedTuple):
    """The leaves are the first nodes, and the root is the last. Leaf n begins at the place `FAN * n`."""

    rows: Ints  # The segment at each place.
    lines: Floats  # (leaves, 5, FAN): the fields of `Line`.
    spans: Ints  # (nodes, 2): the first place under each, and the one after the last.
    blocks: Ints  # The children of an inner node n are the nodes from `FAN * blocks[n]` on.
    boxes: Floats  # (blocks, 2, FIELDS, FAN): the least and the greatest of each field.


class Walk(NamedTuple):
    """One thread's room: a stack of nodes, the least distance of each, and the distances to one node's children."""

    nodes: Ints
    lows: Floats
    gaps: Floats

    @classmethod
    def new(cls) -> Walk:
        return cls(np.empty(FAN * DEEPEST, np.int64), np.empty(FAN * DEEPEST), np.empty(FAN))


def described(ends: Floats, metric: Metric) -> Floats:
    """(segments, FIELDS). Where direction is ignored the heading's angle is doubled, so that opposites are equal."""
    lengths = lengths_of(ends)
    x, y = (ends[:, 2] - ends[:, 0]) / lengths, (ends[:, 3] - ends[:, 1]) / lengths
    return np.column_stack([ends, lengths, *((x, y) if metric.directed else (x * x - y * y, 2 * x * y))])


def grow(ends: Floats, metric: Metric) -> Tree:
    ends, rows = np.array(ends, np.float64, order="C"), np.arange(len(ends))
    _arrange(ends, rows)
    fields = described(ends, metric)
    first, last = extremes(np.arange(len(ends)))
    inner = (last >= 0) & (np.arange(len(last)) >= -(-len(ends) // FAN))
    bounds = [_in_blocks(_upwards(fields, pick, np.nan), np.nan) for pick in (np.fmin, np.fmax)]
    return Tree(
        rows,
        np.ascontiguousarray(_in_blocks(fields[:, :HEADING], np.nan).transpose(0, 2, 1)),
        np.column_stack([first, last + 1]),
        np.cumsum(inner) - 1,
        np.ascontiguousarray(np.transpose(bounds, (1, 0, 3, 2))),
    )


def extremes(values: Ints) -> tuple[Ints, Ints]:
    """For each node, the least and the greatest of a value that is given for each place and is not negative."""
    return _upwards(values, np.minimum, np.iinfo(np.int64).max), _upwards(values, np.maximum, -1)


def _upwards(values: NDArray[Any], pick: np.ufunc, missing: float) -> NDArray[Any]:
    """For each node, what `pick` makes of the values of its places."""
    levels = []
    while len(values := pick.reduceat(values, np.arange(0, len(values), FAN))) > 1:
        levels.append(_in_blocks(values, missing).reshape(-1, *values.shape[1:]))
    return np.concatenate([*levels, values])


def _in_blocks(values: NDArray[Any], missing: float) -> NDArray[Any]:
    padding = np.full((-len(values) % FAN, *values.shape[1:]), missing)
    return np.concatenate([values, padding]).reshape(-1, FAN, *values.shape[1:])


@lean
def _arrange(ends: Floats, rows: Ints) -> None:
    """Part ever smaller ranges, a power of two long, along their widest coordinate, by Hoare's selection."""
    half = FAN
    while 2 * half < len(ends):
        half *= 2
    while half >= FAN:
        for middle in range(half, len(ends), 2 * half):
            first, last, axis, widest = middle - half, min(middle + half, len(ends)) - 1, 0, 0.0
            for field in range(4):
                low = high = ends[first, field]
                for i in range(first, last + 1, 1 + half // SAMPLED):
                    low, high = less(low, ends[i, field]), greater(high, ends[i, field])
                if high - low > widest:
                    axis, widest = field, high - low
            while first < last:
                pivot, i, j = ends[middle, axis], first, last
                while i <= j:
                    while ends[i, axis] < pivot:
                        i += 1
                    while ends[j, axis] > pivot:
                        j -= 1
                    if i <= j:
                        for field in range(4):
                            ends[i, field], ends[j, field] = ends[j, field], ends[i, field]
                        rows[i], rows[j], i, j = rows[j], rows[i], i + 1, j - 1
                first, last = i if j < middle else first, j if middle < i else last
        half //= 2


@inlined
def begin(tree: Tree, walk: Walk, queries: Floats, row: int) -> tuple[Query, int]:
    """Put the root on the stack. Gives the query, and the height of the stack."""
    walk.nodes[0], walk.lows[0], one = len(tree.spans) - 1, 0.0, queries[row]
    return (one[0], one[1], one[2], one[3], one[4], one[5], one[6]), 1


@inlined
def descend(tree: Tree, walk: Walk, height: int, query: Query, metric: Metric, eps: float) -> int:
    """Replace the inner node at a height of the stack by the children that may be within `eps`. Gives the height."""
    block = tree.blocks[walk.nodes[height]]
    _at_least(tree.boxes, block, query, metric, walk.gaps)
    return stacked(walk, height, block, eps)


@inlined
def stacked(walk: Walk, height: int, block: int, eps: float) -> int:
    near = within(walk.gaps, eps)
    while near:
        k = lowest_bit(near)
        walk.nodes[height], walk.lows[height] = FAN * block + k, walk.gaps[k]
        height, near = height + 1, near & (near - 1)
    return height


@inlined
def within(gaps: Floats, eps: float) -> int:
    """Which of a node's children are within `eps`, as the bits of a number."""
    return lanes.at_most(load(gaps, 0), eps) | lanes.at_most(load(gaps, 1), eps) << FAN // 2


@inlined
def _outside(boxes: Floats, block: int, k: int, field: int, x: float, y: float) -> float:
    """The squared distance from a point to the box of a field and the next."""
    across = greater(0.0, greater(boxes[block, 0, field, k] - x, x - boxes[block, 1, field, k]))
    up = greater(0.0, greater(boxes[block, 0, field + 1, k] - y, y - boxes[block, 1, field + 1, k]))
    return across * across + up * up


@lean
def _at_least(boxes: Floats, block: int, query: Query, metric: Metric, gaps: Floats) -> None:
    """For each node of a block, a distance within which it has no segment.

    Let h be the greater height of the shorter segment's ends over the longer one's line. The nearest two ends are at
    most h + parallel apart, and h is at most both perpendicular / 0.828 and perpendicular + angle. The angle
    distance is at least the shorter length times the sine of the least turn between the headings.
    """
    x0, y0, x1, y1, length, east, north = query
    for k in range(FAN):
        gap = math.sqrt(
            less(
                less(_outside(boxes, block, k, 0, x0, y0), _outside(boxes, block, k, 2, x1, y1)),
                less(_outside(boxes, block, k, 0, x1, y1), _outside(boxes, block, k, 2, x0, y0)),
            )
        )
        chord = _outside(boxes, block, k, HEADING, east, north)
        sine = math.sqrt(less(chord, 2.0) * (1 - less(chord, 2.0) / 4) if metric.directed else chord / 4)
        turn = metric.angle * less(length, boxes[block, 0, LENGTH, k]) * greater(sine - ROUNDING, 0.0)
        gaps[k] = (1 - ROUNDING) * greater(
            gap * less(metric.parallel, 0.828 * metric.perpendicular) + turn,
            gap * less(metric.parallel, less(metric.perpendicular, metric.angle)),
        )


@inlined
def _farthest(boxes: Floats, block: int, k: int, field: int, x: float, y: float) -> float:
    across = greater(x - boxes[block, 0, field, k], boxes[block, 1, field, k] - x)
    up = greater(y - boxes[block, 0, field + 1, k], boxes[block, 1, field + 1, k] - y)
    return math.sqrt(across * across + up * up)


@inlined
def at_most(boxes: Floats, node: int, query: Query, metric: Metric) -> float:
    """No segment under the node is farther: each part is bounded by how far apart the starts and the ends are."""
    a = _farthest(boxes, node // FAN, node % FAN, 0, query[0], query[1])
    b = _farthest(boxes, node // FAN, node % FAN, 2, query[2], query[3])
    return (1 + ROUNDING) * (
        metric.perpendicular * greater(a, b) + metric.parallel * less(a, b) + metric.angle * (a + b)
    )


@lean
def measure(lines: Floats, leaf: int, query: Query, metric: Metric, gaps: Floats) -> None:
    """The distances to a leaf's segments."""
    a = query[0], query[1], query[2], query[3], query[4]
    for k in range(FAN):
        b = lines[leaf, 0, k], lines[leaf, 1, k], lines[leaf, 2, k], lines[leaf, 3, k], lines[leaf, 4, k]
        gaps[k] = distance(a, b, metric)
