"""Which distance to measure, and its settings. Every method that compares whole trajectories shares these."""

from typing import Literal

from pydantic import Field

from wayfold.methods.parameters import Parameters
from wayfold.units import Duration, LengthOrZero

Distance = Literal[
    "start",
    "end",
    "start+end",
    "checkpoints",
    "timed-checkpoints",
    "route",
    "route+dynamics",
    "coincidence",
    "dtw",
    "frechet",
    "hausdorff",
    "hausdorff-fixes",
    "sspd",
    "lcss",
    "edr",
    "erp",
]

# The distances that need times, each with the nearest one that does not.
WITHOUT_TIMES = {"timed-checkpoints": "checkpoints", "route+dynamics": "route", "coincidence": "dtw"}
SETTINGS = {
    "route": ["spacing"],
    "route+dynamics": ["time_step"],
    "lcss": ["tolerance"],
    "edr": ["tolerance"],
    "erp": ["gap_x", "gap_y"],
}
FARTHEST = 1e12


class DistanceParameters(Parameters):
    """Lengths are in metres, or in a planar dataset's own unit."""

    distance: Distance = Field("checkpoints", description="How two trajectories are compared")
    checkpoints: int = Field(
        10, ge=0, le=1000, description="For check points: how many lie between the start and the end"
    )
    spacing: LengthOrZero | None = Field(
        None,
        description="First resample each trajectory at this spacing, such as 200m; 0 keeps its fixes. "
        "If unset, only route resamples, at the usual step",
    )
    time_step: Duration | None = Field(
        None,
        description="For route+dynamics: the time between comparisons. The usual interval if unset",
    )
    tolerance: LengthOrZero | None = Field(
        None,
        description="For lcss and edr: fixes this close match. The usual step if unset",
    )
    gap_x: float | None = Field(
        None,
        ge=-FARTHEST,
        le=FARTHEST,
        description="For erp: the longitude or x of the point that a skipped fix is measured to. "
        "The data's centre if unset",
    )
    gap_y: float | None = Field(
        None, ge=-FARTHEST, le=FARTHEST, description="For erp: that point's latitude or y"
    )

    @property
    def uses_times(self) -> bool:
        return self.distance in WITHOUT_TIMES

    @property
    def unsettled(self) -> list[str]:
        """The settings that the distance uses and that are yet to be chosen from the data."""
        return [name for name in SETTINGS.get(self.distance, ()) if getattr(self, name) is None]

    def objection(self, trajectories: int, timed: bool) -> str | None:
        if self.uses_times and not timed:
            return (
                f"has no times, which the distance {self.distance} needs. "
                f"Use distance={WITHOUT_TIMES[self.distance]} instead."
            )
        return super().objection(trajectories, timed)
