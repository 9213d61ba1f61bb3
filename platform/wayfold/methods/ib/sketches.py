"""Short stand-ins for densities, whose distances bound the loss from below.

For weights a <= b, every bin on its own satisfies

    loss >= b ln(1 + a/b) * (sqrt(p) - sqrt(q))^2,

with equality where the heavier node alone has mass. A sketch is sqrt(P) on a few orthonormal axes,
followed by the length of what they leave out. Two sketches are never farther apart than the vectors they
stand for, whatever the axes, so the choice of axes changes the speed and never the result.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from wayfold.arrays import Floats, Floats32, Ints
from wayfold.methods.ib.lanes import (
    Lanes,
    aligned,
    inlined,
    lean,
    load,
    maximum,
    minimum,
    multiply_add,
    root,
    store,
    where,
    zeros,
)
from wayfold.methods.ib.loss import negentropy
from wayfold.methods.ib.nodes import BLOCK, Nodes
from wayfold.methods.ib.pace import Pace

PANEL = 4 * BLOCK  # axes projected on in one pass
# Added under the root of the left-out length, like one more bin that all nodes share. It keeps the
# root from magnifying rounding errors.
_CUSHION = 1e-4
# Sketches are at most about 1 long, so rounding two of them to float32 moves them less than this.
_DISTANCE_ERROR = 1.3e-7
_RELATIVE_ERROR = 1e-4
TUNE = dict(width=0, sample=0)


class Sketches(NamedTuple):
    axes: Floats  # (width / PANEL, bins, PANEL), flat; the last axis is all zero
    points: Floats32  # (nodes, width)
    terms: Floats  # each node's sum of p ln p


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()


def _orthonormal(vectors: Floats) -> Floats:
    """Orthonormal columns along the main directions of `vectors`, the strongest first."""
    strengths, mixes = np.linalg.eigh(vectors.T @ vectors)
    kept = np.flatnonzero(strengths > 1e-11 * strengths[-1])[::-1]
    return vectors @ (mixes[:, kept] / np.sqrt(strengths[kept]))


def _principal_axes(nodes: Nodes, sample: Ints, count: int, pace: Pace) -> Floats:
    """At most `count` columns close to the principal axes of the sampled nodes' square roots."""
    roots = np.zeros((len(sample), nodes.grid_blocks * BLOCK), np.float32)
    _write_roots(nodes, sample, roots)
    roots -= roots.mean(axis=0)
    axes = (roots.T @ np.random.default_rng(0).standard_normal((len(sample), count), np.float32)).astype(
        float
    )
    for _ in range(2):
        if not np.abs(axes).max() > 1e-12:
            return axes[:, :0]
        pace.report()
        axes = (roots.T @ (roots @ _orthonormal(axes).astype(np.float32))).astype(float)
    if not np.abs(axes).max() > 1e-12:
        return axes[:, :0]
    axes = _orthonormal(axes)
    # The columns are nearly orthonormal. This makes them so to rounding, and keeps their order.
    return axes @ np.linalg.inv(np.linalg.cholesky(axes.T @ axes)).T


@lean
def _write_roots(nodes: Nodes, sample: Ints, roots: Floats32) -> None:
    for row in range(len(sample)):
        for i in range(nodes.start[sample[row]], nodes.stop[sample[row]]):
            for k in range(BLOCK):
                roots[row, nodes.block[i] * BLOCK + k] = math.sqrt(nodes.values[i * BLOCK + k])


def sketch_live(nodes: Nodes, pace: Pace) -> Sketches:
    """Choose axes that suit the live nodes, and sketch those."""
    live, bins = np.flatnonzero(nodes.alive), nodes.grid_blocks * BLOCK
    width = TUNE["width"] or (PANEL if bins <= 1024 and len(live) < 10_000 or bins <= 64 else 2 * PANEL)
    size = TUNE["sample"] or min(max(len(live) // 8, 256), 2048, max(2**24 // bins, 64))
    sample = live[np.linspace(0, len(live) - 1, min(size, len(live))).astype(np.int64)]
    # The products are small, and BLAS threads would go on spinning beside ours.
    with _blas().limit(limits=1, user_api="blas"):
        found = _principal_axes(nodes, sample, width - 1, pace)
    axes = aligned(bins * width, np.float64)
    padded = np.pad(found, ((0, 0), (0, width - found.shape[1])))
    axes.reshape(-1, bins, PANEL)[:] = padded.reshape(bins, -1, PANEL).transpose(1, 0, 2)
    sketches = Sketches(axes, np.zeros((len(nodes.alive), width), np.float32), np.zeros(len(nodes.alive)))
    pace.share(lambda a, b: _sketch_all(nodes, sketches, live[a:b], np.empty(PANEL)), len(live), 512)
    return sketches


@lean
def sketch(nodes: Nodes, sketches: Sketches, node: int, scratch: Floats) -> None:
    """Fill in a node's sketch and its sum of p ln p. `scratch` holds PANEL numbers."""
    axes, width, left_out = sketches.axes, sketches.points.shape[1], _CUSHION
    for i in range(nodes.start[node] * BLOCK, nodes.stop[node] * BLOCK):
        left_out += nodes.values[i]
    for panel in range(width // PANEL):
        a = b = c = d = zeros(axes)
        for i in range(nodes.start[node], nodes.stop[node]):
            store(scratch, 0, root(load(nodes.values, i)))
            at = (panel * nodes.grid_blocks + nodes.block[i]) * PANEL
            for k in range(BLOCK):
                a = multiply_add(load(axes, at + 4 * k), scratch[k], a)
                b = multiply_add(load(axes, at + 4 * k + 1), scratch[k], b)
                c = multiply_add(load(axes, at + 4 * k + 2), scratch[k], c)
                d = multiply_add(load(axes, at + 4 * k + 3), scratch[k], d)
        store(scratch, 0, a)
        store(scratch, 1, b)
        store(scratch, 2, c)
        store(scratch, 3, d)
        for k in range(PANEL):
            sketches.points[node, panel * PANEL + k] = scratch[k]
            left_out -= scratch[k] * scratch[k]
    sketches.points[node, width - 1] = math.sqrt(left_out)
    sketches.terms[node] = negentropy(nodes, node)


@lean
def _sketch_all(nodes: Nodes, sketches: Sketches, chosen: Ints, scratch: Floats) -> None:
    for i in range(len(chosen)):
        sketch(nodes, sketches, chosen[i], scratch)


@inlined
def loss_per_distance(weights: Lanes, weight: float) -> Lanes:
    """A little less than b ln(1 + a/b), by a Pade approximant. It grows with both weights."""
    light = minimum(weights, weight)
    x = light / maximum(maximum(weights, weight), 1e-30)
    return light * multiply_add(x, 3.0, 6.0) / multiply_add(x + 6.0, x, 6.0) * (1 - _RELATIVE_ERROR)


@inlined
def lower_bound(squared: Lanes, rate: Lanes, noise: float) -> Lanes:
    """No computed loss is below this, given the squared distance of sketches and `loss_per_distance`."""
    distance = maximum(root(squared) - _DISTANCE_ERROR, 0.0)
    return where(squared < np.inf, maximum(distance * distance * rate - noise, 0.0), np.inf)
