"""The client's actions on likely movements."""

from collections.abc import Iterable
from typing import Any

from wayfold.client.runs import Run, RunActions
from wayfold.client.session import name_of
from wayfold.validation import validated
lazy from wayfold.methods.movements.questions import Likely, PatternQuestion, Patterns, Question, Timetable
lazy from wayfold.runs.movements import stored


def _as_text(values: dict[str, Any]) -> dict[str, Any]:
    """Lists and Shapely geometries as the command line would give them. Hours such as (8, 10) are one range."""
    texts = dict(values)
    for name in values.keys() & {"origin", "destination", "place", "days", "hours"}:
        if isinstance(value := values[name], Iterable) and not isinstance(value, str):
            pair = name == "hours" and isinstance(value, tuple)
            texts[name] = ("-" if pair else ",").join(map(str, value))
        elif value is not None:
            texts[name] = str(value)
    return texts


class MovementActions(RunActions):
    def likely(self, run: str | Run, origin: Any, destination: Any, **options: Any) -> Likely:
        """The k most likely distinct movements between two places, by a run of `movements`.

        A place is a box (west, south, east, north), a point (x, y) or a Shapely geometry. The options are `days`,
        `hours`, `since`, `until`, `k`, `max_overlap`, `ends` and `alternatives`.
        """
        question = validated(Question, _as_text(options | {"origin": origin, "destination": destination}))
        return stored.model(self.engine, name_of(run), question).likely(question)

    def patterns(self, run: str | Run, place: Any, **options: Any) -> Patterns:
        """The frequent routes at a place. The options are `relation`, `k`, `max_overlap` and those of the period."""
        question = validated(PatternQuestion, _as_text(options | {"place": place}))
        return stored.model(self.engine, name_of(run), question).patterns(question)

    def timetable(self, run: str | Run) -> Timetable:
        """How many of a run's trips begin in each hour of the week."""
        return stored.timetable(self.engine, name_of(run))
