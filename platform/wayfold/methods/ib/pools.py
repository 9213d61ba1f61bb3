"""Clusters as sums of rows, and what a row loses by joining one.

Let a row have weight w and values v = w p, and a cluster weight W and sums S. With f(x) = x ln x,

    loss = f(W + w) - f(W) - f(w) - sum of [f(S + v) - f(S) - f(v)] over the row's bins.

As the logarithm is concave, f(S + v) - f(S) <= v (1 + ln(S + v/2)), and v is at most the greatest value m
of any row in that bin. So a table of 1 + ln(S + m/2) bounds the losses to all clusters from below in one
pass without logarithms, and closely where a cluster has many members. Exact losses are then computed in
order of bound, until the bound passes the least loss.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wayfold.arrays import Floats, Floats32, Ints, Ints32
from wayfold.kernels import kernel
from wayfold.methods.ib.loss import logarithm
from wayfold.methods.lanes import aligned, inlined, lean, load, multiply_add, store, total, zeros

DOUBLES, SINGLES = 8, 16  # In a vector.
LEAST_GAIN = 1e-7  # In nats. A move for less would follow rounding errors.
BOUND_MARGIN = 2e-3  # Covers the float32 rounding of a bound, in nats.


class Rows(NamedTuple):
    values: Floats32
    bins: Ints32
    starts: Ints
    weights: Floats  # Their mean is 1.


class Pools(NamedTuple):
    sums: Floats  # (clusters, bins)
    weights: Floats
    sizes: Ints
    slack: Floats  # m/2 for each bin
    table: Floats32  # (bins, clusters rounded up to whole vectors), flat


class Hand(NamedTuple):
    """The row, or the sum of rows, that is being placed, and room to work. One for each thread."""

    bins: Ints32
    values: Floats
    gathered: Floats
    scores: Floats32
    bounds: Floats
    dense: Floats  # All zero between uses.


def rows_of(densities: csr_array, weights: Floats | None = None) -> Rows:
    count = densities.shape[0]
    if weights is not None and (
        np.shape(weights) != (count,) or not np.all(np.isfinite(weights) & (weights > 0))
    ):
        raise ValueError(f"weights must hold one positive, finite number for each of the {count} rows.")
    return Rows(
        densities.data.astype(np.float32, copy=False),
        densities.indices.astype(np.int32, copy=False),
        densities.indptr.astype(np.int64),
        np.ones(count) if weights is None else weights / np.mean(weights),
    )


def checked(clusters: Ints, rows: Rows) -> Ints:
    """A copy of the clusters that the kernels can trust."""
    clusters = np.array(clusters, np.int64)
    if clusters.shape != rows.weights.shape or clusters.min() < -1 or clusters.max() < 0:
        raise ValueError(
            f"clusters must hold a number from 0, or -1 for none, for each of the {len(rows.weights)} rows, "
            "and at least one row must be in a cluster."
        )
    return clusters


def sums_of(rows: Rows, clusters: Ints, bins: int) -> tuple[Floats, Floats]:
    """The rows summed by cluster, without those in cluster -1, and m/2 for each bin."""
    sums, slack = np.zeros((clusters.max() + 1, bins)), np.zeros(bins)
    _add_up(rows, clusters, sums, slack)
    return sums, slack


def pools_of(rows: Rows, clusters: Ints, bins: int) -> Pools:
    sums, slack = sums_of(rows, clusters, bins)
    inside = clusters >= 0
    weights = np.bincount(clusters[inside], rows.weights[inside]).astype(np.float64)
    return pooled(sums, weights, np.bincount(clusters[inside]), slack)


def pooled(sums: Floats, weights: Floats, sizes: Ints, slack: Floats) -> Pools:
    count, bins = sums.shape
    table = aligned(bins * (count + -count % SINGLES), np.float32)
    table.reshape(bins, -1)[:, :count] = 1 + np.log(np.maximum(sums + slack, 1e-30)).T
    return Pools(sums, weights, sizes, slack, table)


def hand_for(pools: Pools) -> Hand:
    count, bins = pools.sums.shape
    room = bins + DOUBLES
    return Hand(
        np.zeros(room, np.int32),
        aligned(room, np.float64),
        aligned(room, np.float64),
        aligned(len(pools.table) // bins, np.float32),
        np.zeros(count),
        np.zeros(bins),
    )


@kernel()
def _add_up(rows: Rows, clusters: Ints, sums: Floats, slack: Floats) -> None:
    for row in range(len(clusters)):
        weight, cluster = rows.weights[row], clusters[row]
        for i in range(rows.starts[row], rows.starts[row + 1]):
            at, value = np.uint32(rows.bins[np.uint64(i)]), weight * rows.values[np.uint64(i)]
            slack[at] = max(slack[at], value / 2)
            if cluster >= 0:
                sums[cluster, at] += value


class Held(NamedTuple):
    """What is in a hand."""

    length: int
    weight: float
    terms: float  # The sum of f(v), less f(w).
    size: int


@inlined
def _f(x: float) -> float:
    return x * math.log(x) if x > 0 else 0.0


@lean
def pick_up(rows: Rows, members: Ints, hand: Hand, terms: float) -> Held:
    """`terms` are those that the same members were last held with, or else NaN."""
    length, weight = 0, 0.0
    if len(members) == 1:
        first, weight = rows.starts[members[0]], rows.weights[members[0]]
        length = rows.starts[members[0] + 1] - first
        for i in range(length):
            hand.bins[i] = rows.bins[np.uint64(first + i)]
            hand.values[i] = weight * rows.values[np.uint64(first + i)]
    else:
        for row in members:
            weight += rows.weights[row]
            for i in range(rows.starts[row], rows.starts[row + 1]):
                hand.dense[rows.bins[i]] += rows.weights[row] * rows.values[i]
        for at in range(len(hand.dense)):
            if hand.dense[at] > 0:
                hand.bins[length], hand.values[length], hand.dense[at] = at, hand.dense[at], 0
                length += 1
    for i in range(length, length + DOUBLES):
        hand.values[i] = hand.gathered[i] = 0
    if math.isnan(terms):
        lanes = zeros(hand.values)
        for i in range(-(-length // DOUBLES)):
            value = load(hand.values, i)
            lanes = multiply_add(value, logarithm(value), lanes)
        terms = total(lanes) - _f(weight)
    return Held(length, weight, terms, len(members))


@lean
def loss_to(pools: Pools, cluster: int, hand: Hand, held: Held, member: bool) -> float:
    """The exact loss of joining a cluster. A `member` is first taken out of it."""
    sums, own = pools.sums[cluster], 1.0 if member else 0.0
    for i in range(held.length):
        hand.gathered[i] = max(sums[np.uint32(hand.bins[i])] - own * hand.values[i], 0.0)
    gain = zeros(hand.values)
    for i in range(-(-held.length // DOUBLES)):
        before = load(hand.gathered, i)
        after = before + load(hand.values, i)
        gain = gain + (after * logarithm(after) - before * logarithm(before))
    weight = pools.weights[cluster] - own * held.weight
    return max(_f(weight + held.weight) - _f(weight) + held.terms - total(gain), 0.0)


@lean
def _bound(pools: Pools, hand: Hand, held: Held) -> None:
    width = len(hand.scores) // SINGLES
    for i in range(width):
        store(hand.scores, i, zeros(hand.scores))
    for i in range(0, held.length, 4):  # The values are padded with zeros.
        a, b, c, d = hand.bins[i], hand.bins[i + 1], hand.bins[i + 2], hand.bins[i + 3]
        for j in range(width):
            first = load(pools.table, a * width + j) * hand.values[i]
            second = load(pools.table, b * width + j) * hand.values[i + 1]
            first = multiply_add(load(pools.table, c * width + j), hand.values[i + 2], first)
            second = multiply_add(load(pools.table, d * width + j), hand.values[i + 3], second)
            store(hand.scores, j, load(hand.scores, j) + (first + second))
    for cluster in range(len(hand.bounds)):
        weight = pools.weights[cluster]
        bound = _f(weight + held.weight) - _f(weight) + held.terms - hand.scores[cluster]
        # The table does not hold for a sum of rows, whose values can pass m.
        bound = bound - BOUND_MARGIN * held.weight if held.size == 1 else -1.0
        hand.bounds[cluster] = bound if pools.sizes[cluster] else np.inf


@lean
def best_other(pools: Pools, hand: Hand, held: Held, own: int, limit: float) -> tuple[int, float]:
    """The cluster other than `own` of least loss under `limit`, and that loss.

    With none, it is -1 and a lower bound of the least loss.
    """
    _bound(pools, hand, held)
    if own >= 0:
        hand.bounds[own] = np.inf
    best, least = -1, np.inf
    while True:
        cluster = 0
        for other in range(len(hand.bounds)):
            if hand.bounds[other] < hand.bounds[cluster]:
                cluster = other
        if hand.bounds[cluster] >= min(least, limit):
            return (best, least) if least < limit else (-1, min(least, hand.bounds[cluster]))
        hand.bounds[cluster] = np.inf
        loss = loss_to(pools, cluster, hand, held, False)
        if loss < least:
            best, least = cluster, loss


@lean
def pour(pools: Pools, cluster: int, hand: Hand, held: Held, sign: int) -> None:
    """Add what is held to a cluster, or with a `sign` of -1 take it out."""
    sums, width = pools.sums[cluster], len(hand.scores)
    for i in range(held.length):
        at = np.uint32(hand.bins[i])
        sums[at] = max(sums[at] + sign * hand.values[i], 0.0)
        hand.gathered[i] = max(sums[at] + pools.slack[at], 1e-30)
    for i in range(-(-held.length // DOUBLES)):
        store(hand.gathered, i, logarithm(load(hand.gathered, i)) + 1.0)
    for i in range(held.length):
        pools.table[np.uint64(hand.bins[i] * width + cluster)] = hand.gathered[i]
    for i in range(held.length, held.length + DOUBLES):
        hand.gathered[i] = 0
    pools.weights[cluster] += sign * held.weight
    pools.sizes[cluster] += sign * held.size
