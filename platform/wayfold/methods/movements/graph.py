"""The transition graph over frequent routes, and the likelihood of a movement in it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from wayfold.arrays import Bytes, Floats, Ints
from wayfold.kernels import kernel
from wayfold.methods.movements.routes import STOP, Routes
from wayfold.methods.movements.trips import Trips, find
from wayfold.tracks.ragged import offsets_of

Transitions = Literal["smoothed", "strict"]

DISCOUNT = 0.75  # Kneser and Ney's usual value.
STRENGTH = 1.0  # How many observations of its own a route needs to weigh as much as its tail.


@dataclass(frozen=True)
class Graph:
    """A node for each state of `routes`. Every edge is one step, so a closed route is a chain of nodes.

    The edges of node i are `offsets[i]:offsets[i + 1]`. Their probabilities and its `stop` add up to 1.
    """

    routes: Routes
    offsets: Ints
    step: Ints
    target: Ints
    probability: Floats
    stop: Floats
    opening: Floats  # (cells, 4): the probability that a trip begins with each step.
    entry: Ints  # (cells, 4): the node that such a trip is then in.

    @cached_property
    def source(self) -> Ints:
        return np.repeat(np.arange(len(self.stop)), np.diff(self.offsets))

    def log_likelihoods(self, movements: Trips, stopping: bool = True) -> Floats:
        """The log of each movement's probability, over all the ways to spell it; -inf if there is none.

        Without `stopping`, it is the probability that a trip begins so.
        """
        edges = (self.offsets, self.step, self.target, self.probability)
        stop = self.stop if stopping else np.ones(len(self.stop))
        first = find(self.routes.keys, movements.first)
        return _forward(first, movements.steps, movements.offsets, *edges, stop, self.opening, self.entry)


def build(routes: Routes, transitions: Transitions = "smoothed") -> Graph:
    return smoothed(routes) if transitions == "smoothed" else strict(routes)


def strict(routes: Routes) -> Graph:
    """Only frequent routes: free supply goes to the routes that overlap, in proportion to their free demand."""
    succeeds, ends = routes.following >= 0, routes.outcomes[:, STOP]
    supply, demand = routes.free_supply - ends, routes.free_demand - routes.starts
    source, step = np.nonzero(succeeds)
    edges = [(source, step, routes.following[source, step])]
    wanting = routes.lengthens & (demand[routes.following] > 0)
    free = overlap = np.flatnonzero(supply > 0)
    while len(free):
        overlap = routes.shorter[overlap]
        free, overlap = free[overlap >= 0], overlap[overlap >= 0]
        rows, step = np.nonzero(wanting[overlap] & ~succeeds[free])
        edges.append((free[rows], step, routes.following[overlap[rows], step]))
    source, step, target = map(np.concatenate, zip(*edges, strict=True))
    weight = np.where(succeeds[source, step], 0, demand[target])
    wanted = np.bincount(source, weight, len(routes))
    flow = np.where(
        weight > 0, supply[source] * weight / np.maximum(wanted[source], 1), routes.outcomes[source, step]
    )
    entry = routes.following[: len(routes.keys)]
    opening = routes.openings * (entry >= 0)
    order = np.argsort(source, kind="stable")
    return Graph(
        routes,
        offsets_of(np.bincount(source, minlength=len(routes))),
        step[order],
        target[order],
        (flow / routes.support[source])[order],
        np.where(wanted > 0, ends, routes.free_supply) / routes.support,
        opening / max(float(opening.sum()), 1),
        entry,
    )


def smoothed(routes: Routes) -> Graph:
    """Any step that some trip took is possible, and a trip may begin or end anywhere along the way.

    A route predicts the next step from its free demand alone, as longer routes account for the rest of its
    support. It hands a share to its tail, the more so the less it has seen, down to the single cell.
    """
    cells = len(routes.keys)
    traffic = routes.outcomes[:cells, :STOP]
    taken = traffic > 0
    stopping = routes.openings.sum() / max(float(routes.support[:cells].sum()), 1)
    ways = taken.sum(axis=1, keepdims=True)
    prior = np.hstack([taken * (1 - stopping) / np.maximum(ways, 1), np.where(ways > 0, stopping, 1)])
    chances, target = np.empty((len(routes), 5)), routes.following.copy()
    _blend(routes.outcomes, routes.shorter, routes.neighbours, prior, chances, target)
    possible = taken[routes.cell]
    spared = DISCOUNT * (routes.openings > 0)
    opening = routes.openings - spared + traffic * spared.sum() / max(traffic.sum(), 1)
    return Graph(
        routes,
        offsets_of(possible.sum(axis=1)),
        np.nonzero(possible)[1].copy(),
        target[possible],
        chances[:, :STOP][possible],
        chances[:, STOP].copy(),
        opening / max(routes.openings.sum(), 1),
        target[:cells],
    )


@kernel()
def _blend(
    outcomes: Ints, shorter: Ints, neighbours: Ints, prior: Floats, chances: Floats, target: Ints
) -> None:
    """Interpolated Kneser-Ney smoothing along `shorter`. It also points each infrequent step at a shorter route."""
    free = outcomes.copy()
    for state in range(len(free) - 1, len(prior) - 1, -1):
        for outcome in range(5):
            free[shorter[state], outcome] -= max(outcomes[state, outcome] - 1, 0)
    for state in range(len(free)):
        tail, total, handed = shorter[state], STRENGTH, STRENGTH
        for outcome in range(5):
            total += free[state, outcome]
            handed += DISCOUNT * (free[state, outcome] > 0)
        for outcome in range(5):
            below = chances[tail, outcome] if tail >= 0 else prior[state, outcome]
            chances[state, outcome] = (max(free[state, outcome] - DISCOUNT, 0.0) + handed * below) / total
        for step in range(4):
            if target[state, step] < 0:
                target[state, step] = target[tail, step] if tail >= 0 else neighbours[state, step]


@kernel()
def _forward(
    first: Ints,
    steps: Bytes,
    bounds: Ints,
    offsets: Ints,
    step: Ints,
    target: Ints,
    probability: Floats,
    stop: Floats,
    opening: Floats,
    entry: Ints,
) -> Floats:
    """The forward algorithm over the few nodes that are live, rescaled at each step so that nothing underflows."""
    logs, arriving = np.zeros(len(first)), np.zeros(len(stop))
    live, reached, mass = np.empty(len(stop), np.int64), np.empty(len(stop), np.int64), np.empty(len(stop))
    for trip in range(len(first)):
        cell, begun = first[trip], steps[bounds[trip]]
        if cell < 0 or opening[cell, begun] == 0:
            logs[trip] = -np.inf
            continue
        count, live[0], mass[0] = 1, entry[cell, begun], opening[cell, begun]
        for at in range(bounds[trip] + 1, bounds[trip + 1]):
            found, total = 0, 0.0
            for i in range(count):
                for edge in range(offsets[live[i]], offsets[live[i] + 1]):
                    flow = mass[i] * probability[edge]
                    if step[edge] == steps[at] and flow > 0:
                        if arriving[target[edge]] == 0:
                            reached[found], found = target[edge], found + 1
                        arriving[target[edge]] += flow
                        total += flow
            count = found
            for i in range(count):
                live[i], mass[i], arriving[reached[i]] = reached[i], arriving[reached[i]] / total, 0.0
            logs[trip] += np.log(total)
        total = 0.0
        for i in range(count):
            total += mass[i] * stop[live[i]]
        logs[trip] += np.log(total)
    return logs
