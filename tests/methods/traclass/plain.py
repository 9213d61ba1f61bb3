"""Plain versions of the kernels, written from the definitions."""

import math
from itertools import pairwise

import numpy as np
import shapely

from wayfold.methods.traclass import tree
from wayfold.methods.traclass.segments import Segments


def parts(a, b, directed=True):
    """The perpendicular, parallel and angle distances of b from a."""
    (start, stop), ends = np.reshape(a, (2, 2)), np.reshape(b, (2, 2))
    along = (stop - start) / math.dist(start, stop)
    feet = [start + along * ((end - start) @ along) for end in ends]
    h1, h2 = map(math.dist, ends, feet, strict=True)
    turn = math.atan2(*(ends[1] - ends[0])[::-1]) - math.atan2(*along[::-1])
    sine = 1 if directed and math.cos(turn) <= 0 else abs(math.sin(turn))
    parallel = min(math.dist(foot, end) for foot in feet for end in (start, stop))
    return (h1**2 + h2**2) / (h1 + h2) if h1 + h2 else 0, parallel, math.dist(*ends) * sine


def distance(a, b, metric):
    a, b = sorted(
        [tuple(a), tuple(b)], key=lambda one: (-((one[2] - one[0]) ** 2 + (one[3] - one[1]) ** 2), one)
    )
    return float(np.dot(metric[:3], parts(a, b, metric.directed)))


def distances(queries, ends, metric):
    return np.array([[distance(a, b, metric) for b in ends] for a in queries])


def cuts(points, unit, advantage):
    def lg(length):
        return math.log2(max(1, length / unit))

    def merge(s, e):
        if math.dist(points[s], points[e]) == 0:
            return math.inf
        departures = [parts(points[[s, e]], points[[i, i + 1]]) for i in range(s, e)]
        return lg(math.dist(points[s], points[e])) + sum(
            lg(across) + lg(turn) for across, _, turn in departures
        )

    found, s, e = [0], 0, 2
    while e < len(points):
        if merge(s, e) > sum(lg(math.dist(*step)) for step in pairwise(points[s : e + 1])) + advantage:
            found.append(s := e - 1)
        e += 1
    return [*found, len(points) - 1]


def sweep(ends, min_lns, gamma):
    """For segments whose sum points along x."""
    points = []
    for x in sorted({*ends[:, 0], *ends[:, 2]}):
        heights = [
            y0 + (y1 - y0) * (x - x0) / (x1 - x0)
            for x0, y0, x1, y1 in ends
            if min(x0, x1) <= x <= max(x0, x1)
        ]
        if len(heights) >= min_lns and (not points or x >= points[-1][0] + gamma):
            points.append((x, np.mean(heights)))
    return np.reshape(points if len(points) > 1 else [], (-1, 2))


def shares_inside(ends, box):
    lines = shapely.linestrings(ends.reshape(-1, 2, 2))
    return shapely.length(shapely.intersection(lines, shapely.box(*box))) / shapely.length(lines)


def measured(queries, ends, metric):
    """The same by the kernel, whose rounding decides what is at exactly eps. There is no pruning."""
    grown, gaps = tree.grow(ends, metric), np.empty((len(queries), len(ends)))
    row = np.empty((len(grown.lines), tree.FAN))
    for found, query in zip(gaps, tree.described(queries, metric).tolist(), strict=True):
        for leaf, out in enumerate(row):
            tree.measure(grown.lines, leaf, tuple(query), metric, out)
        found[grown.rows] = row.ravel()[: len(ends)]
    return gaps


def crowded(seed):
    """Enough for a tree of three levels: scattered segments, and a crowd of near copies that fills whole nodes."""
    rng, loose = np.random.default_rng(seed), scattered(seed, 150, 30)
    crowd = rng.uniform(0, 20, 4) + rng.normal(0, 0.1, (400, 4))
    return Segments(rng.permutation(np.vstack([loose.ends, crowd])), np.arange(550) // 5)


def scattered(seed, count=40, owners=8):
    """Segments of very different lengths, in a square of side 20."""
    rng = np.random.default_rng(seed)
    starts = rng.uniform(0, 20, (count, 2))
    ends = np.hstack([starts, starts + rng.normal(0, 1, (count, 2)) * rng.lognormal(0.5, 1, (count, 1))])
    return Segments(ends, np.sort(rng.integers(0, owners, count)))
