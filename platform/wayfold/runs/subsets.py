"""The trajectories that a summary is asked of: a dataset, or some or all of the clusters of a run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sqlalchemy import Connection

from wayfold.arrays import Ints
from wayfold.errors import WayfoldError
from wayfold.runs import choosing, drawing, history
from wayfold.store import runs, trajectories
from wayfold.store.datasets import Dataset
from wayfold.store.runs import RunRecord
from wayfold.store.trajectories import Roster
from wayfold.tracks import Tracks
from wayfold.tracks.ragged import spans


@dataclass(frozen=True)
class Subset:
    dataset: Dataset
    roster: Roster
    leaves: Ints
    clusters: Ints | None  # Of each of the leaves, if they are a run's.

    @classmethod
    def of(
        cls, connection: Connection, whole: Dataset | RunRecord, chosen: Sequence[int] | None = None
    ) -> Subset:
        """`chosen` are clusters, with -1 for the noise; by default all."""
        if isinstance(whole, Dataset):
            if chosen is not None:
                raise WayfoldError(f"{whole.name!r} is a dataset, and has no clusters. Name a run on it.")
            return cls(whole, drawing.select(connection, whole).roster, np.arange(whole.trajectories), None)
        labels, dataset = history.assignments(connection, whole).clusters, runs.dataset_of(connection, whole)
        if chosen is not None:
            choosing.require_filled(whole, chosen, set(np.unique(labels).tolist()))
        leaves = np.arange(len(labels)) if chosen is None else np.flatnonzero(np.isin(labels, chosen))
        return cls(dataset, drawing.select(connection, dataset).roster, leaves, labels[leaves])

    def __len__(self) -> int:
        return len(self.leaves)

    def __getitem__(self, rows: Ints | slice) -> Subset:
        clusters = None if self.clusters is None else self.clusters[rows]
        return replace(self, leaves=self.leaves[rows], clusters=clusters)

    def sample(self, size: int, evenly: bool = False) -> Subset:
        """At most `size` trajectories. With `evenly`, small clusters are whole before large ones get more."""
        order = np.random.default_rng(0).permutation(len(self))
        if evenly and self.clusters is not None:
            order = order[np.argsort(self.clusters[order], kind="stable")]
            ranks = spans(0, np.bincount(self.clusters + 1))
            order = order[np.argsort(ranks, kind="stable")]
        return self[np.sort(order[:size])]

    def names(self) -> list[str]:
        return [self.roster.names[leaf] for leaf in self.leaves.tolist()]

    def tracks(self, connection: Connection) -> Tracks:
        return trajectories.read_tracks(connection, self.dataset, self.roster.keys[self.leaves])
