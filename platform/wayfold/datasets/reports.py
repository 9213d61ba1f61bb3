"""What loading, preparing and exporting tell their caller."""

from typing import Any, Literal

from pydantic import Field

from wayfold.records import Record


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
    times: Literal["absolute", "relative", "absent"]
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


class Exported(Record):
    name: str
    path: str | None
    format: str
    trajectories: int
    points: int
