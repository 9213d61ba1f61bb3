"""All pairs of live nodes, as a queue ordered by loss, then newer node, then older node.

Each pair belongs to its newer node. The nodes older than it can die but never change or grow in number,
so a list of its best partners stays right for good, apart from the dead on it. A tournament over the
heads of the lists gives the least pair, and a used-up list is refilled when it wins.

Refilling a list early changes nothing but the time, so most refills are done ahead, on all threads. The
queue moves in rounds, each up to a loss called the horizon. A round starts by refilling every used-up list
below the horizon. A node made during the round only checks for partners below it, which is quick.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wayfold.arrays import Ints
from wayfold.methods.ib.boxes import Boxes, members, plant, replace
from wayfold.methods.ib.disjoint import mark_alone
from wayfold.methods.ib.loss import blank_spread
from wayfold.methods.ib.nodes import NOBODY, Nodes, join
from wayfold.methods.ib.pace import Pace
from wayfold.methods.ib.partners import UNSEARCHED, Partners, no_partners, precedes, take
from wayfold.methods.ib.search import EFFORT, EFFORT_PER_CALL, Desk, blank_desk, search, search_some
from wayfold.methods.ib.sketches import Sketches, sketch, sketch_live
from wayfold.methods.lanes import inlined, lean

_ROUND = 0.4  # the share of the lists that start below the horizon
_REACH = 1.5  # how far refills look, as a multiple of the horizon
_REPLANT = 0.6  # the share of a tree's nodes that are left when it is planted again
_FEW = 300  # so few live nodes need neither rounds nor a new tree


class Pairs(NamedTuple):
    nodes: Nodes
    sketches: Sketches
    boxes: Boxes
    partners: Partners
    winners: Ints  # a tournament: place i holds the better of 2i and 2i + 1, and the second half the nodes
    desk: Desk
    horizon: float


def drive(nodes: Nodes, advance: Callable[[Pairs], object], pace: Pace) -> None:
    """Queue the pairs of the live nodes, and call `advance` on them until it has merged them all.

    `advance` returns when `must_pause` says so.
    """
    size = len(nodes.alive)
    if nodes.made[0] == size:
        return
    sketches = sketch_live(nodes, pace)
    mark_alone(nodes, blank_spread(nodes).values)
    boxes, partners = plant(nodes, sketches.points), no_partners(size)
    pairs = Pairs(
        nodes, sketches, boxes, partners, np.tile(np.arange(size), 2), blank_desk(nodes, boxes), 0.0
    )
    partners.loss[nodes.alive, 0] = UNSEARCHED
    live = members(boxes)
    # The first searches look about as far as a typical node must. Outliers can wait for their round.
    sample = live[:: 1 + len(live) // 32].copy()
    _refill(pairs, sample, np.inf, pace)
    reach = float(np.median(partners.loss[sample, 0])) * _REACH
    _refill(pairs, live[partners.length[live] == 0], reach, pace)
    made_before = 0
    while nodes.made[0] < size:
        if partners.loss[pairs.winners[1], 0] >= pairs.horizon:
            pairs = _next_round(pairs, nodes.made[0] == made_before, pace)
            made_before = nodes.made[0]
        advance(pairs)
        pace.step = int(nodes.made[0]) - (size + 1) // 2
        pace.report()


def _next_round(pairs: Pairs, stalled: bool, pace: Pace) -> Pairs:
    """After a round without a merge, refills look all the way, to cross a gap in the losses at once."""
    live = members(pairs.boxes)
    if _FEW <= len(live) < _REPLANT * pairs.boxes.planted:
        pairs = pairs._replace(boxes=plant(pairs.nodes, pairs.sketches.points))
        live = members(pairs.boxes)
    heads = pairs.partners.loss[live, 0]
    # Nodes made in the last round wait at its horizon, whatever their losses.
    heads = np.append(heads[heads > pairs.horizon], np.inf)
    rank = int(len(heads) * _ROUND) if len(live) >= _FEW else -1
    horizon = float(np.nextafter(np.partition(heads, rank)[rank], np.inf))
    used_up = live[: _keep_used_up(pairs.nodes, pairs.partners, live, horizon)]
    _refill(pairs, used_up, np.inf if stalled else horizon * _REACH, pace)
    return pairs._replace(horizon=horizon)


def _refill(pairs: Pairs, chosen: Ints, reach: float, pace: Pace) -> None:
    """Search for the partners of nodes, best given in the tree's order, in which they share the cache."""
    nodes, sketches, boxes, partners, winners, *_ = pairs

    def work(start: int, stop: int) -> None:
        desk = blank_desk(nodes, boxes)
        while start < stop and not pace.stopped:
            start += search_some(nodes, sketches, boxes, partners, chosen[start:stop], reach, desk)
            pace.report()

    pace.share(work, len(chosen), 512)
    _play_all(partners, winners)


