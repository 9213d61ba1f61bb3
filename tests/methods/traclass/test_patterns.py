from itertools import pairwise, product

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.methods.traclass import plain
from wayfold.methods.traclass import quantising
from wayfold.methods.traclass.affinity import affinity, refine
from wayfold.methods.traclass.links import Visits, find_links
from wayfold.methods.traclass.neighbours import Index
from wayfold.methods.traclass.parameters import TraclassParameters
from wayfold.methods.traclass.patterns import Patterns
from wayfold.methods.traclass.regions import Region, covered, find_regions, merged
from wayfold.methods.traclass.routes import Route, find_routes, select, separation_gains
from wayfold.methods.traclass.segments import Metric, Segments

SEEDS = st.integers(0, 10**6)


def dashes(*groups, count=50):
    """For each (class, x, y), `count` short segments in the unit square there, each its own trajectory."""
    rng = np.random.default_rng(0)
    starts = np.vstack([rng.uniform(0.1, 0.8, (count, 2)) + corner for _, *corner in groups])
    labels = np.repeat([label for label, *_ in groups], count)
    return Segments(np.hstack([starts, starts + 0.1]), np.arange(len(starts))), labels


def lanes(heights, x=(0, 10)):
    return np.array([[x[0], y, x[1], y] for y in heights], float)


@settings(max_examples=15)
@given(SEEDS, st.floats(0.05, 6))
def test_affinity_counts_each_near_segment_once(seed, eps):
    segments, classes = plain.scattered(seed, 300), np.arange(300) % 3
    points = np.vstack(
        [segments.ends[:20, :2].repeat(2, axis=0), np.random.default_rng(seed).uniform(-5, 25, (40, 2))]
    )
    near = (
        shapely.distance(
            shapely.points(points)[:, None], shapely.linestrings(segments.ends.reshape(-1, 2, 2))
        )
        <= eps
    )
    assert np.array_equal(
        affinity(Index(segments.ends, Metric()), classes, 3, points, eps), near @ np.eye(3)[classes]
    )


@pytest.mark.parametrize("rivals", [2, 2000])
def test_a_segment_is_halved_towards_the_change_of_class(rivals):
    segments = Segments(
        np.vstack([lanes([0], (0, 16)), lanes(np.linspace(0.1, 0.2, rivals), (13.5, 16))]),
        np.arange(1 + rivals),
    )
    refined = refine(segments, Index(segments.ends, Metric()), np.array([0] + [1] * rivals), eps=1)
    assert refined.ends[refined.owners == 0][:, [0, 2]].tolist() == [
        [0, 8],
        [8, 12],
        [12, 13],
        [13, 14],
        [14, 16],
    ]
    assert np.bincount(refined.owners).tolist() == [5] + [1] * rivals


@settings(max_examples=15)
@given(SEEDS, st.lists(st.integers(1, 128), min_size=2, max_size=2))
def test_the_lattice_weighs_segments_by_their_length_inside(seed, corner):
    ends, classes = plain.scattered(seed).ends, np.arange(40) % 2
    sums = quantising.lattice_sums(ends, classes, 2, (2.0, 3.0, 18.0, 11.0))
    shares = plain.shares_inside(ends, (2, 3, 2 + corner[0] / 8, 3 + corner[1] / 16))
    assert sums[corner[0], corner[1]] == pytest.approx(np.bincount(classes, shares), abs=1e-9)


def test_the_cost_of_a_cut_worked_by_hand():
    segments, labels = dashes((0, 0, 0), (1, 1, 0))
    sums = quantising.lattice_sums(segments.ends, labels, 2, (0.0, 0.0, 2.0, 1.0))
    (_, cut, _), up = quantising.best_cuts(sums)
    assert up.tolist() == [0, 128]
    assert quantising.cell_bits(sums, 0, 128, 0, 128) == pytest.approx(103.3291, abs=1e-4)
    assert quantising.grid_bits(1, 0) == pytest.approx(7.9887, abs=1e-4)
    halves = quantising.cell_bits(sums, 0, cut, 0, 128) + quantising.cell_bits(sums, cut, 128, 0, 128)
    assert halves == pytest.approx(5.6724, abs=1e-4)


def test_a_checkerboard_gives_its_four_squares():
    segments, labels = dashes((0, 0, 0), (1, 1, 0), (1, 0, 1), (0, 1, 1))
    regions = find_regions(segments, labels, psi=5, eps=0.01)
    squares = sorted((*np.floor(np.reshape(one.box, (2, 2)).mean(axis=0)), one.label) for one in regions)
    assert squares == [(0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0)]
    assert covered(segments, labels, regions).all()
    assert not covered(segments, 1 - labels, regions).any()


def test_mixed_or_thin_places_are_no_regions():
    assert find_regions(*dashes((0, 0, 0), (1, 0, 0)), psi=5, eps=0.1) == []
    assert find_regions(*dashes((0, 0, 0), (1, 1, 0)), psi=51, eps=0.1) == []


