"""Finding the frequent routes of some trips, by whichever exact way is quicker."""

import math
from dataclasses import replace

import numpy as np

from wayfold.arrays import Ints
from wayfold.methods.movements.automaton import Indexed, count_all
from wayfold.methods.movements.recount import recount
from wayfold.methods.movements.routes import Routes
from wayfold.methods.movements.trips import Trips

FEW_STEPS = 1_000_000
EXPECTED_IN_SAMPLE = 40  # Occurrences of a route that is just frequent.


def usual_support(trips: Trips, least: int = 3) -> int:
    """One trip in a thousand, and more where trips are very long."""
    return max(least, math.ceil(trips.count / 1000), math.ceil(trips.visits / 100_000))


def mine(trips: Trips, min_sup: int | None = None, keys: Ints | None = None) -> Routes:
    """The routes that occur at least `min_sup` times. `keys` saves time: sorted cells that include the trips'."""
    min_sup = min_sup or usual_support(trips)
    indexed = Indexed.of(trips, np.unique(trips.keys()[0]) if keys is None else keys)
    expected, rng = EXPECTED_IN_SAMPLE, np.random.default_rng(0)
    while len(trips.steps) > FEW_STEPS and 2 * expected < min_sup:
        drawn = rng.binomial(trips.weights, expected / min_sup)
        rows = np.flatnonzero(drawn)
        sample = replace(
            indexed, trips=replace(trips.take(rows), weights=drawn[rows]), first=indexed.first[rows]
        )
        candidates = count_all(sample, int(expected - 4 * math.sqrt(expected)))
        if (routes := recount(indexed, candidates, min_sup)) is not None:
            return routes
        expected *= 4
    return count_all(indexed, min_sup)
