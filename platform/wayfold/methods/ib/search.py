"""Finds a node's best partners among the older live nodes.

Nodes are opened in order of their lower bound, and a box no later than its bound comes up. The search ends
when the least bound passes the worst loss on the list. Whatever was left unopened loses more, so the list
is the one that trying every node would give.
"""

from typing import NamedTuple

import numpy as np

from wayfold.arrays import Floats, Floats32, Ints
from wayfold.methods.ib.boxes import BOX_AXES, FAN, Boxes
from wayfold.methods.ib.disjoint import search_alone
from wayfold.methods.ib.loss import Spread, blank_spread, merge_loss, spread_out, wipe
from wayfold.methods.ib.nodes import Nodes
from wayfold.methods.ib.partners import PLACES, Partners, offer, precedes, restart
from wayfold.methods.ib.sketches import PANEL, Sketches, loss_per_distance, lower_bound
from wayfold.methods.lanes import (
    Lanes,
    aligned,
    at_most,
    inlined,
    lean,
    least,
    load,
    lowest_bit,
    maximum,
    multiply_add,
    store,
    where,
    zeros,
)

# What a desk counts. Effort is in blocks read or the like, some nanoseconds each.
EFFORT, EXACT_LOSSES = range(2)
EFFORT_PER_CALL = 4_000_000  # before a kernel returns to Python
_LARGEST_LOSS = 1.0  # above ln 2, which no loss exceeds
_STAGE = 32  # axes added up before asking whether a whole group is already too far


class Desk(NamedTuple):
    """One thread's working space."""

    spread: Spread
    bounds: Floats32  # per entry of the tree; infinite once an entry is opened
    keys: Floats32  # a binary heap of groups by their least bound
    groups: Ints
    panel: Floats
    work: Ints


def blank_desk(nodes: Nodes, boxes: Boxes) -> Desk:
    groups = len(boxes.above)
    return Desk(
        spread=blank_spread(nodes),
        bounds=aligned(groups * FAN, np.float32),
        keys=np.zeros(groups + 1, np.float32),
        groups=np.zeros(groups + 1, np.int64),
        panel=np.zeros(PANEL),
        work=np.zeros(2, np.int64),
    )


@inlined
def _push(desk: Desk, size: int, key: float, group: int) -> None:
    at = size
    while at > 0 and key <= desk.keys[(at - 1) >> 1]:
        desk.keys[at], desk.groups[at] = desk.keys[(at - 1) >> 1], desk.groups[(at - 1) >> 1]
        at = (at - 1) >> 1
    desk.keys[at], desk.groups[at] = key, group


@inlined
def _replace_top(desk: Desk, size: int, key: float, group: int) -> None:
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += (child + 1 < size) & (desk.keys[child + 1] < desk.keys[child])
        if key <= desk.keys[child]:
            break
        desk.keys[at], desk.groups[at] = desk.keys[child], desk.groups[child]
        at = child
    desk.keys[at], desk.groups[at] = key, group


@inlined
def _to_nodes(boxes: Boxes, first: int, points: Floats32, node: int, axis: int) -> Lanes:
    """Squared distances along four axes, to the nodes of the group whose vectors start at `first`."""
    at = np.uint64(node * points.shape[1] + axis)
    a = load(boxes.points, first + axis) - points.flat[at]
    b = load(boxes.points, first + axis + 1) - points.flat[at + np.uint64(1)]
    c = load(boxes.points, first + axis + 2) - points.flat[at + np.uint64(2)]
    d = load(boxes.points, first + axis + 3) - points.flat[at + np.uint64(3)]
    return multiply_add(a, a, multiply_add(b, b, multiply_add(c, c, d * d)))


