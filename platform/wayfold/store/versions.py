"""Writing a version of a dataset. It all happens in the caller's transaction, so it is stored whole or not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sqlalchemy import Connection, select
from sqlalchemy.dialects.postgresql import insert

from wayfold.arrays import Floats, Ints
from wayfold.errors import WayfoldError
from wayfold.store import ewkb, trajectories
from wayfold.store.bulk import copy_in
from wayfold.store.datasets import Dataset, find
from wayfold.store.tables.datasets import (
    dataset_versions,
    datasets,
    places,
    rejected_rows,
    stops,
    trip_ends,
)
from wayfold.store.trajectories import Encoded
from wayfold.tracks import Tracks

Columns = Mapping[str, Sequence[Any]]
HASH_MODULUS = 1 << 256


@dataclass
class Draft:
    """A version that is being written, and its totals so far."""

    connection: Connection
    dataset_id: int
    previous: Dataset | None = None
    trajectories: int = 0
    points: int = 0
    labelled: int = 0
    digest: int = 0
    extent: Floats = field(default_factory=lambda: np.array([np.inf, np.inf, -np.inf, -np.inf]))

    @property
    def version(self) -> int:
        return self.previous.version + 1 if self.previous else 1

    def add(self, encoded: Encoded) -> None:
        trajectories.write(self.connection, self.dataset_id, self.version, encoded)
        self._count(1, sum(encoded.columns["points"]), encoded.columns["label"], encoded.digest)
        both = np.stack([self.extent, encoded.extent])
        self.extent = np.concatenate([both[:, :2].min(axis=0), both[:, 2:].max(axis=0)])

    def supersede(
        self,
        keys: Ints,
        old: Tracks,
        names: Sequence[str],
        objects: Sequence[str],
        labels: Sequence[str | None],
    ) -> None:
        """Take out stored trajectories that are about to be added again with more fixes."""
        trajectories.supersede(self.connection, keys, self.version)
        digest = trajectories.digest(ewkb.encode(old, old.geographic), names, objects, labels)
        self._count(-1, len(old.x), labels, digest)

    def _count(self, sign: int, points: int, labels: Sequence[str | None], digest: int) -> None:
        self.trajectories += sign * len(labels)
        self.labelled += sign * (len(labels) - labels.count(None))
        self.points += sign * points
        self.digest += sign * digest

    def reject(self, rows: Columns) -> None:
        copy_in(self.connection, rejected_rows, rows, dataset_id=self.dataset_id, version=self.version)

    def add_places(self, its_places: Columns, its_stops: Columns, its_trips: Columns) -> None:
        for table, rows in ((places, its_places), (stops, its_stops), (trip_ends, its_trips)):
            copy_in(self.connection, table, rows, dataset_id=self.dataset_id)

    def finish(
        self, geographic: bool, times: str, source: Mapping[str, Any], actor: str, **more: Any
    ) -> None:
        """Make this the latest version. `more` is a prepared dataset's `parent_id` and `recipe`."""
        self.connection.execute(
            dataset_versions.insert().values(
                dataset_id=self.dataset_id,
                version=self.version,
                trajectories=self.trajectories,
                points=self.points,
                labelled=self.labelled,
                extent=self.extent.tolist(),
                content_hash=f"{self.digest % HASH_MODULUS:064x}",
                source=source,
                actor=actor,
            )
        )
        latest = datasets.update().values(version=self.version, geographic=geographic, times=times, **more)
        self.connection.execute(latest.where(datasets.c.id == self.dataset_id))


def require_free(connection: Connection, name: str) -> None:
    taken = connection.execute(select(datasets.c.deleted_at).where(datasets.c.name == name)).first()
    if taken and taken.deleted_at:
        raise WayfoldError(
            f"A deleted dataset still has the name {name!r}. Choose another, or free it with `wayfold purge`."
        )
    if taken:
        raise WayfoldError(
            f"There is already a dataset named {name!r}. Choose another name or, to add to it, ingest with --append."
        )


def first(connection: Connection, name: str) -> Draft:
    """Start a new dataset. Another writer of the same name waits here, and is then refused."""
    new = insert(datasets).values(name=name, geographic=False, times="absent", version=1)
    while not (dataset_id := connection.scalar(new.on_conflict_do_nothing().returning(datasets.c.id))):
        require_free(connection, name)
    return Draft(connection, dataset_id)


def following(connection: Connection, name: str) -> Draft:
    """Start a dataset's next version. Appends to one dataset take turns, and runs on it go on meanwhile."""
    connection.execute(select(datasets.c.id).where(datasets.c.name == name).with_for_update(key_share=True))
    last = find(connection, name)
    if last.parent:
        raise WayfoldError(
            f"{name!r} was prepared from {last.parent!r}. Append to {last.parent!r}, and prepare it again."
        )
    totals = (
        last.trajectories,
        last.points,
        last.labelled,
        int(last.content_hash, 16),
        np.array(last.extent),
    )
    return Draft(connection, last.id, last, *totals)


def source_of(connection: Connection, dataset: Dataset) -> dict[str, Any]:
    """What the load of a version recorded about its files and columns."""
    this = (dataset_versions.c.dataset_id == dataset.id) & (dataset_versions.c.version == dataset.version)
    return dict(connection.execute(select(dataset_versions.c.source).where(this)).scalar_one())


def lineage(connection: Connection, dataset: Dataset) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The options of the first load that a dataset comes from, and the recipes since then, in order."""
    first = (dataset_versions.c.dataset_id == datasets.c.id) & (dataset_versions.c.version == 1)
    query = select(datasets.c.parent_id, datasets.c.recipe, dataset_versions.c.source).join(
        dataset_versions, first
    )
    key, recipes = dataset.id, list[dict[str, Any]]()
    while (row := connection.execute(query.where(datasets.c.id == key)).one()).parent_id:
        key = row.parent_id
        recipes.insert(0, row.recipe)
    return row.source["options"], recipes
