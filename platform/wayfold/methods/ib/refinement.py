"""Sequential Information Bottleneck, after Slonim, Friedman and Tishby."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from wayfold.arrays import Bools, Floats, Ints
from wayfold.methods.ib.pools import (
    LEAST_GAIN,
    Hand,
    Pools,
    Rows,
    best_other,
    checked,
    hand_for,
    loss_to,
    pick_up,
    pools_of,
    pour,
    rows_of,
)
from wayfold.methods.lanes import lean
from wayfold.tracks.ragged import offsets_of

FULLY_SETTLED_ROWS, SETTLED_SHARE = 2000, 1 / 80
DOUBTFUL_SHARE = 1 / 10
DOUBTFUL_SWEEPS = 5
MOST_ROUNDS = 20
UNITS_PER_CALL = 2000


def refine(
    densities: csr_array,
    clusters: Ints,
    *,
    weights: Floats | None = None,
    groups: Ints | None = None,
    fixed: Bools | None = None,
    progress: Callable[[float], None] | None = None,
) -> Ints:
    """Take each row out in turn and put it in the cluster where it loses least. Clusters keep their numbers.

    Every move raises the information kept, and no cluster is emptied. Rows with the same number from 0 in
    `groups` must start in one cluster, and move together; -1 is no group. Rows that are `fixed` stay put, with
    their groups. Rows in cluster -1 take no part.

    A round sweeps all rows, then a few times the tenth that came closest to moving. It ends when a full
    sweep moves nothing. In large data borders drift for long and gain little, so there it may move one row in
    80 of those beyond 2,000. `progress` gets an estimate of the share done, and may raise.
    """
    rows = rows_of(densities, weights)
    clusters = checked(clusters, rows)
    members, edges = _units(clusters, groups, fixed)
    pools = pools_of(rows, clusters, densities.shape[1])
    hand, margins = hand_for(pools), np.zeros(len(edges) - 1)
    terms = np.full(len(margins), np.nan)

    def sweep(units: Ints, round_: int) -> int:
        moves = 0
        for start in range(0, len(units), UNITS_PER_CALL):
            some = units[start : start + UNITS_PER_CALL]
            moves += _sweep(rows, pools, hand, members, edges, some, clusters, margins, terms)
            if progress:
                progress(1 - 0.7 ** (round_ + ((start + len(some)) / len(units) if units is everyone else 1)))
        return moves

    # Neighbours are visited together, which keeps their part of the table in the cache.
    everyone = np.argsort(clusters[members[edges[:-1]]], kind="stable")
    for round_ in range(MOST_ROUNDS):
        if sweep(everyone, round_) <= SETTLED_SHARE * max(len(everyone) - FULLY_SETTLED_ROWS, 0):
            break
        closest = np.argsort(margins[everyone], kind="stable")[: int(DOUBTFUL_SHARE * len(everyone))]
        for _ in range(DOUBTFUL_SWEEPS):
            if not sweep(everyone[np.sort(closest)], round_):
                break
    return clusters


def _units(clusters: Ints, groups: Ints | None, fixed: Bools | None) -> tuple[Ints, Ints]:
    """What can move as one: unit i is the rows `members[edges[i]:edges[i + 1]]`."""
    count = len(clusters)
    if any(given is not None and np.shape(given) != (count,) for given in (groups, fixed)):
        raise ValueError(f"groups and fixed must hold one value for each of the {count} rows.")
    names = np.arange(count) if groups is None else np.where(groups >= 0, count + groups, np.arange(count))
    _, firsts, units = np.unique(names, return_index=True, return_inverse=True)
    if len(apart := np.flatnonzero(clusters != clusters[firsts][units])):
        raise ValueError(f"Rows {firsts[units[apart[0]]]} and {apart[0]} share a group, but not a cluster.")
    held = clusters < 0 if fixed is None else (clusters < 0) | fixed
    free = np.flatnonzero(~np.isin(units, units[held]))
    sizes = np.bincount(units[free])
    return free[np.argsort(units[free], kind="stable")], offsets_of(sizes[sizes > 0])


@lean
def _sweep(
    rows: Rows,
    pools: Pools,
    hand: Hand,
    members: Ints,
    edges: Ints,
    units: Ints,
    clusters: Ints,
    margins: Floats,
    terms: Floats,
) -> int:
    moves = 0
    for unit in units:
        own_rows = members[edges[unit] : edges[unit + 1]]
        own = clusters[own_rows[0]]
        if pools.sizes[own] == len(own_rows):
            continue
        held = pick_up(rows, own_rows, hand, terms[unit])
        terms[unit] = held.terms
        staying = loss_to(pools, own, hand, held, True)
        best, leaving = best_other(pools, hand, held, own, staying - LEAST_GAIN * held.weight)
        margins[unit] = abs(leaving - staying) / held.weight
        if best >= 0:
            pour(pools, own, hand, held, -1)
            pour(pools, best, hand, held, 1)
            for row in own_rows:
                clusters[row] = best
            moves += 1
    return moves
