"""All pairs of live nodes, as a queue ordered by loss, then newer node, then older node.

Each pair belongs to its newer node. The nodes older than it can die but never change or grow in number,
so a list of its best partners stays right for good, apart from the dead on it. A tournament over the
heads of the lists gives the least pair, and a used-up list is refilled only when it wins.
"""

from typing import NamedTuple

import numpy as np

from wayfold.arrays import Ints
from wayfold.methods.ib.boxes import Boxes, plant, replace
from wayfold.methods.ib.lanes import inlined, lean
from wayfold.methods.ib.nodes import Nodes, join
from wayfold.methods.ib.pace import Pace
from wayfold.methods.ib.search import Desk, Partners, blank_desk, precedes, search, search_all
from wayfold.methods.ib.sketches import Sketches, sketch, sketch_live

# Groups measured plus blocks read before a kernel returns to Python, which takes some hundredths of a second.
_WORK_PER_CALL = 2_000_000
_REPLANT_AT = 0.6  # the share of a tree's nodes that are left when it is planted again
_UNSEARCHED = -1.0


class Pairs(NamedTuple):
    nodes: Nodes
    sketches: Sketches
    boxes: Boxes
    partners: Partners
    winners: Ints  # a tournament: place i holds the better of 2i and 2i + 1, and the second half the nodes
    desk: Desk


def queue_pairs(nodes: Nodes, places: int, pace: Pace) -> Pairs:
    """The queue of the live nodes' pairs, with lists of `places` partners."""
    size = len(nodes.alive)
    sketches = sketch_live(nodes, pace)
    boxes = plant(nodes, sketches.points)
    partners = Partners(np.full((size, places), np.inf), np.zeros((size, places), int), np.zeros(size, int))
    # Neighbours in the tree read the same rows, so this order finds them in the cache.
    live = boxes.oldest[: np.count_nonzero(nodes.alive)].astype(np.int64)
    partners.loss[live, 0] = _UNSEARCHED
    pace.share(
        lambda a, b: search_all(nodes, sketches, boxes, partners, live[a:b], blank_desk(nodes, boxes)),
        len(live),
        256,
    )
    winners = np.tile(np.arange(size), 2)
    _play_all(partners, winners)
    return Pairs(nodes, sketches, boxes, partners, winners, blank_desk(nodes, boxes))


def refreshed(pairs: Pairs) -> Pairs:
    """The same queue, with a tight tree if the old one has thinned out."""
    live = len(pairs.nodes.alive) + 1 - pairs.nodes.made[0]
    if live > thinned(pairs):
        return pairs
    return pairs._replace(boxes=plant(pairs.nodes, pairs.sketches.points))


@inlined
def thinned(pairs: Pairs) -> int:
    """The number of live nodes at which the tree is worth planting again."""
    return int(pairs.boxes.lowest * 16 * _REPLANT_AT) if pairs.boxes.lowest > 16 else 0


@inlined
def pause_at(pairs: Pairs) -> int:
    work: int = pairs.desk.work[1] + pairs.desk.work[3] + _WORK_PER_CALL
    return work


@inlined
def must_pause(pairs: Pairs, mark: int) -> bool:
    """Whether a kernel that noted `pause_at` on entry should return to Python."""
    live = len(pairs.nodes.alive) + 1 - pairs.nodes.made[0]
    return bool(pairs.desk.work[1] + pairs.desk.work[3] > mark or live <= thinned(pairs))


@inlined
def _play(partners: Partners, winners: Ints, at: int) -> None:
    a, b = winners[2 * at], winners[2 * at + 1]
    winners[at] = a if precedes(partners.loss[a, 0], a, partners.loss[b, 0], b) else b


@lean
def _play_all(partners: Partners, winners: Ints) -> None:
    for at in range(len(winners) // 2 - 1, 0, -1):
        _play(partners, winners, at)


@lean
def _replay(partners: Partners, winners: Ints, node: int) -> None:
    at = (len(winners) // 2 + node) // 2
    while at:
        _play(partners, winners, at)
        at //= 2


@inlined
def take(partners: Partners, winners: Ints, node: int) -> None:
    """Take the first partner off a node's list."""
    partners.count[node] -= 1
    for place in range(partners.count[node]):
        partners.loss[node, place] = partners.loss[node, place + 1]
        partners.other[node, place] = partners.other[node, place + 1]
    _replay(partners, winners, node)


@inlined
def settle(pairs: Pairs) -> bool:
    """Whether the winner, `winners[1]`, heads the least live pair or none is left. If not, get closer."""
    partners, node = pairs.partners, pairs.winners[1]
    if partners.loss[node, 0] == np.inf:
        return True
    if partners.count[node] == 0:
        search(pairs.nodes, pairs.sketches, pairs.boxes, partners, node, pairs.desk)
        _replay(partners, pairs.winners, node)
    elif pairs.nodes.alive[partners.other[node, 0]]:
        return True
    else:
        take(partners, pairs.winners, node)
    return False


@inlined
def merge(pairs: Pairs, left: int, right: int) -> None:
    """Join two live nodes, and queue the pairs of the new one in place of theirs."""
    node = join(pairs.nodes, left, right)
    sketch(pairs.nodes, pairs.sketches, node, pairs.desk.panel)
    replace(pairs.boxes, pairs.nodes, pairs.sketches.points, left, right, node)
    for changed, loss in ((left, np.inf), (right, np.inf), (node, _UNSEARCHED)):
        pairs.partners.loss[changed, 0] = loss
        _replay(pairs.partners, pairs.winners, changed)
