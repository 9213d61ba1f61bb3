"""The part of a dataset that maps show: all of a small one, and a thinned sample of a large one."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection

from wayfold.arrays import Floats, Ints
from wayfold.store import runs, trajectories
from wayfold.store.caching import cached
from wayfold.store.datasets import Dataset
from wayfold.store.runs import RunRecord
from wayfold.store.trajectories import Roster
from wayfold.tracks import Tracks
from wayfold.tracks.resample import evenly_in_space, sample, thinned

MOST_TRAJECTORIES = 10_000
MOST_FIXES_READ = 3_000_000
MOST_FIXES_DRAWN = 500_000
OUTLINE_POINTS = 8


@dataclass(frozen=True)
class Selection:
    roster: Roster
    leaves: Ints

    def names(self) -> list[str]:
        return [self.roster.names[leaf] for leaf in self.leaves.tolist()]


@cached(8)
def select(connection: Connection, dataset: Dataset) -> Selection:
    readable = max(dataset.holding(MOST_FIXES_READ), 100)
    leaves = sample(dataset.trajectories, min(MOST_TRAJECTORIES, readable), seed=0)
    return Selection(trajectories.roster(connection, dataset), leaves)


def of_run(connection: Connection, run: RunRecord) -> Selection:
    return select(connection, runs.dataset_of(connection, run))


def tracks(connection: Connection, dataset: Dataset, leaves: Ints) -> tuple[Tracks, bool]:
    """The tracks of some leaves, and whether fixes were left out to keep them light."""
    whole = trajectories.read_tracks(connection, dataset, select(connection, dataset).roster.keys[leaves])
    return thinned(whole, int(np.ceil(len(whole.x) / MOST_FIXES_DRAWN))), len(whole.x) > MOST_FIXES_DRAWN


@cached(8)
def outlines(connection: Connection, dataset: Dataset) -> Floats:
    """For each trajectory on the map, a few points along it in one row."""
    shown, _ = tracks(connection, dataset, select(connection, dataset).leaves)
    return evenly_in_space(shown, OUTLINE_POINTS).reshape(len(shown), -1)
