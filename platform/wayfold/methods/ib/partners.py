"""For each node, its next few partners among the older nodes, ordered by loss and then by number."""

from typing import NamedTuple

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.methods.ib.nodes import NOBODY
from wayfold.methods.lanes import inlined

PLACES = 2
UNSEARCHED = -1.0


class Partners(NamedTuple):
    """A place that holds NOBODY says that there is no further partner up to its loss.

    When a list is used up, its first place keeps what was last taken from it, and the next search goes
    on from there. So `loss[node, 0]` is never above the loss of any partner still to come. It is infinite
    for a node that is not alive.
    """

    loss: Floats  # (nodes, PLACES)
    other: Ints  # (nodes, PLACES)
    length: Ints


def no_partners(nodes: int) -> Partners:
    return Partners(np.full((nodes, PLACES), np.inf), np.full((nodes, PLACES), NOBODY), np.zeros(nodes, int))


@inlined
def precedes(loss: float, number: int, other_loss: float, other_number: int) -> bool:
    return loss < other_loss or (loss == other_loss and number < other_number)


@inlined
def restart(partners: Partners, node: int, reach: float) -> tuple[float, int]:
    """Begin a new list of partners that lose at most `reach`, and return where the old one ended."""
    ended = partners.loss[node, 0], partners.other[node, 0]
    for place in range(PLACES):
        partners.loss[node, place], partners.other[node, place] = reach, NOBODY
    partners.length[node] = PLACES
    return ended


@inlined
def offer(partners: Partners, node: int, loss: float, other: int) -> None:
    """Put a partner in its place on a list, if it has one, and drop the last."""
    for place in range(PLACES):
        if precedes(loss, other, partners.loss[node, place], partners.other[node, place]):
            loss, partners.loss[node, place] = partners.loss[node, place], loss
            other, partners.other[node, place] = partners.other[node, place], other


@inlined
def take(partners: Partners, node: int) -> None:
    """Take the first partner off a list."""
    partners.length[node] -= 1
    for place in range(partners.length[node]):
        partners.loss[node, place] = partners.loss[node, place + 1]
        partners.other[node, place] = partners.other[node, place + 1]


@inlined
def put_back(partners: Partners, node: int, loss: float, other: int) -> None:
    """Undo the taking of a partner, and so of any that were taken after it."""
    for place in range(PLACES - 1, 0, -1):
        partners.loss[node, place] = partners.loss[node, place - 1]
        partners.other[node, place] = partners.other[node, place - 1]
    partners.loss[node, 0], partners.other[node, 0] = loss, other
    partners.length[node] = min(partners.length[node] + 1, PLACES)
