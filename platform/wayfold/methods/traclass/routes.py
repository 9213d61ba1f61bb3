"""Sub-routes: clusters of segments that only one class follows, and the choice among them."""

from dataclasses import dataclass, field, replace

import numpy as np

from wayfold.arrays import Bools, Floats, Ints
from wayfold.kernels import kernel
from wayfold.methods.traclass import radius
from wayfold.methods.traclass.grouping import group
from wayfold.methods.traclass.neighbours import ALL, Index
from wayfold.methods.traclass.parameters import TraclassParameters
from wayfold.methods.traclass.representatives import representative
from wayfold.methods.traclass.segments import Metric, Segments, as_lines, distance, line_at
from wayfold.progress import Progress, silent
from wayfold.tracks.ragged import offsets_of

HALVINGS = 3
MOST_PER_CLASS = 100  # Those of the most trajectories.
COMMON = 0.2  # The share of its class that a route needs in order to compete by gain.
LEEWAY = 3  # A route reaches this many times its eps. At eps it would fit only the segments that formed it.
COMPARED_POINTS = 64  # Of a representative.


@dataclass(frozen=True)
class Route:
    """A segment lies on it if it is within `reach` of a core. The other fields only describe it."""

    label: int
    reach: float
    cores: Floats  # (segments, 4)
    line: Floats = field(default_factory=lambda: np.empty((0, 2)))  # Its representative.
    founders: Ints = field(default_factory=lambda: np.empty(0, np.int64))  # The trajectories that formed it.
    gain: float | None = None


def find_routes(
    segments: Segments, labels: Ints, label: int, asked: TraclassParameters, progress: Progress = silent
) -> list[Route]:
    """Class-conscious grouping of one class, at a radius of its own. `labels` are those of trajectories."""
    classes, metric, min_lns = labels[segments.owners], Metric.of(asked), asked.min_lns
    if not len(own := segments[classes == label]):
        return []
    index, others = (
        Index(own.ends, metric, progress),
        Index(segments.ends[classes != label], metric, progress),
    )
    eps = asked.eps or radius.purest(index, others, asked)
    # Where one rival spoils a core, neither side need be counted to the end.
    enough_friends, enough_rivals = (min_lns, 1) if asked.purity == 1 else (ALL, ALL)
    fewest = radius.fewest_trajectories(min_lns, int(np.sum(labels == label)))
    for _ in range(1 if asked.eps else 1 + HALVINGS):
        friends = index.sizes(eps, enough_friends)
        cores = friends >= min_lns
        rivals = others.count(own.ends[cores], eps, enough_rivals)
        cores[cores] = friends[cores] >= asked.purity * (friends[cores] + rivals)
        routes = [
            Route(label, LEEWAY * eps, own.ends[rows[cores[rows]]], line, np.unique(own.owners[rows]))
            for rows in group(own, cores, metric, eps, fewest, progress).members()[:MOST_PER_CLASS]
            if len(line := representative(own.ends[rows], min_lns, eps / 2, metric.directed))
        ]
        if routes:
            return routes
        eps /= 2
    return []


def founded_by(routes: list[Route]) -> int:
    """The distinct trajectories that formed these routes."""
    return len(np.unique(np.concatenate([np.empty(0, np.int64), *(route.founders for route in routes)])))


def select(routes: list[Route], labels: Ints, described: Bools, metric: Metric) -> list[Route]:
    """In each class, the common routes whose separation gain is at least their median.

    Any other route is kept if it speaks for several trajectories that nothing else does. `described` marks
    those that a region of their class has. With no rivals, all routes are kept.
    """
    classes = np.array([route.label for route in routes])
    if len(set(classes)) < 2:
        return routes
    gains = separation_gains([route.line for route in routes], classes, metric)
    support, kept = np.array([len(route.founders) for route in routes]), np.zeros(len(routes), bool)
    for label in np.unique(classes):
        own = classes == label
        common = own & (support >= min(COMMON * int(np.sum(labels == label)), support[own].max()))
        kept |= common & (gains >= np.median(gains[common]))
    described = described.copy()
    for number in np.argsort(~kept, kind="stable"):
        kept[number] |= np.count_nonzero(~described[routes[number].founders]) >= radius.FEWEST_LINES
        described[routes[number].founders] |= kept[number]
    return [replace(routes[number], gain=float(gains[number])) for number in np.flatnonzero(kept)]


def separation_gains(lines: list[Floats], labels: Ints, metric: Metric) -> Floats:
    """Each line's mean distance to the lines of other classes."""
    lines = [
        line[np.linspace(0, len(line) - 1, min(len(line), COMPARED_POINTS)).astype(int)] for line in lines
    ]
    ends = np.vstack([np.hstack([line[:-1], line[1:]]) for line in lines])
    directed = _mean_nearest(as_lines(ends), offsets_of([len(line) - 1 for line in lines]), metric)
    gains: Floats = np.maximum(directed, directed.T).mean(axis=1, where=labels[:, None] != labels)
    return gains


@kernel()
def _mean_nearest(lines: Floats, offsets: Ints, metric: Metric) -> Floats:
    """From each line to each: the mean, by length, of its segments' distances to the other's nearest."""
    count = len(offsets) - 1
    means = np.zeros((count, count))
    for a in range(count):
        whole = lines[4, offsets[a] : offsets[a + 1]].sum()
        for i in range(offsets[a], offsets[a + 1]):
            for b in range(count):
                least = np.inf
                for j in range(offsets[b], offsets[b + 1]):
                    least = min(least, distance(line_at(lines, i), line_at(lines, j), metric))
                means[a, b] += least * lines[4, i] / whole
    return means
