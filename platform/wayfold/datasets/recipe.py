"""What a user may ask of `prepare`."""

import math
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from wayfold.datasets.options import Options, comma_separated
from wayfold.units import Duration, Length, Speed

Box = Annotated[list[float], BeforeValidator(comma_separated)]
Moment = Annotated[str, BeforeValidator(str)]


class Recipe(Options):
    trips: bool = Field(False, description="Split at gaps and stops, with thresholds chosen from the data")
    split_gap: Duration | None = Field(
        None, description="Split where more than this passes between two fixes"
    )
    split_stops: bool = Field(False, description="Split where the object stays in one place")
    stop_radius: Length | None = Field(None, description="How far an object may move during a stop")
    stop_duration: Duration | None = Field(None, description="How long a stop lasts at least")
    max_speed: Speed | None = Field(None, description="Drop the fixes that imply a greater speed")
    min_points: int | None = Field(None, ge=1, description="Drop trajectories with fewer points")
    min_length: Length | None = Field(None, description="Drop trajectories that travel less far")
    min_duration: Duration | None = Field(None, description="Drop trajectories that last less long")
    resample: Duration | None = Field(None, description="Replace the fixes with ones this far apart in time")
    bbox: Box | None = Field(None, description="Keep the fixes within west, south, east, north")
    since: Moment | None = Field(None, description="Keep the fixes at or after this time")
    until: Moment | None = Field(None, description="Keep the fixes before this time")
    where: str | None = Field(None, description="Keep the trajectories that match, such as label = 'elk'")

    @field_validator("bbox")
    @classmethod
    def _is_a_box(cls, box: list[float] | None) -> list[float] | None:
        if box is not None and (len(box) != 4 or not all(map(math.isfinite, box)) or box[1] > box[3]):
            raise ValueError("give west,south,east,north, such as -74.1,40.6,-73.9,40.8")
        return box

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not self.model_dump(exclude_defaults=True):
            raise ValueError(
                "Say what to do, such as --trips, --split-gap 20min, --max-speed 50 or --min-points 5"
            )
        return self

    @property
    def finds_stops(self) -> bool:
        return bool(self.trips or self.split_stops or self.stop_radius or self.stop_duration)

    @property
    def needing_times(self) -> list[str]:
        """The options in use that make no sense without times."""
        timeless = {"min_points", "min_length", "bbox", "where"}
        return [
            "--" + name.replace("_", "-") for name in self.model_dump(exclude_defaults=True, exclude=timeless)
        ]
