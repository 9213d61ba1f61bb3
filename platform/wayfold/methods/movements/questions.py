"""What can be asked of a model, and its answers. The commands, the API and the Python client share these."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from wayfold.records import Record
from wayfold.units import TimeKind

MOST_RESULTS = 50  # The search gives each a bit of a 64-bit number.
OVERLAP = "The share of its steps that a result may have in common with a better one"
PLACE = "A box as west,south,east,north, a point as x,y, or a polygon as well-known text"


class When(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    days: str | None = Field(None, description="Such as mon, sat,sun or mon-fri. All if unset")
    hours: str | None = Field(
        None, description="Such as 8-10 or 22-2, up to but not at the end. All if unset"
    )
    since: date | None = Field(None, description="The first date")
    until: date | None = Field(None, description="The date after the last")


class Question(When):
    origin: str = Field(description=PLACE)
    destination: str = Field(description=PLACE)
    k: int = Field(5, ge=1, le=MOST_RESULTS, description="The most movements to give")
    max_overlap: float = Field(0.8, ge=0, lt=1, description=OVERLAP)
    ends: Literal["stop", "pass"] = Field(
        "stop", description="Whether trips end in the destination or just reach it"
    )
    alternatives: Literal["detours", "blocking"] = Field(
        "detours", description="Take the best path through each route, or block the routes of each result"
    )


class PatternQuestion(When):
    place: str = Field(description=PLACE)
    relation: Literal["through", "from", "to"] = Field(
        "through", description="Whether the routes pass through the place, start at it or end at it"
    )
    k: int = Field(10, ge=1, le=MOST_RESULTS, description="The most routes to give")
    max_overlap: float = Field(0.8, ge=0, le=1, description=OVERLAP)


class Timetable(Record):
    """When a run's trips begin."""

    times: TimeKind
    timezone: str
    slice_minutes: int
    first: str | None = Field(description="The start of the first slice")
    last: str | None
    trips: list[list[int]] = Field(
        description="For each day from Monday, by the hour in which their slice begins"
    )


class Stretch(Record):
    """A frequent route inside a movement, by the indices of its first and last point."""

    first: int
    last: int
    support: int


class Movement(Record):
    path: list[list[float]] = Field(description="A point in each cell, in the dataset's coordinates")
    log_likelihood: float = Field(
        description="The natural log of the probability that a trip takes just these cells"
    )
    share: float = Field(description="That probability among the trips from the origin to the destination")
    share_of_listed: float = Field(description="The same among the movements of this answer")
    length: float = Field(description="In metres, or in the unit of planar data")
    support: int | None = Field(description="How often all of it was travelled, if that is frequent")
    routes: list[Stretch]


class Answer(Record):
    trips: int = Field(description="In the period")
    min_sup: int = Field(description="How often a route must occur in the period to be frequent")
    reason: str | None = Field(None, description="Why the answer is empty")


class Likely(Answer):
    movements: list[Movement] = Field([], description="The likeliest first")
    geographic: bool = Field(description="Whether the paths are longitudes and latitudes")
    direct_trips: int = Field(
        0, description="The period's trips that begin in the origin and end in the destination"
    )


class Pattern(Record):
    """A closed frequent route."""

    path: list[list[float]]
    length: float
    support: int
    free_demand: int = Field(description="Those that enter it other than from a frequent route")
    free_supply: int = Field(description="Those that leave it other than into a frequent route")


class Patterns(Answer):
    cells: list[list[list[float]]] = Field([], description="The corners of the place's first few cells")
    matching: int = Field(0, description="All the closed routes there, near copies included")
    patterns: list[Pattern] = Field([], description="Those with most support times steps first")
