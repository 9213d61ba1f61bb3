"""The parameters of a flow map."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from wayfold.methods.parameters import Parameters
from wayfold.units import Duration, Length
from wayfold.zones import Zone

LEAST_RADIUS, MOST_RADIUS = 1e-9, 1e15


def _workable(radius: float) -> float:
    if not LEAST_RADIUS <= radius <= MOST_RADIUS:
        raise ValueError(f"give a radius from {LEAST_RADIUS:g} to {MOST_RADIUS:g}")
    return radius


Radius = Annotated[Length, AfterValidator(_workable)]


class FlowParameters(Parameters):
    """A flow map: the trajectories summarised as counted moves between cells."""

    radius: Radius | None = Field(
        None,
        description="A cell's radius, in metres or the data's unit. A thirtieth of the data's diagonal if unset",
    )
    angle: float = Field(30, gt=0, le=180, description="A turn of this many degrees draws a cell towards it")
    stop_duration: Duration | None = Field(
        None, description="So does a stop of this many seconds. Chosen from the data if unset"
    )
    by: Literal["none", "hour", "weekday", "month"] = Field(
        "none", description="Count moves apart by when they begin"
    )
    timezone: Zone = Field("UTC", description="The zone of those hours, weekdays or months")
