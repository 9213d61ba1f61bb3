"""Nodes that share no bin with any other.

Their losses all tie, or nearly, so no bound on distances can tell their partners apart. But such a loss
depends only on the weights and the row sums, and grows with each, so comparing those is enough.
"""

import math

from wayfold.arrays import Floats
from wayfold.methods.ib.loss import disjoint_loss
from wayfold.methods.ib.nodes import NOBODY, Nodes
from wayfold.methods.ib.partners import PLACES, Partners, offer, precedes, restart
from wayfold.methods.lanes import inlined, lean, least, load, store, where, zeros

_CLEARLY_HEAVIER = 1.25  # a ratio of weights that no difference in row sums, and no rounding, makes up for


@lean
def mark_alone(nodes: Nodes, room: Floats) -> None:
    """Set `nodes.alone` for the live nodes. `room` has a zero for every bin."""
    nothing = zeros(room)
    for node in range(nodes.made[0]):
        for i in range(nodes.start[node], nodes.stop[node] if nodes.alive[node] else 0):
            left = load(room, nodes.block[i])
            store(room, nodes.block[i], where(nothing < load(nodes.values, i), left - 1.0, left))
    for node in range(nodes.made[0]):
        i = nodes.start[node]
        while nodes.alive[node] and i < nodes.stop[node]:
            if least(where(nothing < load(nodes.values, i), load(room, nodes.block[i]), 0.0)) < -1:
                break
            i += 1
        nodes.alone[node] = i == nodes.stop[node]


@inlined
def search_alone(nodes: Nodes, partners: Partners, node: int) -> None:
    """Refill the used-up list of a node that is alone."""
    done_loss, done_other = restart(partners, node, math.inf)
    weight = mass = math.inf  # of the last partner on the list
    for other in range(node):
        heavier = nodes.weight[other] > weight * _CLEARLY_HEAVIER
        no_better = (nodes.weight[other] == weight) & (nodes.mass[other] >= mass)
        if nodes.alive[other] & (not heavier) & (not no_better):
            loss = disjoint_loss(nodes, node, other)
            if precedes(done_loss, done_other, loss, other):
                offer(partners, node, loss, other)
                last = partners.other[node, PLACES - 1]
                if last != NOBODY:
                    weight, mass = nodes.weight[last], nodes.mass[last]
