"""The parameters of clustering by features."""

import re
from difflib import get_close_matches
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from wayfold.methods.features.catalogue import FEATURES
from wayfold.methods.parameters import Parameters
from wayfold.units import Duration, Length

USUAL = ("length", "duration", "direction", "straightness", "mean_speed", "stop_duration")
MOST_CLUSTERS = 1000


class GroupingParameters(Parameters):
    """What may change without measuring the features again."""

    algorithm: Literal["kmeans", "hdbscan"] = Field(
        "kmeans",
        description="k-means gives every trajectory a cluster; HDBSCAN finds dense groups and leaves noise",
    )
    clusters: int | None = Field(
        None, ge=1, le=MOST_CLUSTERS, description="For k-means: how many. By the silhouette if unset"
    )
    min_size: int | None = Field(
        None,
        ge=2,
        le=10**9,
        description="For HDBSCAN: the trajectories in the smallest cluster. 2% of all, and at least 5, if unset",
    )

    @model_validator(mode="before")
    @classmethod
    def _implied(cls, values: object) -> object:
        if isinstance(values, dict) and values.get("min_size") is not None:
            return {"algorithm": "hdbscan"} | values
        return values

    @model_validator(mode="after")
    def _fitting(self) -> Self:
        if self.algorithm == "hdbscan" and self.clusters is not None:
            raise ValueError("HDBSCAN finds the number of clusters itself. Give min_size, or use kmeans")
        if self.algorithm == "kmeans" and self.min_size is not None:
            raise ValueError("min_size is for HDBSCAN. Give clusters, or use algorithm=hdbscan")
        return self


class MeasuringParameters(Parameters):
    features: str | None = Field(
        None,
        description=f"Those to cluster by, joined by +. If unset, {'+'.join(USUAL)}. "
        f"The others are {', '.join(name for name in FEATURES if name not in USUAL)}",
    )
    stop_radius: Length | None = Field(
        None, description="To stop is to stay within this many metres. Chosen from the data if unset"
    )
    stop_duration: Duration | None = Field(
        None, description="And to stay for this many seconds. Chosen from the data if unset"
    )

    @field_validator("features")
    @classmethod
    def _known(cls, features: str | None) -> str | None:
        if features is None:
            return None
        names = dict.fromkeys(re.split(r"[+,\s]+", features.strip()))
        if unknown := [name for name in names if name not in FEATURES]:
            guess = "".join(
                f" (did you mean {close}?)" for close in get_close_matches(unknown[0], FEATURES, 1)
            )
            raise ValueError(f"there is no feature {unknown[0]!r}{guess}. Choose from {', '.join(FEATURES)}")
        return "+".join(names)

    @property
    def names(self) -> list[str]:
        return self.features.split("+") if self.features else list(USUAL)

    @property
    def uses_times(self) -> bool:
        return any(FEATURES[name].timed for name in self.names)


class FeatureParameters(GroupingParameters, MeasuringParameters):
    """k-means or HDBSCAN on scaled features such as length, speed and stops."""

    def objection(self, trajectories: int, timed: bool) -> str | None:
        if self.features and self.uses_times and not timed:
            lacking = next(name for name in self.names if FEATURES[name].timed)
            others = ", ".join(name for name, feature in FEATURES.items() if not feature.timed)
            return f"has no times, so it has no {lacking}. Choose features from {others}."
        if (self.clusters or 1) > trajectories:
            return (
                f"has {trajectories:,} trajectories, too few for {self.clusters:,} clusters. Ask for fewer."
            )
        return None
