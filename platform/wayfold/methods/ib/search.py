"""Finds a node's best partners among the older live nodes.

Boxes and nodes are opened in order of their lower bound, and the search ends when the least bound passes
the worst loss on the list. Whatever was left unopened loses more, so the list is the one that trying every
node would give. Partners are ordered by loss and then by number.
"""

from typing import NamedTuple

import numpy as np

from wayfold.arrays import Floats, Floats32, Ints
from wayfold.methods.ib.boxes import BOX_AXES, FAN, NOBODY, Boxes
from wayfold.methods.ib.lanes import (
    Lanes,
    aligned,
    find,
    inlined,
    lean,
    least,
    load,
    maximum,
    multiply_add,
    store,
    where,
    zeros,
)
from wayfold.methods.ib.loss import NOISE, Spread, blank_spread, merge_loss, spread_out, wipe
from wayfold.methods.ib.nodes import Nodes
from wayfold.methods.ib.sketches import PANEL, Sketches, loss_per_distance, lower_bound

_STAGE = 16  # axes added up before asking whether a whole group is already too far


class Partners(NamedTuple):
    """For each node, its next few partners in order. An infinite loss says that there are no more.

    When a list is used up, its first place keeps the last partner taken from it, and the next search goes
    on from there. So `loss[node, 0]` is never above the loss of any partner still to come.
    """

    loss: Floats  # (nodes, places)
    other: Ints  # (nodes, places)
    count: Ints


class Desk(NamedTuple):
    """One thread's working space."""

    spread: Spread
    bounds: Floats32  # per entry of the tree; infinite once an entry is opened
    keys: Floats32  # a binary heap of groups by their least bound
    groups: Ints
    panel: Floats
    work: Ints  # running totals: searches, groups measured, exact losses, blocks read


def blank_desk(nodes: Nodes, boxes: Boxes) -> Desk:
    groups = len(boxes.above)
    return Desk(
        spread=blank_spread(nodes),
        bounds=aligned(groups * FAN, np.float32),
        keys=np.zeros(groups + 1, np.float32),
        groups=np.zeros(groups + 1, np.int64),
        panel=np.zeros(PANEL),
        work=np.zeros(4, np.int64),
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
def _group_bounds(
    boxes: Boxes, group: int, points: Floats32, node: int, weight: float, noise: float, limit: float
) -> Lanes:
    """Lower bounds on the loss between `node` and each entry; infinite where nothing is older."""
    weights = load(boxes.weight, group)
    rate = loss_per_distance(weights, weight)
    even, odd = where(load(boxes.oldest, group) < node, zeros(points), np.inf), zeros(points)
    if group < boxes.lowest:
        width = points.shape[1]
        for stage in range(0, width, _STAGE):
            for axis in range(stage, stage + _STAGE, 2):
                a = load(boxes.points, group * width + axis) - points[node, np.uint64(axis)]
                b = load(boxes.points, group * width + axis + 1) - points[node, np.uint64(axis + 1)]
                even, odd = multiply_add(a, a, even), multiply_add(b, b, odd)
            if least((even + odd) * rate) > limit:
                break
    else:
        at = (group - boxes.lowest) * BOX_AXES * 2
        for axis in range(BOX_AXES):
            under = load(boxes.sides, at + 2 * axis) - points[node, axis]
            over = points[node, axis] - load(boxes.sides, at + 2 * axis + 1)
            gap = maximum(maximum(under, over), 0.0)
            even, odd = odd, multiply_add(gap, gap, even)
    return lower_bound(even + odd, rate, noise)


@inlined
def precedes(loss: float, number: int, other_loss: float, other_number: int) -> bool:
    return loss < other_loss or (loss == other_loss and number < other_number)


@lean
def search(nodes: Nodes, sketches: Sketches, boxes: Boxes, partners: Partners, node: int, desk: Desk) -> None:
    """Refill the used-up list of `node`. Copies of the node are not listed."""
    losses, others, last = partners.loss, partners.other, partners.loss.shape[1] - 1
    done_loss, done_other = losses[node, 0], others[node, 0]
    for place in range(last + 1):
        losses[node, place], others[node, place] = np.inf, NOBODY
    mass = spread_out(nodes, node, desk.spread)
    noise = 2 * NOISE * (nodes.weight[node] + boxes.heaviest[0])
    limit, size, group = 1e30, 0, len(boxes.above) - 1
    while True:
        if group >= 0:
            bounds = _group_bounds(boxes, group, sketches.points, node, nodes.weight[node], noise, limit)
            desk.work[1] += 1
            if least(bounds) <= limit:
                store(desk.bounds, group, bounds)
                _push(desk, size, least(bounds), group)
                size += 1
        if size == 0 or desk.keys[0] > limit:
            break
        bound, top = desk.keys[0], desk.groups[0]
        entry = top * FAN + find(load(desk.bounds, top), bound)
        desk.bounds[entry] = np.inf
        following = least(load(desk.bounds, top))
        if following <= limit:
            _replace_top(desk, size, following, top)
        else:
            size -= 1
            _replace_top(desk, size, desk.keys[size], desk.groups[size])
        group, other = -1, boxes.oldest[entry]
        if not precedes(bound, other, losses[node, last], others[node, last]):
            continue
        if top >= boxes.lowest:
            group = boxes.below[entry]
        elif nodes.kind[other] != nodes.kind[node]:
            loss = merge_loss(nodes, node, desk.spread, mass, other, sketches.terms[other])
            desk.work[2] += 1
            desk.work[3] += nodes.stop[other] - nodes.start[other]
            if precedes(done_loss, done_other, loss, other):
                _insert(partners, node, loss, other)
                limit = min(limit, losses[node, last])
    wipe(nodes, node, desk.spread)
    partners.count[node] = last + 1
    desk.work[0] += 1


@inlined
def _insert(partners: Partners, node: int, loss: float, other: int) -> None:
    for place in range(partners.loss.shape[1]):
        if precedes(loss, other, partners.loss[node, place], partners.other[node, place]):
            loss, partners.loss[node, place] = partners.loss[node, place], loss
            other, partners.other[node, place] = partners.other[node, place], other


@lean
def search_all(
    nodes: Nodes, sketches: Sketches, boxes: Boxes, partners: Partners, chosen: Ints, desk: Desk
) -> None:
    for i in range(len(chosen)):
        search(nodes, sketches, boxes, partners, chosen[i], desk)
