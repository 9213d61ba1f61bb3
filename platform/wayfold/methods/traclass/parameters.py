"""The parameters of TRACLUS and TraClass."""

from typing import Literal, Self

from pydantic import Field, model_validator

from wayfold.methods.parameters import Parameters
from wayfold.units import Length, LengthOrZero


class SegmentParameters(Parameters):
    """How trajectories are cut into segments, and how segments are compared."""

    directed: bool = Field(True, description="Whether segments that point opposite ways are far apart")
    advantage: float = Field(
        5, ge=0, le=1000, description="The bits that a cut must save. More gives longer segments"
    )
    unit: Length | None = Field(
        None, description="The length that costs no bits. A sixteenth of the median step if unset"
    )
    min_length: LengthOrZero = Field(0, description="Leave out segments that are shorter than this")
    w_perpendicular: float = Field(1, ge=0, le=100, description="The weight of the distance across")
    w_parallel: float = Field(1, ge=0, le=100, description="The weight of the distance along")
    w_angle: float = Field(1, ge=0, le=100, description="The weight of the difference in direction")
    seed: int = Field(0, ge=0, le=10**5, description="Decides every random choice")

    @model_validator(mode="after")
    def _some_weight(self) -> Self:
        if not (self.w_perpendicular or self.w_parallel or self.w_angle):
            raise ValueError("give w_perpendicular, w_parallel or w_angle a weight above 0")
        return self


# Fields are listed from the last base class to the first, so these come before those of the segments.
class _Grouping(Parameters):
    eps: Length | None = Field(
        None,
        description="Segments within this distance are neighbours, such as 50m. Chosen by entropy if unset",
    )
    min_lns: int | None = Field(
        None,
        ge=2,
        le=10**6,
        description="The neighbours that make a segment a core. One above the mean, by length, if unset",
    )
    min_trajectories: int | None = Field(
        None,
        ge=1,
        description="The trajectories that a corridor needs. If unset, min_lns or a quarter of them, "
        "whichever is less",
    )
    gamma: Length | None = Field(
        None, description="The least gap between a representative's points. Half of eps if unset"
    )
    untangle: bool = Field(
        True, description="Divide a cluster that chains several corridors together, and drop the slightest"
    )


class TraclusParameters(SegmentParameters, _Grouping):
    """TRACLUS: finds the corridors that parts of many trajectories share."""

    def objection(self, trajectories: int, timed: bool) -> str | None:
        if (self.min_trajectories or 1) > trajectories:
            return f"has {trajectories:,} trajectories, fewer than min_trajectories. Lower it."
        return None


class _Learning(Parameters):
    variant: Literal["rb-tb", "tb-only"] = Field(
        "rb-tb", description="Regions and sub-routes, or sub-routes only"
    )
    numeric: bool = Field(
        True,
        description="Add the numeric features, such as speed and sinuosity, and where it starts and ends",
    )
    classifier: Literal["forest", "svm"] = Field("forest", description="A forest of trees, or a linear SVM")
    folds: int = Field(5, ge=2, le=20, description="The folds of the cross-validation")
    repeats: int | None = Field(
        None, ge=1, le=20, description="How often it is repeated. If unset, 5, or fewer for large data"
    )
    eps: Length | None = Field(
        None, description="Segments within this distance are neighbours. Chosen for each class if unset"
    )
    min_lns: int = Field(
        3, ge=2, le=10**6, description="The neighbours of its class that make a segment a core"
    )
    psi: int | None = Field(
        None,
        ge=1,
        description="The trajectories of one class that a region needs. If unset, a tenth of the smallest "
        "class, and at least 3",
    )
    purity: float = Field(
        1, ge=0.5, le=1, description="The share of a core's neighbours that must be of its class"
    )
    commonness: float = Field(
        0.5,
        gt=0,
        le=1,
        description="The share of their trajectories that linked sub-routes must have in common",
    )
    link_length: int = Field(3, ge=1, le=5, description="The most sub-routes in a link. 1 makes no links")


class TraclassParameters(SegmentParameters, _Learning):
    """TraClass: learns the labels from the regions and sub-routes that are typical of each class."""

    @property
    def uses_times(self) -> bool:
        return self.numeric
