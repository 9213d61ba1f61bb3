"""A finished run's model, read back, and the models of the periods that were asked about lately."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, Engine

from wayfold.arrays import Ints
from wayfold.methods.movements.cells import Cells
from wayfold.methods.movements.clock import Clock
from wayfold.methods.movements.grid import Grid
from wayfold.methods.movements.model import Model
from wayfold.methods.movements.parameters import MovementParameters
from wayfold.methods.movements.periods import Period
from wayfold.methods.movements.questions import Timetable, When
from wayfold.methods.movements.regions import Ground
from wayfold.runs.methods import require_method
from wayfold.runs.movements.slices import WHOLE, read_trips
from wayfold.store import movements, runs
from wayfold.store.caching import cached
from wayfold.store.movements import Slice


@dataclass(frozen=True, eq=False)
class Stored:
    run_id: int
    parameters: MovementParameters
    ground: Ground
    clock: Clock
    slices: list[Slice]
    numbers: Ints

    @classmethod
    def read(cls, connection: Connection, run_id: int) -> Stored:
        model = movements.model(connection, run_id)
        cells = Cells(*(np.array(column, np.int64) for column in movements.cells(connection, run_id)))
        slices = [one for one in movements.slices(connection, run_id) if one.slice != WHOLE]
        numbers = np.array([one.slice for one in slices], np.int64)
        parameters = MovementParameters.among(model.asked)
        return cls(
            run_id, parameters, Ground(Grid(**model.grid), cells), Clock(**model.clock), slices, numbers
        )

    def why_empty(self, period: Period) -> str:
        if not self.slices:
            return "No trajectory leaves its first cell, so the run has no trips. Run it with a smaller cell."
        first, last = self.slices[0].period, self.slices[-1].period
        zone = f", {self.clock.timezone}" if self.clock.times == "absolute" else ""
        return (
            self.clock.objection(period)
            or f"No trip begins in that period. The slices are {first} to {last}{zone}."
        )


def model(engine: Engine, name: str, when: When) -> Model:
    period = Period.parse(when.days, when.hours, when.since, when.until)
    with engine.connect() as connection:
        stored = _named(connection, name)
        numbers = stored.numbers[stored.clock.within(period, stored.numbers)]
        return _merged(
            connection, stored, tuple(numbers.tolist()), "" if len(numbers) else stored.why_empty(period)
        )


def timetable(engine: Engine, name: str) -> Timetable:
    with engine.connect() as connection:
        stored = _named(connection, name)
    clock, slices = stored.clock, stored.slices
    hours = np.bincount(clock.hours_of_week(stored.numbers), [one.trips for one in slices], 7 * 24)
    return Timetable(
        times=clock.times,
        timezone=clock.timezone,
        slice_minutes=clock.seconds // 60,
        first=slices[0].period if slices else None,
        last=slices[-1].period if slices else None,
        trips=hours.astype(np.int64).reshape(7, 24).tolist(),
    )


def _named(connection: Connection, name: str) -> Stored:
    return _stored(connection, require_method(runs.finished(connection, name), "movements", "routes").id)


_stored = cached(8)(Stored.read)


@cached(16)
def _merged(connection: Connection, stored: Stored, numbers: tuple[int, ...], empty: str) -> Model:
    trips = read_trips(connection, stored.run_id, numbers)
    return Model(stored.ground, trips, stored.parameters.min_sup, stored.parameters.transitions, empty)
