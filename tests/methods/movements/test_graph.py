import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.methods.movements.plain import LETTERS, Plain, as_trips, lettered, route, sequences, wanderings
from wayfold.methods.movements.graph import build
from wayfold.methods.movements.mining import mine
from wayfold.methods.movements.search import Search
from wayfold.methods.movements.trips import MOVES, ROW, Trips

EXAMPLE = lettered(*["ABCD"] * 4, *["ABCE"] * 3, "FBCD", "FBCE", "FBG", "FBG", "ABG")
KINDS = st.sampled_from(["strict", "smoothed"])


def chances(graph, *words):
    return np.exp(graph.log_likelihoods(lettered(*words)))


def search(graph, origin, destination, ends="stop"):
    return Search(graph, marked(graph, origin), marked(graph, destination), ends)


def marked(graph, letters):
    return np.isin(graph.routes.keys, [np.dot(LETTERS[letter], [1, ROW]) for letter in letters])


def test_the_worked_example_has_its_likelihoods():
    found = chances(
        build(mine(EXAMPLE, 3), "strict"), "ABCD", "ABCE", "ABG", "FBCD", "FBCE", "FBG", "ABC", "DC"
    )
    assert found == pytest.approx([1 / 3, 1 / 4, 1 / 12, 2 / 27, 8 / 135, 1 / 5, 0, 0])


def test_a_movement_with_two_derivations_gets_their_sum():
    graph = build(mine(lettered("XAB", "XAB", "XABC", "YABC", "ZBC"), 2), "strict")
    assert chances(graph, "XAB", "XABC") == pytest.approx([2 / 3, 2 / 9 + 1 / 9])


def test_free_supply_is_shared_in_proportion_to_free_demand():
    """The authors' example: of 1,000, successors take 500 and 300, and 200 go to demands of 100 and 300.

    A cell has four sides, so their 200 leave by two steps that are each just short of frequent.
    """
    a, b, north, east, south, before = (0, 0), (1, 0), (1, 1), (2, 0), (1, -1), (-1, 0)
    ways = {(before, a, b, north): 500, (before, a, b, east): 200, (a, b, east): 100}
    ways |= {(a, b, south): 100, (a, b, a): 100}
    # Other trips make the steps from b frequent: back to a with a demand of 100, and south with 300.
    ways |= {(b, a): 150, (north, b, south): 100, (east, b, south): 100}
    trips = Trips.from_cells([way for way, count in ways.items() for _ in range(count)])
    routes = mine(trips, 150)
    graph, r1 = build(routes, "strict"), routes.following[np.searchsorted(routes.keys, 0), 0]
    assert (routes.support[r1], routes.free_demand[r1], routes.free_supply[r1]) == (1000, 300, 200)
    edges = slice(graph.offsets[r1], graph.offsets[r1 + 1])
    assert dict(zip(graph.step[edges], graph.probability[edges], strict=True)) == pytest.approx(
        {1: 0.5, 0: 0.3, 2: 0.05, 3: 0.15}
    )


@given(wanderings(), wanderings(6), st.integers(2, 4))
def test_strict_likelihoods_equal_those_of_the_graph_of_closed_routes(trips, others, min_sup):
    plain, asked = Plain(trips, min_sup), sorted({*sequences(trips), *sequences(others)})
    found = np.exp(build(mine(trips, min_sup), "strict").log_likelihoods(as_trips(asked)))
    assert found == pytest.approx([plain.probability(one) for one in asked])


@given(wanderings(), st.integers(2, 4), KINDS)
def test_probabilities_sum_to_one(trips, min_sup, transitions):
    graph = build(mine(trips, min_sup), transitions)
    assert np.bincount(graph.source, graph.probability, len(graph.stop)) + graph.stop == pytest.approx(1)
    if transitions == "strict" and not graph.opening.any():
        return
    # Every movement of under five steps, and every beginning of five.
    level, total = [(cell,) for cell in graph.routes.keys.tolist()], 0
    for steps in range(1, 6):
        level = [
            (*one, cell) for one in level for cell in (one[-1] + MOVES).tolist() if cell in graph.routes.keys
        ]
        total += np.exp(graph.log_likelihoods(as_trips(level), stopping=steps < 5)).sum()
    assert total == pytest.approx(1)
    everywhere = np.ones(len(graph.routes.keys), bool)
    assert Search(graph, everywhere, everywhere).total() == pytest.approx(1, abs=1e-3)


