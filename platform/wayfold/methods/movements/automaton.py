"""Counting every route of some trips, with a suffix automaton.

Its states are the classes of routes that end at the same places in the trips, so the longest route of a state
cannot be extended to the left without losing support. There are at most twice as many as the trips have cells.
"""

from dataclasses import dataclass

import numpy as np

from wayfold.arrays import Bytes, Ints, Ints32
from wayfold.errors import WayfoldError
from wayfold.kernels import kernel
from wayfold.methods.movements.routes import STOP, Routes
from wayfold.methods.movements.trips import MOVES, Trips, find

MOST_STATES = 40_000_000  # Of 40 bytes each.
LENGTH, SHORTER, CELL, STARTS = 4, 5, 6, 7  # The columns of a state, after its four transitions.


@dataclass(frozen=True)
class Indexed:
    """Trips, and a sorted list of cells that holds all of theirs."""

    trips: Trips
    keys: Ints
    first: Ints
    neighbours: Ints

    @classmethod
    def of(cls, trips: Trips, keys: Ints) -> Indexed:
        return cls(trips, keys, np.searchsorted(keys, trips.first), find(keys, keys[:, None] + MOVES))


def count_all(indexed: Indexed, min_sup: int) -> Routes:
    trips = indexed.trips
    states = np.empty((min(2 * (len(trips.steps) + len(trips)) + 2, MOST_STATES), 8), np.int32)
    count = _build(indexed.first, trips.steps, trips.offsets, trips.weights, indexed.neighbours, states)
    if count < 0:
        raise WayfoldError(
            f"Finding every route that occurs {min_sup:,} times among {trips.count:,} trips takes too much memory. "
            "Raise min_sup or leave it unset, or use a larger cell."
        )
    states = states[:count]
    support = _supports(states)
    kept = np.flatnonzero((support >= min_sup) | (states[:, SHORTER] < 0))
    table = states[kept].astype(np.int64)
    following = table[:, :STOP]
    onward = np.where(following >= 0, support[following], 0)
    outcomes = np.column_stack([onward, support[kept] - onward.sum(axis=1)]).astype(np.int64)
    columns = (table[:, CELL], table[:, LENGTH], table[:, SHORTER], following, outcomes, table[:, STARTS])
    return assemble(indexed, min_sup, kept, *columns)


def assemble(
    indexed: Indexed,
    min_sup: int,
    names: Ints,
    cell: Ints,
    length: Ints,
    shorter: Ints,
    following: Ints,
    outcomes: Ints,
    starts: Ints,
) -> Routes:
    """Put states into the order of `Routes`. Here they point to each other by their `names`."""
    length = np.where(outcomes.sum(axis=1) >= min_sup, length, 1)
    order = np.lexsort((cell, length * (shorter >= 0)))
    number = np.full(names.max(initial=0) + 2, -1)
    number[names[order]] = np.arange(len(order))
    visited, trips = cell[order[: np.count_nonzero(shorter < 0)]], indexed.trips
    first_steps = 4 * indexed.first + trips.steps[trips.offsets[:-1]]
    openings = np.bincount(first_steps, trips.weights, 4 * len(indexed.keys)).astype(np.int64).reshape(-1, 4)
    return Routes(
        indexed.keys[visited],
        min_sup,
        np.searchsorted(visited, cell[order]),
        length[order],
        number[shorter[order]],
        number[np.where(outcomes[:, :STOP] >= min_sup, following, -1)[order]],
        outcomes[order],
        starts[order],
        openings[visited],
    )


@kernel()
def _build(first: Ints, steps: Bytes, offsets: Ints, weights: Ints, neighbours: Ints, states: Ints32) -> int:
    """Blumer's online construction; -1 if `states` is too short. The empty route is state -1.

    All routes of a state end in one cell, so four transitions do. Only the empty route has one for each cell.
    """
    alone = np.full(len(neighbours), -1, np.int32)
    count = 0
    for trip in range(len(first)):
        last, cell, step = -1, first[trip], 0
        for size in range(1, offsets[trip + 1] - offsets[trip] + 2):
            if count + 2 > len(states):
                return -1
            if size > 1:
                step = steps[offsets[trip] + size - 2]
                cell = neighbours[cell, step]
            tail, new = last, -1
            if (states[last, step] if last >= 0 else alone[cell]) < 0:
                new, count = count, count + 1
                for column in range(4):
                    states[new, column] = -1
                states[new, LENGTH], states[new, CELL], states[new, STARTS] = size, cell, 0
                while tail >= 0 and states[tail, step] < 0:
                    states[tail, step] = new
                    tail = states[tail, SHORTER]
            known = states[tail, step] if tail >= 0 else alone[cell]
            length = states[tail, LENGTH] + 1 if tail >= 0 else 1
            if known < 0:
                alone[cell] = new
            elif states[known, LENGTH] > length:  # Its shorter routes now end in more places than the rest.
                split, count = count, count + 1
                for column in range(8):
                    states[split, column] = states[known, column]
                states[split, LENGTH], states[split, STARTS], states[known, SHORTER] = length, 0, split
                while tail >= 0 and states[tail, step] == known:
                    states[tail, step] = split
                    tail = states[tail, SHORTER]
                if alone[cell] == known:
                    alone[cell] = split
                known = split
            if new >= 0:
                states[new, SHORTER] = known
            last = new if new >= 0 else known
            states[last, STARTS] += weights[trip]
    return count


@kernel()
def _supports(states: Ints32) -> Ints32:
    """Every occurrence of a route is a tail of one trip's beginning, so `starts` add up along `shorter`."""
    support, waiting = np.zeros(len(states), np.int32), np.zeros(len(states), np.int32)
    for state in range(len(states)):
        support[state] = states[state, STARTS]
        if states[state, SHORTER] >= 0:
            waiting[states[state, SHORTER]] += 1
    for leaf in range(len(states)):
        state = leaf
        while waiting[state] == 0 and states[state, SHORTER] >= 0:
            waiting[state], tail = -1, states[state, SHORTER]
            support[tail] += support[state]
            waiting[tail] -= 1
            state = tail
    return support
