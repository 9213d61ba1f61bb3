"""Routes that question a model of frequent routes. They store nothing."""

from wayfold.methods.movements.questions import Likely, PatternQuestion, Patterns, Question, Timetable
from wayfold.web.api.routing import Named, Routes, client

api = Routes("Movements")


@api.on("GET", "/runs/<name>/likely")
def likely(path: Named, query: Question) -> Likely:
    """The most likely distinct movements from an origin to a destination in a period."""
    return client().likely(path.name, **dict(query))


@api.on("GET", "/runs/<name>/patterns")
def patterns(path: Named, query: PatternQuestion) -> Patterns:
    """The frequent routes of a period that start at a place, end at it or pass through it."""
    return client().patterns(path.name, **dict(query))


@api.on("GET", "/runs/<name>/timetable")
def timetable(path: Named) -> Timetable:
    """How many trips begin in each hour of the week."""
    return client().timetable(path.name)