@inlined
def _is_gone(nodes: Nodes, other: int) -> bool:
    return other == NOBODY or not nodes.alive[other]


@lean
def _keep_used_up(nodes: Nodes, partners: Partners, live: Ints, horizon: float) -> int:
    """Move the nodes whose lists run out below the horizon to the front of `live`, and count them."""
    kept = 0
    for i in range(len(live)):
        node = live[i]
        while partners.length[node] > 0 and _is_gone(nodes, partners.other[node, 0]):
            take(partners, node)
        if partners.length[node] == 0 and partners.loss[node, 0] < horizon:
            live[kept] = node
            kept += 1
    return kept


@inlined
def must_pause(pairs: Pairs, effort_at_start: int) -> bool:
    """Whether a kernel should return to Python: the merges or the round are over, or a report is due."""
    return bool(
        pairs.nodes.made[0] == len(pairs.nodes.alive)
        or pairs.horizon <= pairs.partners.loss[pairs.winners[1], 0] < np.inf
        or pairs.desk.work[EFFORT] > effort_at_start + EFFORT_PER_CALL
    )


@inlined
def _play(partners: Partners, winners: Ints, at: int) -> None:
    a, b = winners[2 * at], winners[2 * at + 1]
    winners[at] = a if precedes(partners.loss[a, 0], a, partners.loss[b, 0], b) else b


@lean
def _play_all(partners: Partners, winners: Ints) -> None:
    for at in range(len(winners) // 2 - 1, 0, -1):
        _play(partners, winners, at)


@lean
def requeue(partners: Partners, winners: Ints, node: int) -> None:
    """Bring the tournament up to date with a change at the head of one list."""
    at = (len(winners) // 2 + node) // 2
    while at:
        _play(partners, winners, at)
        at //= 2


@inlined
def settle(pairs: Pairs) -> bool:
    """Whether the winner, `winners[1]`, heads the least pair in the queue. If not, get a step closer."""
    partners, node = pairs.partners, pairs.winners[1]
    if partners.length[node] == 0:
        reach = pairs.horizon if partners.loss[node, 0] == UNSEARCHED else pairs.horizon * _REACH
        search(pairs.nodes, pairs.sketches, pairs.boxes, partners, node, reach, pairs.desk)
    elif _is_gone(pairs.nodes, partners.other[node, 0]):
        take(partners, node)
    else:
        return True
    requeue(partners, pairs.winners, node)
    return False


@inlined
def merge(pairs: Pairs, left: int, right: int) -> None:
    """Join two live nodes, and queue the pairs of the new one in place of theirs."""
    node = join(pairs.nodes, left, right)
    sketch(pairs.nodes, pairs.sketches, node, pairs.desk.panel)
    replace(pairs.boxes, pairs.nodes, pairs.sketches.points, left, right, node)
    for changed, loss in ((left, np.inf), (right, np.inf), (node, UNSEARCHED)):
        pairs.partners.loss[changed, 0] = loss
        requeue(pairs.partners, pairs.winners, changed)
    blocks = pairs.nodes.stop[node] - pairs.nodes.start[node]
    pairs.desk.work[EFFORT] += blocks * pairs.sketches.points.shape[1] // 8
