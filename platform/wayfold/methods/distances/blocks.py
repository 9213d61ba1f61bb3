"""The one way in to the kernels: blocks of eight paths, each measured against a range of other paths."""

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.methods.distances import kinds
from wayfold.methods.distances.alignment import LANES, Block, align, lockstep
from wayfold.methods.distances.nearness import (
    COARSE_STRIDE,
    CURVED_STEP,
    add_mean_nearness,
    farthest,
    tabulate,
)
from wayfold.methods.distances.paths import Paths
from wayfold.methods.distances.scans import coincidence, dynamics, route
from wayfold.methods.distances.surface import PLANE, arcs
from wayfold.methods.lanes import aligned, lean, load, store, where, zeros

CELLS_PER_TASK = 1 << 31  # Pairs of fixes: about a second of an alignment.
SLACK = 1 + 1e-9  # Work stops only beyond a limit by more than rounding can explain.


def in_blocks(indices: Ints) -> Ints:
    """Rows of eight. The last is filled up with its last index."""
    return np.pad(indices, (0, -len(indices) % LANES), mode="edge").reshape(-1, LANES)


def measure(paths: Paths, rows: Ints, limits: Floats, others: Paths, blocks: Ints, spans: Ints) -> Floats:
    """For each block of `others` in turn, a row of eight distances for each path in `rows[start:stop]`.

    `spans` has the start and stop for each block, and `limits` a value for each of `rows`. A distance within
    its limit is exact. One beyond it is any greater value.
    """
    out = np.empty((int(np.sum(spans[:, 1] - spans[:, 0])), LANES))
    if not len(out):
        return out
    work = paths.points, paths.offsets, rows, limits, others.points, others.offsets, blocks, spans
    settings = paths.kind, paths.setting, paths.surface_with(others)
    if paths.kind >= kinds.ROUTE:
        _scan(work, settings, out)
        return out
    width = int((others.offsets[blocks + 1] - others.offsets[blocks]).max())
    if paths.kind in (kinds.HAUSDORFF, kinds.HAUSDORFF_FIXES, kinds.SSPD):
        used = rows[spans[:, 0].min() : spans[:, 1].max()]
        width = max(width, int((paths.offsets[used + 1] - paths.offsets[used]).max()))
        tables = _vectors(width * CURVED_STEP), _vectors(width * CURVED_STEP)
        _near(work, settings, _block(width), tables, (_vectors(1), _vectors(1)), out)
    else:
        _aligned(work, settings, _block(width), _vectors(width + 1), _vectors(1), out)
    return out


Work = tuple[Floats, Ints, Ints, Floats, Floats, Ints, Ints, Ints]
Settings = tuple[int, float, int]


def _vectors(count: int) -> Floats:
    return aligned(count * LANES, np.float64)


def _block(width: int) -> Block:
    x, y, z, fourth = _vectors(4 * width).reshape(4, -1)
    return x, y, z, fourth


@lean
def _pack(
    points: Floats, offsets: Ints, members: Ints, settings: Settings, block: Block, sizes: Floats
) -> int:
    """Lay eight paths side by side, note their sizes, and give the greatest."""
    (kind, _, surface), width = settings, 0
    for lane in range(LANES):
        size = offsets[members[lane] + 1] - offsets[members[lane]]
        sizes[lane], width = size, max(width, size)
    x, y, z, fourth = block
    for lane in range(LANES):
        first, last = offsets[members[lane]], offsets[members[lane] + 1] - 1
        for j in range(width):
            fix, at = np.uint64(min(first + j, last)), np.uint64(j * LANES + lane)
            x[at], y[at] = points[fix, 0], points[fix, 1]
            if surface != PLANE:
                z[at] = points[fix, 2]
            if kind == kinds.ERP:
                fourth[at] = points[fix, 3]
    return width


