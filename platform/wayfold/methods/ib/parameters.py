"""The parameters of an Information Bottleneck trial."""

from typing import Literal, TypeAlias

from pydantic import Field

from wayfold.methods.parameters import AT_THE_CUT, CutParameters, Parameters

Attribute: TypeAlias = Literal[
    "route", "location", "angle", "speed", "route+speed", "location+speed", "angle+speed"
]


class DensityParameters(Parameters):
    """Everything that decides the densities. Trials that agree on these share one stored set."""

    attribute: Attribute = Field(
        "route",
        description="What a trajectory is described by. A route is location and heading together",
    )
    bins: int = Field(32, ge=2, le=256, description="Grid cells along each axis")
    bandwidth: float | None = Field(
        None,
        ge=0.25,
        le=16,
        description="The smoothing kernel's width, in cells. Chosen from the data if unset",
    )
    weighting: Literal["progress", "distance", "time", "fix"] = Field(
        "progress",
        description="What makes one part of a trajectory count for more than another. "
        "Progress is distance without the jitter of a stop",
    )

    @property
    def factors(self) -> list[str]:
        """The attributes that `attribute` is the product of."""
        return self.attribute.split("+")

    def objection(self, trajectories: int, timed: bool) -> str | None:
        if self.weighting == "time" and not timed:
            return "has no times, so it cannot be weighted by time. Weigh by distance or by fix."
        return None


class IBParameters(CutParameters, DensityParameters):
    """Agglomerative Information Bottleneck clustering."""

    refine: bool = Field(
        True,
        description="After the cut, move each trajectory to the cluster that suits it best, and set strays aside",
        json_schema_extra=AT_THE_CUT,
    )
