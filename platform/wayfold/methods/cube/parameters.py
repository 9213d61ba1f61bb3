"""How the times of a space-time cube are transformed."""

from typing import Literal, get_args

from pydantic import Field

from wayfold.methods.parameters import Parameters
from wayfold.zones import Zone

Cycle = Literal["year", "season", "month", "week", "day", "hour"]
CYCLES = get_args(Cycle)


class CubeParameters(Parameters):
    """A transformation of time."""

    time: Literal["recorded", Cycle, "start", "end", "both"] = Field(
        "recorded",
        description="Times as recorded, since the start of a calendar cycle, or aligned at the start, the end or both",
    )
    timezone: Zone = Field("UTC", description="The zone of the calendar")
    wrap: bool = Field(False, description="Split a trajectory where its cycle ends, instead of running past")

    def refusal(self, times: str) -> str | None:
        """Why times of this kind cannot be transformed so; it follows "The dataset ..."."""
        if times == "absent":
            return "has no times, so it has no space-time cube. Load it with --time, or use a flow map."
        if times == "relative" and self.time in CYCLES:
            return f"has relative times, which fall in no {self.time}. Choose recorded, start, end or both."
        return None