@given(wanderings(), st.integers(2, 4))
def test_smoothing_keeps_every_trip_that_was_made(trips, min_sup):
    assert np.isfinite(build(mine(trips, min_sup)).log_likelihoods(trips)).all()


def test_smoothing_remembers_where_a_trip_came_from():
    graph = build(mine(lettered(*["ABCD"] * 20, *["FBCE"] * 20), 3))
    usual, crossed = chances(graph, "ABCD", "ABCE")
    assert usual > 0.4 > 0.02 > crossed > 0


def test_a_long_movement_does_not_underflow():
    ladder = [(x, y) for x in range(3000) for y in ((0, 1), (1, 0))[x % 2]]
    graph = build(mine(Trips.from_cells([ladder, [(x, 0) for x in range(3000)]]), 3))
    assert -1e5 < graph.log_likelihoods(Trips.from_cells([ladder]))[0] < -1000


@pytest.mark.parametrize(
    ("origin", "alternatives", "expected"),
    [
        ("FB", "blocking", ["FBG", "FBCD"]),
        ("F", "blocking", ["FBG"]),
        ("FB", "detours", ["FBG", "FBCD", "FBCE"]),
        ("F", "detours", ["FBG", "FBCD", "FBCE"]),
    ],
)
def test_the_worked_example_answers_its_query(origin, alternatives, expected):
    asked = search(build(mine(EXAMPLE, 3), "strict"), origin, "DEG")
    found = asked.movements(3, alternatives=alternatives)
    assert [tuple(one.cells) for one in found] == [route(word) for word in expected]
    assert np.exp([one.log_likelihood for one in found]) == pytest.approx(
        [1 / 5, 2 / 27, 8 / 135][: len(found)]
    )
    assert asked.total() == pytest.approx(1 / 3)


def test_a_movement_gives_its_support_and_the_routes_that_it_is_made_of():
    graph = build(mine(EXAMPLE, 3), "strict")
    (whole,), (chained,) = (search(graph, origin, "D").movements() for origin in "AF")
    assert (whole.support, whole.stretches) == (4, [(0, 3, 4)])
    assert (chained.support, chained.stretches) == (None, [(0, 1, 4), (1, 3, 5)])


def test_passing_asks_only_that_the_destination_is_reached():
    graph = build(mine(EXAMPLE, 3), "strict")
    assert search(graph, "A", "C").movements() == []
    (found,) = search(graph, "A", "CD", "pass").movements()
    assert (tuple(found.cells), np.exp(found.log_likelihood)) == (route("ABC"), pytest.approx(7 / 12))


def test_rounding_a_corner_by_the_other_cell_is_no_other_movement():
    ways = [[(0, 0), (1, 0), corner, (2, 1), (3, 1)] for corner in ((2, 0), (1, 1))]
    graph = build(mine(Trips.from_cells(ways * 5), 3))
    keys = graph.routes.keys
    assert len(Search(graph, keys == keys[0], keys == keys[-1]).movements()) == 1


def test_the_origin_and_the_destination_may_overlap():
    graph = build(mine(lettered(*["ABCBA"] * 9), 3))
    assert tuple(search(graph, "A", "A").movements()[0].cells) == route("ABCBA")


@given(wanderings(), st.sampled_from(["detours", "blocking"]), st.sampled_from([0, 0.5, 0.8]))
def test_the_first_result_is_the_likeliest_and_the_others_differ_from_it(trips, alternatives, max_overlap):
    graph, made = build(mine(trips, 2)), sequences(trips)
    first, last = made[0][0], made[0][-1]
    found = Search(graph, graph.routes.keys == first, graph.routes.keys == last).movements(
        4, max_overlap, alternatives
    )
    rivals = as_trips([one for one in made if (one[0], one[-1]) == (first, last)])
    assert found[0].log_likelihood >= graph.log_likelihoods(rivals).max() - 1e-6
    steps = [list(zip(one.cells[:-1], one.cells[1:], strict=True)) for one in found]
    for i, later in enumerate(steps):
        assert (later[0][0], later[-1][1]) == (first, last)
        for earlier in steps[:i]:
            shares = (np.mean([step in b for step in a]) for a, b in ((later, earlier), (earlier, later)))
            assert min(shares) <= max_overlap