@lean
def _aligned(work: Work, settings: Settings, block: Block, row: Floats, sizes: Floats, out: Floats) -> None:
    points, offsets, rows, limits, other_points, other_offsets, blocks, spans = work
    kind, tolerance, surface = settings
    done = 0
    for b in range(len(blocks)):
        width = _pack(other_points, other_offsets, blocks[b], settings, block, sizes)
        for r in range(spans[b, 0], spans[b, 1]):
            path = points[offsets[rows[r]] : offsets[rows[r] + 1]]
            rest = path, block, width, sizes, row, tolerance, limits[r] * SLACK, surface, out[done]
            # With a constant kind, each call compiles to a loop that holds its own recurrence alone.
            if kind == kinds.DTW:
                align(int(kinds.DTW), *rest)
            elif kind == kinds.FRECHET:
                align(int(kinds.FRECHET), *rest)
            elif kind == kinds.LCSS:
                align(int(kinds.LCSS), *rest)
            elif kind == kinds.EDR:
                align(int(kinds.EDR), *rest)
            elif kind == kinds.ERP:
                align(int(kinds.ERP), *rest)
            else:
                store(out, done, lockstep(path, block, surface))
            done += 1


@lean
def _near(
    work: Work,
    settings: Settings,
    block: Block,
    tables: tuple[Floats, Floats],
    sizes: tuple[Floats, Floats],
    out: Floats,
) -> None:
    points, offsets, rows, limits, other_points, other_offsets, blocks, spans = work
    kind, _, surface = settings
    own, theirs = tables
    joined, zero, done = kind != kinds.HAUSDORFF_FIXES, zeros(out), 0
    for b in range(len(blocks)):
        width = _pack(other_points, other_offsets, blocks[b], settings, block, sizes[1])
        tabulate(block, width, joined, surface, theirs)
        for r in range(spans[b, 0], spans[b, 1]):
            path, limit, found = points[offsets[rows[r]] : offsets[rows[r] + 1]], limits[r] * SLACK, out[done]
            count = len(path)
            for i in range(count):
                for axis in range(3):
                    store(block[axis], i, path[i, axis] - zero)
            tabulate(block, count, joined, surface, own)
            store(found, 0, zero)
            if kind == kinds.SSPD:
                store(sizes[0], 0, zero + count)
                add_mean_nearness(own, count, sizes[0], theirs, width, limit, surface, found)
                add_mean_nearness(theirs, width, sizes[1], own, count, limit, surface, found)
            else:
                # The ends, then a few fixes, come close to the result, which makes the full pass short.
                for stride in (count + width, COARSE_STRIDE, 1):
                    farthest(own, count, theirs, width, stride, limit * limit, surface, found)
                    farthest(theirs, width, own, count, stride, limit * limit, surface, found)
                squared = load(found, 0)
                store(found, 0, where(limit * limit < squared, zero + np.inf, arcs(squared, surface)))
            done += 1


@lean
def _scan(work: Work, settings: Settings, out: Floats) -> None:
    points, offsets, rows, limits, other_points, other_offsets, blocks, spans = work
    kind, time_step, surface = settings
    done = 0
    for b in range(len(blocks)):
        for r in range(spans[b, 0], spans[b, 1]):
            for lane in range(LANES):
                if lane and blocks[b, lane] == blocks[b, lane - 1]:
                    out[done, lane] = out[done, lane - 1]
                    continue
                p = points[offsets[rows[r]] : offsets[rows[r] + 1]]
                q = other_points[other_offsets[blocks[b, lane]] : other_offsets[blocks[b, lane] + 1]]
                limit, total = limits[r] * SLACK, 0.0
                if kind == kinds.COINCIDENCE:
                    out[done, lane] = coincidence(p, q, limit, surface)
                    continue
                for _ in range(2):  # The mean of both orders.
                    left = 2 * limit - total
                    total += (
                        route(p, q, left, surface)
                        if kind == kinds.ROUTE
                        else dynamics(p, q, time_step, left, surface)
                    )
                    if total > 2 * limit or total == np.inf:
                        break
                    p, q = q, p
                out[done, lane] = total / 2
            done += 1
