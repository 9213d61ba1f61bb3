"""What the parameters of all methods share."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator


class Parameters(BaseModel):
    """A method's one declaration of its parameters: the options, forms and docs are all made from it."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class CutParameters(Parameters):
    """Where to cut a merge history. With neither set, the cut is at the widest gap in the losses."""

    clusters: int | None = Field(None, ge=1, description="Cut at this many clusters")
    retain: float | None = Field(
        None, gt=0, le=1, description="Cut at the fewest clusters that keep this share of the information"
    )

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if self.clusters is not None and self.retain is not None:
            raise ValueError("give either clusters or retain, not both")
        return self
