"""The model of one period, which answers questions in the dataset's own coordinates."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from wayfold.arrays import Ints
from wayfold.methods.movements.graph import Graph, Transitions, build
from wayfold.methods.movements.mining import mine
from wayfold.methods.movements.questions import (
    Likely,
    Movement,
    Pattern,
    PatternQuestion,
    Patterns,
    Question,
    Stretch,
)
from wayfold.methods.movements.regions import Ground, Region
from wayfold.methods.movements.search import Search, admit
from wayfold.methods.movements.trips import Trips
from wayfold.tracks import Tracks
from wayfold.tracks.measure import lengths

OUTLINED_CELLS = 100


class Model:
    """`empty` says why there are no trips, if there are none."""

    def __init__(
        self,
        ground: Ground,
        trips: Trips,
        min_sup: int | None = None,
        transitions: Transitions = "smoothed",
        empty: str = "There are no trips.",
    ) -> None:
        self.ground, self.trips, self._empty = ground, trips.count, empty
        self.routes = mine(trips, min_sup, ground.cells.key)
        self._transitions, keys = transitions, self.routes.keys
        ends = np.searchsorted(keys, trips.first), np.searchsorted(keys, trips.lasts())
        self._joining = csr_array((trips.weights, ends), (len(keys), len(keys)))  # By first and last cell.

    @cached_property
    def graph(self) -> Graph:
        return build(self.routes, self._transitions)

    def likely(self, question: Question) -> Likely:
        origin, no_origin = self._cells(question.origin, "origin")
        destination, no_destination = self._cells(question.destination, "destination")
        answer = Likely(
            trips=self.trips,
            min_sup=self.routes.min_sup,
            geographic=self.ground.geographic,
            reason=no_origin or no_destination,
        )
        if answer.reason:
            return answer
        keys = self.routes.keys
        search = Search(self.graph, np.isin(keys, origin), np.isin(keys, destination), question.ends)
        found = search.movements(question.k, question.max_overlap, question.alternatives)
        if not found:
            return answer.model_copy(update={"reason": self._unreachable()})
        listed = np.logaddexp.reduce([one.log_likelihood for one in found])
        with np.errstate(divide="ignore"):
            total = max(np.log(search.total()), listed)
        direct = int(search.origin @ (self._joining @ search.destination))
        movements = [
            Movement(
                path=(path := self.ground.path(one.cells)),
                log_likelihood=one.log_likelihood,
                share=np.exp(one.log_likelihood - total),
                share_of_listed=np.exp(one.log_likelihood - listed),
                length=self._length(path),
                support=one.support,
                routes=[
                    Stretch(first=first, last=last, support=count) for first, last, count in one.stretches
                ],
            )
            for one in found
        ]
        return answer.model_copy(update={"movements": movements, "direct_trips": direct})

    def patterns(self, question: PatternQuestion) -> Patterns:
        cells, reason = self._cells(question.place, "place")
        closed = self.routes.closed
        keys, begins = closed.spelt
        passed = np.concatenate([[0], np.cumsum(np.isin(keys, cells))])
        first = begins + closed.steps * (question.relation == "to")
        last = begins + closed.steps * (question.relation != "from")
        matching = np.flatnonzero(passed[last + 1] > passed[first])
        ranked = matching[np.argsort(-(closed.support * closed.steps)[matching], kind="stable")]
        best = self._distinct(ranked, question.k, question.max_overlap)
        if not reason and not best:
            reason = (
                "Frequent routes pass through the place, but they start and end only where traffic joins or leaves."
                if passed[-1]
                else f"No route through the place occurs {self.routes.min_sup:,} times in the period."
            )
        outlined = np.searchsorted(self.ground.cells.key, cells[:OUTLINED_CELLS])
        return Patterns(
            trips=self.trips,
            min_sup=self.routes.min_sup,
            reason=reason,
            cells=self.ground.corners[outlined].tolist(),
            matching=len(matching),
            patterns=[
                Pattern(
                    path=(path := self.ground.path(closed.cells(route))),
                    length=self._length(path),
                    support=closed.support[route],
                    free_demand=closed.free_demand[route],
                    free_supply=closed.free_supply[route],
                )
                for route in best
            ],
        )

    def _distinct(self, ranked: Ints, k: int, max_overlap: float) -> list[int]:
        """Most closed routes differ from another by a cell or two."""
        routes, count = self.routes, len(self.routes.keys)
        rule = (routes.neighbours, np.zeros(count, np.int64), np.zeros((count, 4), np.int64), max_overlap)
        chosen: list[int] = []
        for route in ranked.tolist():
            if admit(np.searchsorted(routes.keys, routes.closed.cells(route)), len(chosen), *rule):
                chosen.append(route)
            if len(chosen) == k:
                break
        return chosen

    def _cells(self, text: str, name: str) -> tuple[Ints, str | None]:
        """The cells of a place, and why they lead to no answer if that is plain already."""
        cells = self.ground.touching(Region.parse(text, name, self.ground.geographic))
        if not self.trips:
            return cells, self._empty
        if not len(cells):
            extent = self.ground.extent_in_words()
            return (
                cells,
                f"The {name} is outside the data: no trip touches it. The trips lie within {extent}.",
            )
        if not np.isin(cells, self.routes.keys).any():
            return cells, f"No trip of the period touches the {name}. Widen it, or the period."
        return cells, None

    def _unreachable(self) -> str:
        means, advice = f"steps that the period's {self.trips:,} trips took", ""
        if self._transitions == "strict":
            means, advice = "the period's frequent routes", ", or run with transitions=smoothed"
        return f"The destination cannot be reached from the origin by {means}. Widen the places or the period{advice}."

    def _length(self, path: list[list[float]]) -> float:
        return float(lengths(Tracks.from_arrays([path], self.ground.geographic))[0])
