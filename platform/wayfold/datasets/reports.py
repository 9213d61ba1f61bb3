"""What loading, preparing and exporting tell their caller."""

from typing import Any

from pydantic import Field

from wayfold.records import Record
from wayfold.units import TimeKind


class Rejection(Record):
    """A reason for which rows were rejected, with the first such row."""

    reason: str
    rows: int
    file: str
    line: int
    value: str | None

    def in_words(self) -> str:
        value = f": {self.value!r}" if self.value else ""
        return f"{self.reason} (first at {self.file}, line {self.line}{value})"


class Load(Record):
    name: str
    version: int
    trajectories: int = Field(description="In the dataset, after the load")
    points: int = Field(description="In the dataset, after the load")
    files: int
    rows_read: int = Field(description="Each point of a line counts as a row")
    rows_rejected: int
    points_added: int = Field(description="The rows read less the rows rejected")
    rejections: list[Rejection]
    columns: dict[str, str] = Field(description="The column that was chosen for each role")
    attributes: list[str]
    geographic: bool
    times: TimeKind
    extent: list[float] = Field(description="The least x and y, then the greatest")
    notes: list[str]


class Dropped(Record):
    reason: str
    points: int
    trajectories: int = Field(description="The trajectories or trips that went as a whole")


class Preparation(Record):
    name: str
    parent: str
    trajectories: int
    points: int
    geographic: bool
    parent_trajectories: int
    parent_points: int = Field(description="Unless it is resampled, the points kept plus those dropped")
    recipe: dict[str, Any] = Field(description="Every option as it was applied, in metres and seconds")
    chosen: list[str] = Field(description="The options that were chosen from the data")
    dropped: list[Dropped]
    stops: int
    places: int


class Sketch(Record):
    """A few thinned paths and some marks, as x and y in turn. It is enough for a small picture."""

    geographic: bool
    total: int = Field(description="The trajectories of which these are a sample")
    thinned: bool
    paths: list[list[float]]
    owners: list[int] = Field(description="For each path its trajectory, which the antimeridian may have cut")
    marks: list[float] = Field(default_factory=list)


class Findings(Record):
    """What a load would store."""

    trajectories: int
    points: int
    rows_read: int
    rejections: list[Rejection]
    attributes: list[str]
    times: TimeKind
    period: list[float] | None = Field(description="The first and the last time, in seconds")
    extent: list[float]
    notes: list[str]
    sketch: Sketch


class LoadPreview(Record):
    columns: list[str]
    rows: list[list[str | None]] = Field(description="The first rows, with long cells cut short")
    roles: dict[str, str]
    whole: bool = Field(description="Whether all the input was read, and not just its start")
    findings: Findings | None
    problem: str | None = Field(description="Why there are no findings")


class Bar(Record):
    low: float
    high: float
    count: int


class TripsPreview(Record):
    """What a recipe makes of a sample of a dataset."""

    recipe: dict[str, Any]
    chosen: list[str]
    sampled_trajectories: int
    sampled_points: int
    whole: bool = Field(description="Whether the sample is all that the recipe would be applied to")
    trajectories: int
    points: int
    stops: int
    dropped: list[Dropped]
    intervals: list[Bar] = Field(description="How often each number of seconds passes between two fixes")
    sketch: Sketch


class Exported(Record):
    name: str
    path: str | None
    format: str
    layers: list[str]
    trajectories: int
    points: int
