"""Finding datasets."""

import shlex
from datetime import datetime
from typing import Any

from pydantic import Field
from sqlalchemy import Connection, Select, select

from wayfold.errors import NotFoundError
from wayfold.records import Record
from wayfold.store.tables.datasets import dataset_versions, datasets
from wayfold.units import TimeKind


class Within(Record):
    """Some clusters of a run, as the input of another."""

    run: str
    run_id: int
    clusters: tuple[int, ...] = Field(description="-1 is the noise")
    path: str = Field(description="The clusters chosen at each step that led here, such as 2.1")
    trajectories: int
    points: int
    labelled: int


class Dataset(Record):
    """One version of a dataset."""

    id: int
    name: str
    version: int
    trajectories: int
    points: int
    labelled: int = Field(description="The trajectories that have a label")
    geographic: bool
    times: TimeKind
    extent: list[float] = Field(description="The least x and y, then the greatest")
    parent: str | None
    content_hash: str
    created_at: datetime
    deleted: bool
    within: Within | None = Field(None, exclude=True)

    def __hash__(self) -> int:
        return hash((self.id, self.version, self.within))

    def holding(self, fixes: int) -> int:
        """How many of its trajectories have about this many fixes; at least one."""
        return max(1, fixes * self.trajectories // self.points)

    @property
    def in_words(self) -> str:
        """How a refusal begins."""
        return f"That part of {self.within.run}" if self.within else f"The dataset {self.name!r}"

    def only(self, within: Within | None) -> Dataset:
        """The members of some clusters, standing for the dataset wherever trajectories are listed."""
        if within is None:
            return self
        counts = within.model_dump(include={"trajectories", "points", "labelled"})
        return self.model_copy(update=counts | {"within": within})


def _versions(version: int | None) -> Select[Any]:
    parent = datasets.alias("parent")
    return (
        select(
            *datasets.c["id", "name", "geographic", "times"],
            *dataset_versions.c[
                "version", "trajectories", "points", "labelled", "extent", "content_hash", "created_at"
            ],
            parent.c.name.label("parent"),
            datasets.c.deleted_at.is_not(None).label("deleted"),
        )
        .select_from(datasets.join(dataset_versions).outerjoin(parent, parent.c.id == datasets.c.parent_id))
        .where(dataset_versions.c.version == (version or datasets.c.version))
    )


def listing(connection: Connection, deleted: bool = False) -> list[Dataset]:
    """The latest version of each dataset in use, or of each deleted one."""
    query = _versions(None).where(datasets.c.deleted_at.is_not(None) == deleted).order_by(datasets.c.name)
    return [Dataset.model_validate(row) for row in connection.execute(query)]


def find(
    connection: Connection, name: str, version: int | None = None, even_deleted: bool = False
) -> Dataset:
    """A version of a dataset; by default the latest."""
    row = connection.execute(_versions(version).where(datasets.c.name == name)).first()
    if row is None and version:
        raise NotFoundError(
            f"{name!r} has no version {version}. Its latest is {find(connection, name).version}."
        )
    if row is None:
        known = ", ".join(dataset.name for dataset in listing(connection)[:20])
        advice = (
            f"The datasets are: {known}." if known else "Load one with `wayfold ingest FILE --name NAME`."
        )
        raise NotFoundError(f"There is no dataset named {name!r}. {advice}")
    if row.deleted and not even_deleted:
        raise NotFoundError(
            f"The dataset {name!r} was deleted. `wayfold restore {shlex.quote(name)}` brings it back."
        )
    return Dataset.model_validate(row)
