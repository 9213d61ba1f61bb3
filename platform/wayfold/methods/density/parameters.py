"""The parameters of an OPTICS trial."""

from typing import Self

from pydantic import Field, model_validator

from wayfold.methods.distances.parameters import DistanceParameters
from wayfold.methods.parameters import Parameters
from wayfold.units import LengthOrZero

SAMPLE = 10_000


class OpticsCut(Parameters):
    """Where to cut a reachability plot."""

    cut: LengthOrZero | None = Field(
        None, description="Trajectories this close are linked into clusters. Chosen from the data if unset"
    )


class OpticsParameters(OpticsCut, DistanceParameters):
    """Density-based clustering: groups of similar trajectories of any size, with the rest left as noise."""

    min_pts: int | None = Field(
        None,
        ge=2,
        le=500,
        description="A core trajectory has this many within the cut, itself included. "
        "If unset, the logarithm of the sample's size, and at least 3",
    )
    eps: LengthOrZero | None = Field(
        None,
        description="Neighbours are sought this far, so no cut can be higher. About twice the cut if unset",
    )
    sample: int | None = Field(
        None,
        ge=10,
        description="Order at most this many trajectories, and assign the rest by prototypes. "
        f"Up to {SAMPLE:,} if unset",
    )

    @model_validator(mode="after")
    def _cut_within_eps(self) -> Self:
        if self.cut is not None and self.eps is not None and self.cut > self.eps:
            raise ValueError(
                f"the cut, {self.cut:g}, is beyond eps, {self.eps:g}, which is as far as neighbours are sought. "
                "Cut lower, or start a new trial with this cut and no eps"
            )
        return self
