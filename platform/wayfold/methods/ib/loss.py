"""The exact information lost by merging two nodes.

With shares s and t of the joint weight w, F(P) = sum of p ln p and M = sP + tQ,

    loss / w = s F(P) + t F(Q) - F(M).

P is spread over a dense grid once, and each loss is then one pass over the blocks of Q. Outside those
blocks M is sP, and the terms of P and M add up to -s ln s times the mass of P there.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from wayfold.arrays import Floats
from wayfold.methods.ib.nodes import BLOCK, Nodes
from wayfold.methods.lanes import (
    Lanes,
    aligned,
    exponent,
    inlined,
    lean,
    load,
    mantissa,
    minimum,
    multiply_add,
    store,
    total,
    zeros,
)

# A loss below this share of the joint weight cannot be told from rounding, and counts as 0.
NOISE = 5e-14
_LN2 = math.log(2)


class Spread(NamedTuple):
    """One node's density on the whole grid. All zero between uses."""

    values: Floats
    terms: Floats  # F of each block


def blank_spread(nodes: Nodes) -> Spread:
    return Spread(aligned(nodes.grid_blocks * BLOCK, np.float64), np.zeros(nodes.grid_blocks))


@inlined
def logarithm(x: Lanes) -> Lanes:
    """ln x to float64 precision, by the series of 2 atanh z. It is finite at 0, so x ln x is 0 there."""
    m = mantissa(x)
    z = (m - 1.0) / (m + 1.0)
    z2 = z * z
    z4 = z2 * z2
    even = multiply_add(multiply_add(z4, 2 / 17, 2 / 13), z4, 2 / 9)
    odd = multiply_add(multiply_add(z4, 2 / 19, 2 / 15), z4, 2 / 11)
    even = multiply_add(multiply_add(even, z4, 2 / 5), z4, 2.0)
    odd = multiply_add(multiply_add(odd, z4, 2 / 7), z4, 2 / 3)
    return multiply_add(multiply_add(odd, z2, even), z, exponent(x) * _LN2)


@inlined
def summarise(nodes: Nodes, node: int) -> None:
    """Set a node's `mass` and `terms`, which its losses need."""
    mass = terms = zeros(nodes.values)
    for i in range(nodes.start[node], nodes.stop[node]):
        p = load(nodes.values, i)
        mass, terms = mass + p, multiply_add(p, logarithm(p), terms)
    nodes.mass[node], nodes.terms[node] = total(mass), total(terms)


@inlined
def spread_out(nodes: Nodes, node: int, spread: Spread) -> None:
    for i in range(nodes.start[node], nodes.stop[node]):
        p = load(nodes.values, i)
        store(spread.values, nodes.block[i], p)
        spread.terms[nodes.block[i]] = total(p * logarithm(p))


@inlined
def wipe(nodes: Nodes, node: int, spread: Spread) -> None:
    for i in range(nodes.start[node], nodes.stop[node]):
        store(spread.values, nodes.block[i], zeros(spread.values))
        spread.terms[nodes.block[i]] = 0.0


@inlined
def disjoint_loss(nodes: Nodes, node: int, other: int) -> float:
    """The loss of merging two nodes that share no bin."""
    a, b = nodes.weight[node], nodes.weight[other]
    return float(a * math.log1p(b / a) * nodes.mass[node] + b * math.log1p(a / b) * nodes.mass[other])


@inlined
def merge_loss(nodes: Nodes, node: int, spread: Spread, other: int) -> float:
    """The loss of merging `node`, which is spread out, with the older node `other`."""
    weight = nodes.weight[node] + nodes.weight[other]
    s, t = nodes.weight[node] / weight, nodes.weight[other] / weight
    mixed = inside = shared = zeros(nodes.values)
    own = 0.0
    for i in range(nodes.start[other], nodes.stop[other]):
        block: Any = np.uint32(nodes.block[np.uint64(i)])
        p, q = load(spread.values, block), load(nodes.values, i)
        m = multiply_add(p, s, q * t)
        mixed = multiply_add(m, logarithm(m), mixed)
        inside, shared, own = inside + p, shared + minimum(p, q), own + spread.terms[block]
    if total(shared) == 0:
        return disjoint_loss(nodes, node, other)
    outside = nodes.mass[node] - total(inside)
    loss = s * own + (t * nodes.terms[other] - total(mixed)) - s * math.log(s) * outside
    return float(weight * loss) if loss > NOISE else 0.0


@lean
def pair_loss(nodes: Nodes, left: int, right: int, spread: Spread) -> float:
    """The loss of merging any two live nodes, left < right, exactly as a search would find it."""
    summarise(nodes, left)
    summarise(nodes, right)
    spread_out(nodes, right, spread)
    loss = merge_loss(nodes, right, spread, left)
    wipe(nodes, right, spread)
    return 0.0 if nodes.kind[left] == nodes.kind[right] else loss