@inlined
def _measure(
    boxes: Boxes, group: int, points: Floats32, node: int, weight: float, limit: float, desk: Desk, size: int
) -> int:
    """Bound the loss between `node` and a group's older entries, and return the new size of the heap.

    The group goes on the heap if any entry is within the limit.
    """
    desk.work[EFFORT] += 4
    rate = loss_per_distance(load(boxes.lightest, group), weight)
    squared = where(load(boxes.oldest, group) < node, zeros(points), np.inf)
    if group < boxes.lowest:
        width = points.shape[1]
        for stage in range(width // _STAGE):
            for axis in range(0, _STAGE, 4):
                squared = squared + _to_nodes(boxes, group * width, points, node, stage * _STAGE + axis)
            if not at_most(squared * rate, limit):
                break
    else:
        at = (group - boxes.lowest) * BOX_AXES * 2
        for axis in range(BOX_AXES):
            under = load(boxes.sides, at + 2 * axis) - points[np.uint64(node), axis]
            over = points[np.uint64(node), axis] - load(boxes.sides, at + 2 * axis + 1)
            gap = maximum(maximum(under, over), 0.0)
            squared = squared + gap * gap
    bounds = lower_bound(squared, rate, load(boxes.heaviest, group) + weight)
    if not at_most(bounds, limit):
        return size
    store(desk.bounds, group, bounds)
    _push(desk, size, least(bounds), group)
    return size + 1


@inlined
def _pop(desk: Desk, size: int, limit: float) -> tuple[int, int]:
    """Open the entry with the least bound. Return it, and the new size of the heap."""
    group = desk.groups[0]
    entry = group * FAN + lowest_bit(at_most(load(desk.bounds, group), desk.keys[0]))
    desk.bounds[entry] = np.inf
    following = least(load(desk.bounds, group))
    if following > limit:
        size -= 1
        following, group = desk.keys[size], desk.groups[size]
    _replace_top(desk, size, following, group)
    return entry, size


@lean
def search(
    nodes: Nodes, sketches: Sketches, boxes: Boxes, partners: Partners, node: int, reach: float, desk: Desk
) -> None:
    """Refill the used-up list of `node`, with partners that lose at most `reach` and are not its copies."""
    if nodes.alone[node]:
        search_alone(nodes, partners, node)
        desk.work[EFFORT] += node // 8
        return
    done_loss, done_other = restart(partners, node, reach)
    spread_out(nodes, node, desk.spread)
    limit, size, weight = min(reach, _LARGEST_LOSS), 0, nodes.weight[node]
    size = _measure(boxes, len(boxes.above) - 1, sketches.points, node, weight, limit, desk, size)
    while size > 0 and desk.keys[0] <= limit:
        bound, top = desk.keys[0], desk.groups[0]
        if top >= boxes.lowest and bound > 0 and limit < _LARGEST_LOSS:
            # With a limit in hand, most boxes within it get opened, and it is quicker to open them together.
            lanes = at_most(load(desk.bounds, top), limit)
            size -= 1
            _replace_top(desk, size, desk.keys[size], desk.groups[size])
            while lanes:
                group = boxes.below[top * FAN + lowest_bit(lanes)]
                size = _measure(boxes, group, sketches.points, node, weight, limit, desk, size)
                lanes &= lanes - 1
            continue
        entry, size = _pop(desk, size, limit)
        other = int(boxes.oldest[entry])
        if not precedes(bound, other, partners.loss[node, PLACES - 1], partners.other[node, PLACES - 1]):
            continue
        if top >= boxes.lowest:
            size = _measure(boxes, boxes.below[entry], sketches.points, node, weight, limit, desk, size)
        elif nodes.kind[other] != nodes.kind[node]:
            loss = merge_loss(nodes, node, desk.spread, other)
            desk.work[EXACT_LOSSES] += 1
            desk.work[EFFORT] += 8 + nodes.stop[other] - nodes.start[other]
            if precedes(done_loss, done_other, loss, other):
                offer(partners, node, loss, other)
                limit = min(limit, partners.loss[node, PLACES - 1])
    wipe(nodes, node, desk.spread)


@lean
def search_some(
    nodes: Nodes, sketches: Sketches, boxes: Boxes, partners: Partners, chosen: Ints, reach: float, desk: Desk
) -> int:
    """Search for the first of the chosen nodes, and return how many were done."""
    done, most = 0, desk.work[EFFORT] + EFFORT_PER_CALL
    while done < len(chosen) and desk.work[EFFORT] <= most:
        search(nodes, sketches, boxes, partners, chosen[done], reach, desk)
        done += 1
    return done
