"""`Routes`: the frequent routes of some trips as a small automaton, and the closed ones among them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wayfold.arrays import Bools, Bytes, Ints
from wayfold.kernels import kernel
from wayfold.methods.chains import roots_of
from wayfold.methods.movements.trips import MOVES, Trips, find
from wayfold.tracks.ragged import offsets_of

STOP = 4  # The outcome after the four directions.


@dataclass(frozen=True)
class ClosedRoutes:
    """Route i is the first `steps[i]` steps of trip `spelling[i]` of `text`, the best supported route first."""

    text: Trips
    spelling: Ints
    steps: Ints
    support: Ints
    free_demand: Ints
    free_supply: Ints
    starts: Ints
    ends: Ints

    def __len__(self) -> int:
        return len(self.steps)

    @cached_property
    def spelt(self) -> tuple[Ints, Ints]:
        """The cells of `text` in a row, and where each route begins in it."""
        keys, offsets = self.text.keys()
        return keys, offsets[self.spelling]

    def cells(self, route: int) -> Ints:
        keys, begins = self.spelt
        return keys[begins[route] : begins[route] + self.steps[route] + 1]


@dataclass(frozen=True)
class Routes:
    """A state is a frequent route together with those of its tails that occur nowhere else.

    The first states are those of the single cells, frequent or not, in the order of `keys`. Any other state
    comes after its `shorter`.
    """

    keys: Ints  # The cells that the trips visit, sorted.
    min_sup: int
    cell: Ints  # The last cell of the state's route, as an index into `keys`.
    length: Ints  # In cells.
    shorter: Ints  # The state of the longest tail that has more support, or -1.
    following: Ints  # (states, 4): the state after a step in each direction, or -1 if that is infrequent.
    outcomes: Ints  # (states, 5): how often the route went on in each direction, and how often it stopped.
    starts: Ints  # The trips that begin with the route.
    openings: Ints  # (cells, 4): the trips that begin with each step.

    def __len__(self) -> int:
        return len(self.cell)

    @cached_property
    def support(self) -> Ints:
        return np.asarray(self.outcomes.sum(axis=1))

    @cached_property
    def neighbours(self) -> Ints:
        """(cells, 4): the cell in each direction, or -1."""
        return find(self.keys, self.keys[:, None] + MOVES)

    @cached_property
    def free_demand(self) -> Ints:
        """The occurrences that do not come out of a frequent predecessor."""
        longer = self.shorter >= 0
        return self.support - np.bincount(self.shorter[longer], self.support[longer], len(self)).astype(
            np.int64
        )

    @cached_property
    def free_supply(self) -> Ints:
        """The occurrences that do not go on into a frequent successor."""
        return np.asarray(self.support - (self.outcomes[:, :STOP] * (self.following >= 0)).sum(axis=1))

    @cached_property
    def lengthens(self) -> Bools:
        """(states, 4): whether the state that follows is this route and one more cell, with nothing before."""
        return np.asarray((self.following >= 0) & (self.length[self.following] == self.length[:, None] + 1))

    @cached_property
    def closure(self) -> Ints:
        """The state that is reached by going on for as long as every occurrence does the same."""
        states, forced = np.nonzero(
            (self.following >= 0) & (self.outcomes[:, :STOP] == self.support[:, None])
        )
        onward = np.arange(len(self))
        onward[states] = self.following[states, forced]
        return roots_of(onward)

    @cached_property
    def _prefixes(self) -> tuple[Ints, Bytes]:
        """The state of each route without its last cell, or its own for a single cell; and its last step."""
        states, directions = np.nonzero(self.lengthens)
        prefix, step = np.arange(len(self)), np.zeros(len(self), np.uint8)
        longer = self.following[states, directions]
        prefix[longer], step[longer] = states, directions
        return prefix, step

    @cached_property
    def first_cell(self) -> Ints:
        return self.cell[roots_of(self._prefixes[0])]

    @cached_property
    def closed(self) -> ClosedRoutes:
        """Only routes that begin no longer one are spelt out. The others point into those."""
        longest = np.flatnonzero((self.length > 1) & ~self.lengthens.any(axis=1))
        offsets, ones = offsets_of(self.length[longest] - 1), np.ones(len(longest), np.int64)
        steps, spelling = np.empty(offsets[-1], np.uint8), np.empty(len(self), np.int64)
        _spell(longest, offsets, *self._prefixes, steps, spelling)
        states = np.flatnonzero((self.length > 1) & (self.closure == np.arange(len(self))))
        states = states[np.lexsort((-self.length[states], -self.support[states]))]
        counts = (self.support, self.free_demand, self.free_supply, self.starts, self.outcomes[:, STOP])
        return ClosedRoutes(
            Trips(self.keys[self.first_cell[longest]], steps, offsets, ones, ones - 1),
            spelling[states],
            self.length[states] - 1,
            *(count[states] for count in counts),
        )

    def support_of(self, movement: Trips) -> int | None:
        """How often one movement occurs, if it is frequent."""
        state = int(find(self.keys, movement.first)[0])
        for step in movement.steps.tolist():
            state = int(self.following[state, step]) if state >= 0 else -1
        return int(self.support[state]) if state >= 0 else None


@kernel()
def _spell(longest: Ints, offsets: Ints, prefix: Ints, step: Bytes, steps: Bytes, spelling: Ints) -> None:
    for i in range(len(longest)):
        state = longest[i]
        for at in range(offsets[i + 1] - 1, offsets[i] - 1, -1):
            steps[at], spelling[state] = step[state], i
            state = prefix[state]