def test_data_of_no_height_has_regions():
    ends = np.vstack([lanes([5] * 20, (0, 1)), lanes([5] * 20, (2, 3))])
    regions = find_regions(Segments(ends, np.arange(40)), np.arange(40) // 20, psi=3, eps=0.5)
    assert [(one.label, one.box[3] - one.box[1]) for one in regions] == [
        (0, pytest.approx(1)),
        (1, pytest.approx(1)),
    ]


@pytest.mark.parametrize(
    ("strays", "boxes"), [([20, 21], [(0, 0, 2, 1), (0, 1, 1, 2)]), ([22, 23], [(1, 0, 2, 1), (0, 0, 1, 2)])]
)
def test_regions_merge_into_rectangles_unless_minor_classes_add_up(strays, boxes):
    labels, own = np.repeat([0, 1], [20, 4]), list(range(20))
    cells = [((0, 0, 1, 1), [*own, 20, 21]), ((1, 0, 2, 1), own + strays), ((0, 1, 1, 2), own)]
    found = merged([Region(box, 0, np.array(visitors)) for box, visitors in cells], labels, psi=3)
    assert {one.box for one in found} == set(boxes)


@pytest.mark.parametrize(("purity", "heights"), [(1, [0.2]), (0.8, [0.2, 10.2])])
def test_a_rival_in_the_neighbourhood_spoils_a_route(purity, heights):
    ends = lanes([0, 0.1, 0.2, 0.3, 0.4, 10, 10.1, 10.2, 10.3, 10.4, 10.25])
    asked = TraclassParameters(eps=1, purity=purity)
    routes = find_routes(Segments(ends, np.arange(11)), np.arange(11) // 10, 0, asked)
    assert [route.line[0, 1] for route in routes] == pytest.approx(heights)


def test_separation_gain_equals_the_plain_one():
    lines, labels = list(np.random.default_rng(0).uniform(0, 9, (5, 4, 2))), np.array([0, 0, 1, 1, 2])

    def h(a, b):
        a, b = ([np.hstack(step) for step in pairwise(line)] for line in (a, b))
        return np.average(
            plain.distances(a, b, Metric()).min(axis=1), weights=[np.hypot(*(s[2:] - s[:2])) for s in a]
        )

    expected = [
        np.mean([max(h(a, b), h(b, a)) for b, other in zip(lines, labels, strict=True) if other != label])
        for a, label in zip(lines, labels, strict=True)
    ]
    assert separation_gains(lines, labels, Metric()) == pytest.approx(expected)


@pytest.mark.parametrize(("founders", "kept"), [([0, 1, 2], [9, 0]), ([3, 4, 5], [1, 9, 0])])
def test_the_route_near_a_rival_goes_unless_its_trajectories_have_no_other(founders, kept):
    def route(label, y, trajectories):
        return Route(label, 1, lanes([y]), lanes([y]).reshape(2, 2), np.array(trajectories))

    routes = [route(0, 1, founders), route(0, 9, [0, 1, 2]), route(1, 0, [6, 7, 8])]
    assert [one.line[0, 1] for one in select(routes, np.arange(9) // 6, np.zeros(9, bool), Metric())] == kept


@given(st.lists(st.lists(st.integers(0, 3), max_size=6), min_size=1, max_size=8))
def test_links_are_the_common_subsequences(journeys):
    def having(link):
        return [n for n, rest in enumerate(map(iter, journeys)) if all(route in rest for route in link)]

    visited, owners = np.concatenate(journeys), np.repeat(np.arange(len(journeys)), list(map(len, journeys)))
    visits = Visits([np.flatnonzero(visited == route) for route in range(4)], owners)
    for link in product(range(4), repeat=3):
        assert visits.followers(link).tolist() == having(link)
    expected = {(0,), (1,)}
    for link in [(0, 1), (1, 0), (0, 1, 0), (1, 0, 1)]:
        least = max(2, 0.6 * min(len(having(link[1:])), len(having(link[:-1]))))
        if {link[1:], link[:-1]} <= expected and len(having(link)) >= least:
            expected.add(link)
    assert {(0,), (1,), *find_links(visits, [0, 1], np.ones(len(journeys), bool), 2, 0.6, 3)} == expected


def test_amounts_worked_by_hand():
    routes = [Route(0, 1.0, lanes([0, 0.5])), Route(0, 2.0, lanes([20]))]
    patterns = Patterns(Metric(), np.array([[5.0, -1, 20, 2]]), np.array([0]), routes, [(0, 1), (1, 0)])
    segments = Segments(lanes([0.2, 1.4, 21.5, 21.5, 1.6]), np.array([0, 0, 0, 2, 2]))
    amounts = patterns.amounts(segments, patterns.visits(segments), 3)
    assert amounts.toarray().tolist() == [[1, 2, 1, 1, 0], [0] * 5, [0.5, 0, 1, 0, 0]]
