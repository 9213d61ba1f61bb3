"""What the parameters of all methods share."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator


class Parameters(BaseModel):
    """A method's one declaration of its parameters: the options, forms and docs are all made from it."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Self:
        """This model's part of a run's parameters. Those that an older run lacks take their defaults."""
        return cls(**{name: values[name] for name in cls.model_fields if name in values})

    @property
    def uses_times(self) -> bool:
        """Whether the result depends on the data's times, if it has any."""
        return False

    def objection(self, trajectories: int, timed: bool) -> str | None:
        """Why a dataset cannot be run with these values, and what to do; it follows "The dataset ..."."""
        return None

    @classmethod
    def table(cls) -> list[tuple[str, str, str, str]]:
        """Each parameter's name, default, allowed values and meaning."""
        rows = []
        for name, field in cls.model_json_schema()["properties"].items():
            limits = field.get("anyOf", [field])[0]
            low = limits.get("minimum", limits.get("exclusiveMinimum"))
            if "maximum" in limits:
                span = f"{low:g} to {limits['maximum']:g}"
            elif low is not None:
                span = f"{low:g} or more" if "minimum" in limits else f"over {low:g}"
            else:
                span = {"boolean": "true, false", "string": "text"}.get(limits.get("type"), "")
            value = field["default"]
            default = "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
            rows.append(
                (name, default, ", ".join(limits["enum"]) if "enum" in limits else span, field["description"])
            )
        return rows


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

    def objection(self, trajectories: int, timed: bool) -> str | None:
        if (self.clusters or 1) > trajectories:
            return (
                f"has {trajectories:,} trajectories, too few for {self.clusters:,} clusters. Ask for fewer."
            )
        return super().objection(trajectories, timed)
