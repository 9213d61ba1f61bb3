"""The regions, sub-routes and links of a training set, and how much of each any trajectory has."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csc_array, csr_array

from wayfold.arrays import Bools, Floats, Ints
from wayfold.methods.traclass import radius
from wayfold.methods.traclass.affinity import refine
from wayfold.methods.traclass.links import Link, Visits, find_links
from wayfold.methods.traclass.neighbours import Index
from wayfold.methods.traclass.parameters import TraclassParameters
from wayfold.methods.traclass.regions import covered, find_regions
from wayfold.methods.traclass.routes import Route, find_routes, founded_by, select
from wayfold.methods.traclass.segments import Metric, Segments, inside
from wayfold.progress import Progress, silent
from wayfold.tracks.ragged import offsets_of
from wayfold.tracks.resample import sample

QUERIES = 1000
MOST_SEGMENTS = 100_000  # Beyond this, patterns are sought in a sample of the trajectories.
FEWEST_STUDIED = 100  # Of each class.


@dataclass(frozen=True)
class Patterns:
    """The columns of a vector are the regions, then the routes, then the links."""

    metric: Metric
    boxes: Floats  # (regions, 4)
    box_labels: Ints
    routes: list[Route]
    links: list[Link]
    studied: int = 0  # The trajectories in which they were sought. A stored model does not keep this.

    def __len__(self) -> int:
        return len(self.boxes) + len(self.routes) + len(self.links)

    @property
    def labels(self) -> list[int]:
        """The class that each column is typical of."""
        of_routes = [route.label for route in self.routes]
        return [*self.box_labels.tolist(), *of_routes, *(of_routes[link[0]] for link in self.links)]

    def visits(self, segments: Segments, progress: Progress = silent) -> Visits:
        """A segment lies on a route if it is within the route's reach of one of its cores."""
        matches: dict[int, Ints] = {}
        for reach in {route.reach for route in self.routes}:
            cores = {n: route.cores for n, route in enumerate(self.routes) if route.reach == reach}
            groups = np.repeat(np.arange(len(cores)), [len(each) for each in cores.values()])
            index = Index(np.vstack(list(cores.values())), self.metric, progress)
            matches.update(zip(cores, index.meetings(segments.ends, reach, groups), strict=True))
        return Visits([matches[n] for n in range(len(self.routes))], segments.owners)

    def amounts(self, segments: Segments, visits: Visits, trajectories: int) -> csr_array:
        """(trajectories, columns): the segments in each region and on each route, and 1 for a link."""
        owners = segments.owners
        columns = [(np.empty(0, np.int64), np.empty(0))]
        for box in self.boxes.tolist():
            rows, enters, leaves = inside(segments.ends, tuple(box))
            columns.append((owners[rows], leaves - enters))
        users = [owners[rows] for rows in visits.matches]
        columns += [(rows, np.ones(len(rows))) for rows in (*users, *map(visits.followers, self.links))]
        rows, values = map(np.concatenate, zip(*columns, strict=True))
        starts = offsets_of([len(column) for column, _ in columns])[1:]
        amounts = csc_array((values, rows, starts), (trajectories, len(self)))
        amounts.sum_duplicates()
        return amounts.tocsr()


def studied(segments: Segments, labels: Ints, seed: int) -> Bools:
    """The trajectories to seek patterns in: all, or such a share of each class as has about `MOST_SEGMENTS`."""
    chosen, share = np.zeros(len(labels), bool), MOST_SEGMENTS / max(len(segments), 1)
    for label in range(labels.max() + 1):
        rows = np.flatnonzero(labels == label)
        chosen[rows[sample(len(rows), max(math.ceil(share * len(rows)), FEWEST_STUDIED), seed)]] = True
    return chosen


def find_patterns(
    segments: Segments, labels: Ints, asked: TraclassParameters, psi: int, progress: Progress = silent
) -> Patterns:
    """`labels` holds the class of each trajectory, numbered from 0."""
    metric, chosen, smallest = (
        Metric.of(asked),
        studied(segments, labels, asked.seed),
        np.bincount(labels).min(),
    )
    segments = Segments(segments.ends, np.cumsum(chosen)[segments.owners] - 1)[chosen[segments.owners]]
    labels = labels[chosen]
    psi = max(math.ceil(psi * np.bincount(labels).min() / smallest), min(psi, radius.FEWEST_LINES))
    if not len(segments):
        return Patterns(metric, np.empty((0, 4)), np.empty(0, np.int64), [], [], len(labels))
    index = Index(segments.ends, metric, progress)
    if not (eps := asked.eps):
        curve = radius.entropy_curve(index, asked.seed, QUERIES)
        eps = float(curve.eps[curve.best])
    refined = refine(segments, index, labels, eps)
    regions = find_regions(refined, labels, psi, eps, progress) if asked.variant == "rb-tb" else []
    regions.sort(key=lambda region: (region.label, -len(region.visitors)))
    described = np.zeros(len(labels), bool)
    for region in regions:
        described[region.visitors] |= labels[region.visitors] == region.label
    # Where classes cross, halving chops up a route that is pure as a whole. So each class has the better of the two.
    remaining, routes = [some[~covered(some, labels, regions)] for some in (refined, segments)], []
    for label in range(labels.max() + 1):
        routes += max(
            (find_routes(some, labels, label, asked, progress) for some in remaining), key=founded_by
        )
    routes = select(routes, labels, described, metric)
    boxes = np.array([region.box for region in regions]).reshape(-1, 4)
    patterns = Patterns(metric, boxes, np.array([region.label for region in regions], np.int64), routes, [])
    visits, links = patterns.visits(segments, progress), []
    for label in sorted({route.label for route in routes}):
        progress("links")
        own = [number for number, route in enumerate(routes) if route.label == label]
        fewest = radius.fewest_trajectories(asked.min_lns, int(np.sum(labels == label)))
        links += find_links(visits, own, labels == label, fewest, asked.commonness, asked.link_length)
    return replace(patterns, links=links, studied=len(labels))
