"""The parameters of a Sammon projection."""

from pydantic import Field

from wayfold.methods.distances.parameters import DistanceParameters
from wayfold.methods.flows.parameters import Radius
from wayfold.methods.parameters import Parameters


class TessellationParameters(Parameters):
    """What may change without projecting again."""

    radius: Radius | None = Field(
        None,
        description="A cluster's radius on the plane, in the distance's unit. A tenth of the plane's diagonal if unset",
    )


class SammonParameters(TessellationParameters, DistanceParameters):
    """A point on a plane for each trajectory, and clusters as cells of that plane."""

    landmarks: int = Field(
        2000,
        ge=10,
        le=4000,
        description="This many shape the projection; the other trajectories are placed in it",
    )
