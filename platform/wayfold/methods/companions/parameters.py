"""The parameters of a search for companions, and of a monitor."""

from typing import Literal, Self

from pydantic import Field, model_validator

from wayfold.methods.companions.rules import Engine
from wayfold.methods.parameters import Parameters
from wayfold.units import Duration, DurationOrZero, Length, LengthOrZero

SHORTEST, YEAR = 0.001, 365 * 86_400
MOST_HELD_SNAPSHOTS = 1000


class GroupParameters(Parameters):
    eps: Length | None = Field(
        None, description="Objects this close are neighbours, such as 50m. Chosen from the data if unset"
    )
    min_size: int = Field(2, ge=2, le=100_000, description="The fewest members of a group")
    min_duration: Duration | None = Field(
        None, description="The shortest time together, such as 6s or 10min. Ten intervals if unset"
    )
    interval: Duration | None = Field(
        None, description="The time between snapshots. The usual time between fixes if unset"
    )
    max_gap: Duration | None = Field(
        None, description="An object is absent between fixes that are further apart. Five intervals if unset"
    )
    min_travel: LengthOrZero | None = Field(
        None, description="How far each member must get; 0 keeps parked groups. Twice eps if unset"
    )
    min_pts: int = Field(
        2, ge=2, le=100, description="The neighbours, itself included, that let an object link others"
    )

    @model_validator(mode="after")
    def _usable_times(self) -> Self:
        for name, years in (("interval", 1), ("min_duration", 100), ("max_gap", 100)):
            if not SHORTEST <= (getattr(self, name) or SHORTEST) <= years * YEAR:
                raise ValueError(f"{name} must be between 1ms and {years * 365:,}d")
        if (self.eps or 0) > 1e100 or (self.min_travel or 0) > 2e100:
            raise ValueError("eps and min_travel are distances, and cannot be so large")
        return self


class CompanionParameters(GroupParameters):
    """Groups of objects that travel together."""

    mode: Literal["cluster", "strict"] = Field(
        "cluster",
        description="In strict mode, members must be linked through each other and not through outsiders",
    )
    engine: Engine = Field("ordering", description="All give the same groups, and ordering is the fastest")
    buddy_radius: Length | None = Field(
        None,
        description="The size of the buddy engine's buddies: a quarter of eps if unset, and at most half",
    )

    @model_validator(mode="after")
    def _tight_buddies(self) -> Self:
        if self.buddy_radius and self.eps and self.buddy_radius > self.eps / 2:
            raise ValueError(f"buddy_radius can be at most half of eps, which is {self.eps / 2:g}")
        return self

    def objection(self, trajectories: int, timed: bool) -> str | None:
        if not timed:
            return (
                "has no times, and companions must be in the same place at the same time. Load it again with "
                "--time COLUMN, or with --interval if all its trajectories start at the same moment."
            )
        return None


class MonitorParameters(GroupParameters):
    eps: Length = Field(description="Objects this close are neighbours, such as 50m")
    interval: Duration = Field(description="The time between snapshots, such as 10s")
    lateness: DurationOrZero = Field(0, description="How much longer than max_gap to wait for delayed fixes")

    @model_validator(mode="after")
    def _bounded_wait(self) -> Self:
        if (self.max_gap or 0) + self.lateness > MOST_HELD_SNAPSHOTS * self.interval:
            raise ValueError(
                f"max_gap plus lateness can be at most {MOST_HELD_SNAPSHOTS:,} intervals. Give a longer interval"
            )
        return self
