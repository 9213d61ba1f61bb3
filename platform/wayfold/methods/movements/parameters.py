"""The parameters of a run that mines frequent routes."""

from typing import Literal

from pydantic import Field, field_validator

from wayfold.methods.parameters import Parameters
from wayfold.units import Duration, Length
from wayfold.zones import Zone

DAY_MINUTES = 1440


class MovementParameters(Parameters):
    """Frequent routes for each time slice, from which the most likely movements are found."""

    cell: Length | None = Field(
        None,
        description="The side of a grid cell, in metres or the data's own unit. Chosen from the data if unset",
    )
    min_sup: int | None = Field(
        None,
        ge=2,
        description="How often a route must occur to be frequent. If unset, once in 1,000 trips of the period",
    )
    max_gap: Duration | None = Field(
        None,
        description="A gap or a stop longer than this, such as 20min, ends a trip. Chosen from the data if unset",
    )
    slice_minutes: int = Field(
        60, ge=1, le=DAY_MINUTES, description="The length of a time slice. It must divide a day"
    )
    timezone: Zone | None = Field(
        None,
        description="The zone of days and hours, such as Europe/Lisbon. If unset, the one given to ingest, or UTC",
    )
    transitions: Literal["smoothed", "strict"] = Field(
        "smoothed",
        description="Smoothed allows every step that a trip took. Strict chains frequent routes only",
    )
    holdout: float = Field(
        0.2, ge=0, le=0.5, description="The share of the data that validation tests on. 0 skips validation"
    )
    incremental: bool = Field(
        True, description="After an append, keep the last run's grid and mine only the slices that changed"
    )

    @field_validator("slice_minutes")
    @classmethod
    def _divides_a_day(cls, minutes: int) -> int:
        if DAY_MINUTES % minutes:
            raise ValueError("it must divide a day, as 15, 30, 60 and 180 do")
        return minutes

    def objection(self, trajectories: int, timed: bool) -> str | None:
        if self.max_gap and not timed:
            return "has no times, so it has no gaps. Leave max_gap unset."
        return None
