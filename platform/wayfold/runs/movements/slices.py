"""Mining time slices on the workers, and the form in which they are stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Engine

from wayfold.arrays import Arrays
from wayfold.methods.movements.clock import Clock
from wayfold.methods.movements.mining import mine, usual_support
from wayfold.methods.movements.routes import Routes
from wayfold.methods.movements.trips import Trips, columns_and_rows, pack
from wayfold.queueing.attempt import Attempt
from wayfold.queueing.fanout import spread
from wayfold.store import movements
from wayfold.store.movements import Slice

WHOLE = -(1 << 62)  # The number of the row that holds the routes of all slices together.
PART_STEPS, STEPS_PER_SLICE = 1_000_000, 10_000  # Even a tiny slice takes about as long as so many steps.
TRIP_COLUMNS = {
    "trip_firsts": ("first", "<i8"),
    "trip_sizes": ("sizes", "<i4"),
    "trip_weights": ("weights", "<i4"),
    "trip_steps": ("steps", "u1"),
}


@dataclass(frozen=True)
class Mined:
    listed: Slice
    contents: dict[str, Any]

    @classmethod
    def of(cls, number: int, clock: Clock, trips: Trips, routes: Arrays) -> Mined:
        """`routes` is what `packed` gives. The row for all slices keeps no trips of its own."""
        kept = (Trips.joined([]) if number == WHOLE else trips).packed()
        contents = {
            column: kept[name].astype(kind).tobytes() for column, (name, kind) in TRIP_COLUMNS.items()
        }
        contents |= {"routes": routes["table"].tobytes(), "route_steps": routes["steps"].tobytes()}
        min_sup, size = int(routes["min_sup"][0]), sum(map(len, contents.values()))
        listed = Slice(
            number, "all", None, None, trips.count, trips.visits, min_sup, routes["table"].shape[1], size
        )
        if number != WHOLE and clock.times != "absent":
            listed = listed._replace(
                period=clock.name(number), start_t=clock.start(number), end_t=clock.start(number + 1)
            )
        return cls(listed, contents | {"slice": number})


def packed(routes: Routes) -> dict[str, NDArray[Any]]:
    """The closed routes as the view `analytics.routes` reads them: a row of integers for each of seven fields."""
    closed = routes.closed
    places = *columns_and_rows(closed.text.first[closed.spelling]), closed.text.offsets[closed.spelling]
    table = np.array([*places, closed.steps, closed.support, closed.free_demand, closed.free_supply], "<i4")
    return {"table": table, "steps": pack(closed.text.steps), "min_sup": np.array([routes.min_sup])}


def read_trips(connection: Connection, run_id: int, numbers: Sequence[int]) -> Trips:
    parts = []
    for number, *columns in movements.trips(connection, run_id, numbers):
        arrays = {
            name: np.frombuffer(raw, kind)
            for (name, kind), raw in zip(TRIP_COLUMNS.values(), columns, strict=True)
        }
        parts.append(Trips.unpacked(arrays | {"slices": np.full(len(arrays["first"]), number)}))
    return Trips.joined(parts)


def mine_slices(attempt: Attempt, trips: Trips, clock: Clock, min_sup: int | None) -> list[Mined]:
    """`trips` are distinct, and so sorted by slice."""
    slices = trips.by_slice()
    if not slices:
        return []
    work = np.cumsum([len(one.steps) + STEPS_PER_SLICE for one in slices.values()]) // PART_STEPS
    rows = np.cumsum([0, *map(len, slices.values())])[np.flatnonzero(np.diff(work, prepend=-1, append=-1))]
    least = 3 if clock.times == "absent" else 2  # Without times, the one slice is the whole.
    parts = [{"rows": edges, "min_sup": min_sup, "least": least} for edges in pairwise(rows.tolist())]
    found: dict[int, dict[str, NDArray[Any]]] = {number: {} for number in slices}
    for result in spread(attempt, "mining slices", mine_part, parts, trips.packed()):
        for key, array in result.items():
            number, name = key.split()
            found[int(number)][name] = array
    return [Mined.of(number, clock, slices[number], routes) for number, routes in found.items()]


def mine_part(engine: Engine, part: dict[str, Any], shared: Arrays) -> dict[str, NDArray[Any]]:
    return {
        f"{number} {name}": array
        for number, trips in Trips.unpacked(shared).between(*part["rows"]).by_slice().items()
        for name, array in packed(mine(trips, part["min_sup"] or usual_support(trips, part["least"]))).items()
    }
