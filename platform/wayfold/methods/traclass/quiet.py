"""Quiet routes beside busy ones.

The chosen eps and min_lns suit the bulk of the segments, so a route that few take falls short of them. What is left
over is grouped again by values of its own. That finds clusters in mere scatter too, so only unmistakable ones count.
"""

from typing import NamedTuple

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.methods.traclass import radius
from wayfold.methods.traclass.grouping import group
from wayfold.methods.traclass.neighbours import Index
from wayfold.methods.traclass.parameters import TraclusParameters
from wayfold.methods.traclass.representatives import length_of, representative, spread
from wayfold.methods.traclass.segments import Segments

CLEARANCE = 3  # In eps, or in a route's spread if that is more.
SLENDER = 50  # A route's length over its spread.


class QuietRoute(NamedTuple):
    rows: Ints
    line: Floats
    eps: float


def quiet_routes(
    segments: Segments, index: Index, clusters: Ints, eps: float, asked: TraclusParameters, trajectories: int
) -> list[QuietRoute]:
    """The slender clusters of the segments away from any corridor, if they outnumber all else around them."""
    metric, progress, left = index.metric, index.progress, np.flatnonzero(clusters < 0)
    corridors = Index(segments.ends[clusters >= 0], metric, progress)
    left = left[corridors.count(segments.ends[left], CLEARANCE * eps, enough=1) == 0]
    if len(left) < radius.FEWEST_LINES or not len(corridors):
        return []
    rest = Index(segments.ends[left], metric, progress)
    curve = radius.entropy_curve(rest, asked.seed, radius.CLASS_QUERIES)
    own_eps, min_lns = float(curve.eps[curve.best]), curve.min_lns[curve.best]
    fewest = asked.min_trajectories or radius.fewest_trajectories(min_lns, trajectories)
    routes = []
    for rows in group(
        segments[left], rest.sizes(own_eps, min_lns) >= min_lns, metric, own_eps, fewest, progress
    ).members():
        ends = rest.ends[rows]
        width = spread(ends, metric.directed)
        line = representative(ends, min_lns, asked.gamma or own_eps / 2, metric.directed)
        if length_of(line) > SLENDER * width:
            around = CLEARANCE * max(eps, width)
            if index.count(ends, around).sum() < 2 * Index(ends, metric).sizes(around).sum():
                routes.append(QuietRoute(left[rows], line, own_eps))
    return routes
