"""Short stand-ins for densities, whose distances bound the loss from below.

For weights a <= b, every bin on its own satisfies

    loss >= b ln(1 + a/b) * (sqrt(p) - sqrt(q))^2,

with equality where the heavier node alone has mass. A sketch is sqrt(P) on a few orthonormal axes,
followed by the length of what they leave out. Two sketches are never farther apart than the vectors they
stand for, whatever the axes, so the choice of axes changes the speed and never the result.
"""

import math
from functools import cache
from threading import RLock
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from wayfold.arrays import Floats, Floats32, Ints
from wayfold.methods.ib.loss import NOISE, summarise
from wayfold.methods.ib.nodes import BLOCK, Nodes
from wayfold.methods.ib.pace import Pace
from wayfold.methods.lanes import (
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

PANEL = 4 * BLOCK  # axes projected on in one pass
# Added under the root of the left-out length, like one more bin that all nodes share. It keeps the
# root from magnifying rounding errors.
_CUSHION = 1e-4
# Sketches are at most about 1 long, so rounding two of them to float32 moves them less than this.
_DISTANCE_ERROR = 1.3e-7
_RELATIVE_ERROR = 1e-4
_TINY = 1e-36  # float32 loses precision not far below this
_STEP_LENGTH = 0.7  # beside rows of length 1
_SCRATCH_VALUES = 2**25  # limits the dense arrays, of sampled rows and of axes, on large grids
_BLAS_LOCK = RLock()  # The limit on BLAS threads is global, so callers take turns to set and restore it.


class Sketches(NamedTuple):
    axes: Floats  # (width / PANEL, bins, PANEL), flat; the last axis is all zero
    points: Floats32  # (nodes, width)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()


def _orthonormal(vectors: Floats32 | Floats) -> Floats:
    """Nearly orthonormal columns along the main directions of `vectors`, the strongest first."""
    columns = vectors.astype(np.float64)
    strengths, mixes = np.linalg.eigh(columns.T @ columns)
    kept = np.flatnonzero(strengths > 1e-11 * strengths.max(initial=1e-20))[::-1]
    return np.asarray(columns @ (mixes[:, kept] / np.sqrt(strengths[kept])))


def _principal_axes(roots: Floats32, count: int, random: np.random.Generator, pace: Pace) -> Floats:
    """At most `count` orthonormal columns along which the rows of `roots`, which is overwritten, differ.

    A search has to tell near neighbours apart. So every third row is replaced by the direction to its
    nearest neighbour, which counts the same however near that is, as among parked vehicles.
    """
    roots -= roots.mean(axis=0)
    axes = _orthonormal(roots.T @ random.standard_normal((len(roots), count), np.float32))
    pace.report()
    points, some = roots @ axes.astype(np.float32), np.arange(0, len(roots), 3)
    apart = (points * points).sum(axis=1) - 2 * points[some] @ points.T
    apart[np.arange(len(some)), some] = np.inf
    steps = roots[some] - roots[apart.argmin(axis=1)]
    roots[some] = steps * (_STEP_LENGTH / (np.linalg.norm(steps, axis=1, keepdims=True) + 1e-20))
    for _ in range(2):
        pace.report()
        points = roots @ axes.astype(np.float32)
        pace.report()
        axes = _orthonormal(roots.T @ points)
    pace.report()
    # This makes the columns orthonormal to rounding, and keeps their order.
    return axes @ np.linalg.inv(np.linalg.cholesky(axes.T @ axes)).T


@lean
def _write_roots(nodes: Nodes, sample: Ints, roots: Floats32) -> None:
    for row in range(len(sample)):
        for i in range(nodes.start[sample[row]], nodes.stop[sample[row]]):
            for k in range(BLOCK):
                roots[row, nodes.block[i] * BLOCK + k] = math.sqrt(nodes.values[i * BLOCK + k])


def _width(count: int, bins: int, blocks: float) -> int:
    """Longer sketches save exact losses, which pays when rows are many and store many `blocks` each."""
    wanted = min(math.sqrt(count * bins) / 40, count / 8, 1.25 * blocks, _SCRATCH_VALUES / 4 / bins, 256)
    return PANEL * math.ceil(wanted / PANEL)


def sketch_live(nodes: Nodes, pace: Pace) -> Sketches:
    """Choose axes that suit the live nodes, and sketch those."""
    live, bins = np.flatnonzero(nodes.alive), nodes.grid_blocks * BLOCK
    width = _width(len(live), bins, np.mean(nodes.stop[live] - nodes.start[live]))
    size = min(max(len(live) // 8, 256), 16 * width, max(_SCRATCH_VALUES // bins, 128), len(live))
    random, roots = np.random.default_rng(0), np.zeros((size, bins), np.float32)
    _write_roots(nodes, random.choice(live, size, replace=False), roots)
    # The products are small, and BLAS threads would go on spinning beside ours.
    with _BLAS_LOCK, _blas().limit(limits=1, user_api="blas"):
        found = _principal_axes(roots, width - 1, random, pace)
    axes = aligned(bins * width, np.float64)
    padded = np.pad(found, ((0, 0), (0, width - found.shape[1])))
    axes.reshape(-1, bins, PANEL)[:] = padded.reshape(bins, -1, PANEL).transpose(1, 0, 2)
    sketches = Sketches(axes, np.zeros((len(nodes.alive), width), np.float32))
    pace.share(lambda a, b: _sketch_all(nodes, sketches, live[a:b], np.empty(PANEL)), len(live), 512)
    return sketches


@lean
def sketch(nodes: Nodes, sketches: Sketches, node: int, scratch: Floats) -> None:
    """Fill in a node's sketch and its summary. `scratch` holds PANEL numbers."""
    summarise(nodes, node)
    axes, width, left_out = sketches.axes, sketches.points.shape[1], nodes.mass[node] + _CUSHION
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


@lean
def _sketch_all(nodes: Nodes, sketches: Sketches, chosen: Ints, scratch: Floats) -> None:
    for i in range(len(chosen)):
        sketch(nodes, sketches, chosen[i], scratch)


@inlined
def loss_per_distance(weights: Lanes, weight: float) -> Lanes:
    """A little less than b ln(1 + a/b), by a Pade approximant. It grows with both weights."""
    light = minimum(weights, weight)
    x = (light + _TINY) / (maximum(weights, weight) + _TINY)
    rate: Lanes = light * multiply_add(x, 3.0, 6.0) / multiply_add(x + 6.0, x, 6.0)
    return rate * (1 - _RELATIVE_ERROR)


@inlined
def lower_bound(squared: Lanes, rate: Lanes, joint_weight: Lanes) -> Lanes:
    """No computed loss is below this, given the squared distance of sketches and `loss_per_distance`."""
    distance = maximum(root(squared) - _DISTANCE_ERROR, 0.0)
    noise = multiply_add(joint_weight, 2 * NOISE, _TINY)
    return where(squared < np.inf, maximum(distance * distance * rate - noise, 0.0), np.inf)
