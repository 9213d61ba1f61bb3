"""The parameters of an Information Bottleneck trial."""

from typing import Literal

from pydantic import Field

from wayfold.methods.parameters import CutParameters, Parameters


class DensityParameters(Parameters):
    """Everything that decides the densities. Trials that agree on these share one stored set."""

    attribute: Literal["route", "location", "angle", "speed"] = Field(
        "route", description="What a trajectory is described by. A route is location and heading together"
    )
    bins: int = Field(32, ge=2, le=256, description="Grid cells along each axis")
    bandwidth: float = Field(1.0, ge=0.25, le=16, description="The smoothing kernel's width, in cells")
    weighting: Literal["distance", "time", "fix"] = Field(
        "distance", description="What makes one part of a trajectory count for more than another"
    )

    def objection(self, trajectories: int, timed: bool) -> str | None:
        if self.weighting == "time" and not timed:
            return "has no times, so it cannot be weighted by time. Weigh by distance or by fix."
        return None


class IBParameters(CutParameters, DensityParameters):
    """Agglomerative Information Bottleneck clustering."""
