"""The parameters of an Information Bottleneck trial."""

from typing import Literal

from pydantic import Field

from wayfold.methods.parameters import CutParameters, Parameters

Attribute = Literal["route", "location", "angle", "speed", "route+speed", "location+speed", "angle+speed"]

HEADINGS = 4
SPEEDS_IN_A_PRODUCT = 8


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
    elongation: float | None = Field(
        None,
        ge=1,
        description="The most that a cell's length may be, in widths. "
        "If unset, it is limited only where that makes a cut stand out",
    )
    weighting: Literal["progress", "distance", "time", "fix"] = Field(
        "progress",
        description="What makes one part of a trajectory count for more than another. "
        "Progress is distance without the jitter of a stop",
    )
    weigh_by: Literal["trajectory", "object"] = Field(
        "trajectory",
        description="What has an equal say in the clusters. An object shares its say among its trajectories",
    )
    leaves: int | None = Field(
        None,
        ge=2,
        description="Summarise the trajectories into this many leaves before merging. "
        "If unset, only data that is too large to merge exactly is summarised",
    )

    @property
    def factors(self) -> list[str]:
        """The attributes that `attribute` is the product of."""
        return self.attribute.split("+")

    @property
    def shape(self) -> tuple[int, int, int, int]:
        """The grid's columns, rows, directions and speeds. An axis that the attribute does not use has one bin."""
        (first, *others), bins = self.factors, self.bins
        cells = bins if first in ("location", "route") else 1
        speeds = min(bins, SPEEDS_IN_A_PRODUCT) if others else bins if first == "speed" else 1
        return cells, cells, {"route": HEADINGS, "angle": bins}.get(first, 1), speeds

    @property
    def uses_times(self) -> bool:
        return self.weighting == "time" or "speed" in self.factors

    def objection(self, trajectories: int, timed: bool) -> str | None:
        if self.weighting == "time" and not timed:
            return "has no times, so it cannot be weighted by time. Weigh by distance or by fix."
        return None


class IBParameters(CutParameters, DensityParameters):
    """Agglomerative Information Bottleneck clustering."""

    refine: bool = Field(
        True,
        description="After the cut, move each trajectory to the cluster that suits it best, and set strays aside",
    )

    def objection(self, trajectories: int, timed: bool) -> str | None:
        if self.clusters and self.leaves and self.leaves < self.clusters <= trajectories:
            return (
                f"is summarised into {self.leaves:,} leaves, too few for {self.clusters:,} clusters. "
                "Ask for fewer clusters, or run a trial with more leaves."
            )
        return super().objection(trajectories, timed)
