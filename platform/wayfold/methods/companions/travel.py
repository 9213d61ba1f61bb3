"""Telling groups that travel from those that are parked.

A member has travelled once the box around its positions since the group's start has a diagonal of `min_travel`.
Whatever group ends later is part of a candidate that is live now, and has its start, so a box for each member
of each live candidate is all that must be remembered.
"""

import numpy as np

from wayfold.arrays import Bools, Floats, Ints
from wayfold.kernels import kernel
from wayfold.methods.companions.groups import Groups


def no_boxes(count: int) -> Floats:
    return np.tile(np.repeat([[np.inf], [-np.inf]], 3, axis=1), (count, 1, 1))


def boxes_of(groups: Groups, known: Groups, known_boxes: Floats) -> Floats:
    """(members, 2, 3) corners: those known for the same object and start, or else an empty box."""
    boxes = no_boxes(len(groups.members))
    if len(known) and len(groups):
        starts, width = np.unique(known.first), known.members.max() + 1
        keys, wanted = (
            np.repeat(np.searchsorted(starts, g.first), g.sizes) * width + g.members for g in (known, groups)
        )
        order, old = np.argsort(keys), np.repeat(groups.first <= starts[-1], groups.sizes)
        boxes[old] = known_boxes[order[np.searchsorted(keys[order], wanted[old])]]
    return boxes


def travellers(groups: Groups, boxes: Floats, min_travel: float) -> Ints:
    """How many of each group's members have travelled."""
    sides = boxes[:, 1] - boxes[:, 0]
    far: Bools = np.einsum("ij,ij->i", sides, sides) >= min_travel**2
    return np.add.reduceat(far, groups.offsets[:-1], dtype=np.int64)


def widened(boxes: Floats, groups: Groups, block: Floats, first: int, min_travel: float) -> Floats:
    """Take in the positions of a block of snapshots. A box that is large enough becomes infinite, which is final."""
    rows = np.maximum(groups.first - first, 0), groups.last - first + 1
    _widen(boxes, groups.members, groups.offsets, *rows, block, min_travel)
    return boxes


@kernel()
def _widen(
    boxes: Floats, members: Ints, offsets: Ints, starts: Ints, stops: Ints, block: Floats, enough: float
) -> None:
    for group in range(len(starts)):
        for i in range(offsets[group], offsets[group + 1]):
            for row in range(starts[group], stops[group]):
                diagonal = 0.0
                for axis in range(3):
                    value = block[row, members[i], axis]
                    low, high = min(boxes[i, 0, axis], value), max(boxes[i, 1, axis], value)
                    boxes[i, 0, axis], boxes[i, 1, axis] = low, high
                    diagonal += (high - low) ** 2
                if diagonal >= 1.01 * enough**2:
                    for axis in range(3):
                        boxes[i, 0, axis], boxes[i, 1, axis] = -np.inf, np.inf
                    break
