"""The definitions, applied directly to every substring. A route is a tuple of cell keys."""

from collections import Counter, defaultdict

import numpy as np
from hypothesis import strategies as st

from wayfold.methods.movements.trips import MOVES, Trips, columns_and_rows

# Cells for trips written as letters. B and C are junctions, and X and Y lead into A.
LETTERS = {"A": (0, 0), "B": (1, 0), "C": (2, 0), "D": (3, 0), "E": (2, 1), "F": (1, 1), "G": (1, -1)}
LETTERS |= {"X": (-1, 0), "Y": (0, 1), "Z": (1, 1)}


def lettered(*words):
    return Trips.from_cells([[LETTERS[letter] for letter in word] for word in words])


def route(word):
    return tuple(lettered(word).keys()[0].tolist())


def as_trips(routes):
    return Trips.from_cells([np.column_stack(columns_and_rows(np.array(one))) for one in routes])


def sequences(trips):
    keys, offsets = trips.keys()
    distinct = [tuple(part.tolist()) for part in np.split(keys, offsets[1:-1])]
    return [one for one, weight in zip(distinct, trips.weights, strict=False) for _ in range(weight)]


@st.composite
def wanderings(draw, most=14):
    """Trips in a yard of 3 by 2 cells, so that they overlap, loop and turn back, some of them repeated."""
    trips = []
    for _ in range(draw(st.integers(1, most))):
        cells = [(draw(st.integers(-1, 1)), draw(st.integers(-1, 0)))]
        for _ in range(draw(st.integers(1, 8))):
            x, y = cells[-1]
            near = [(x + 1, y), (x - 1, y), (x, -1 - y)]
            cells.append(draw(st.sampled_from([cell for cell in near if abs(cell[0]) < 2])))
        trips += [cells] * draw(st.sampled_from([1, 1, 1, 2, 4]))
    return Trips.from_cells(trips)


def listed(routes):
    """The closed routes that the fast miner found, in the form of `Plain.table`."""
    closed = routes.closed
    counts = np.column_stack(
        [closed.support, closed.free_demand, closed.free_supply, closed.starts, closed.ends]
    )
    table = {tuple(closed.cells(i).tolist()): tuple(row) for i, row in enumerate(counts.tolist())}
    assert len(table) == len(closed)
    return table


class Plain:
    def __init__(self, trips, min_sup):
        made = sequences(trips)
        every = Counter(one[i:j] for one in made for i in range(len(one)) for j in range(i + 2, len(one) + 1))
        self.sup = {one: count for one, count in every.items() if count >= min_sup}
        self.start = Counter(one[:j] for one in made for j in range(2, len(one) + 1))
        self.end = Counter(one[i:] for one in made for i in range(len(one) - 1))
        self.closed = [one for one in self.sup if self.closure(one) == one]

    def left(self, r):
        return [longer for move in MOVES.tolist() if (longer := (r[0] + move, *r)) in self.sup]

    def right(self, r):
        return [longer for move in MOVES.tolist() if (longer := (*r, r[-1] + move)) in self.sup]

    def closure(self, r, sides=("left", "right")):
        same = [one for side in sides for one in getattr(self, side)(r) if self.sup[one] == self.sup[r]]
        return self.closure(same[0], sides) if same else r

    def free(self, r):
        return [self.sup[r] - sum(self.sup[one] for one in side(r)) for side in (self.left, self.right)]

    def table(self):
        return {r: (self.sup[r], *self.free(r), self.start[r], self.end[r]) for r in self.closed}

    def moves(self, r):
        """The chance of stopping after a closed route, and each (next route, cells emitted, chance)."""
        edges = [
            (self.closure(one), self.closure(one, ["right"])[len(r) :], self.sup[one] / self.sup[r])
            for one in self.right(r)
        ]
        wanting = [
            (q, q[k:], demand)
            for q in self.closed
            for k in range(1, min(len(r), len(q)))
            if r[-k:] == q[:k] and (*r, q[k]) not in self.sup and self.sup[q[: k + 1]] == self.sup[q]
            if (demand := self.free(q)[0] - self.start[q]) > 0
        ]
        supply, wanted = self.free(r)[1] - self.end[r], sum(demand for *_, demand in wanting)
        edges += [(q, cells, supply / self.sup[r] * demand / wanted) for q, cells, demand in wanting]
        return (self.end[r] if wanted else self.free(r)[1]) / self.sup[r], edges

    def probability(self, movement):
        openings = {one: self.start[one] for one in self.sup if len(one) == 2 and self.start[one]}
        at = defaultdict(Counter)
        for one, count in openings.items():
            if movement[: len(r := self.closure(one))] == r:
                at[len(r)][r] += count / sum(openings.values())
        for i in range(len(movement)):
            for r, chance in at[i].items():
                for q, cells, onward in self.moves(r)[1]:
                    if movement[i : i + len(cells)] == cells:
                        at[i + len(cells)][q] += chance * onward
        return sum(chance * self.moves(r)[0] for r, chance in at[len(movement)].items())
