"""The part of a dataset that maps show: all of a small one, and a thinned sample of a large one."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from sqlalchemy import Connection, Engine

from wayfold.arrays import Floats, Ints
from wayfold.store import datasets, trajectories
from wayfold.store.datasets import Dataset, Within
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


def select(connection: Connection, dataset: Dataset) -> Selection:
    return _select(connection.engine, dataset.id, dataset.name, dataset.version, dataset.within)


@lru_cache(maxsize=8)
def _select(engine: Engine, key: int, name: str, version: int, within: Within | None) -> Selection:
    """`key` tells a dataset from a purged one of the same name."""
    with engine.connect() as connection:
        dataset = datasets.find(connection, name, version).only(within)
        readable = max(MOST_FIXES_READ * dataset.trajectories // dataset.points, 100)
        leaves = sample(dataset.trajectories, min(MOST_TRAJECTORIES, readable), seed=0)
        return Selection(trajectories.roster(connection, dataset), leaves)


def tracks(connection: Connection, dataset: Dataset, leaves: Ints) -> tuple[Tracks, bool]:
    """The tracks of some leaves, and whether fixes were left out to keep them light."""
    whole = trajectories.read_tracks(connection, dataset, select(connection, dataset).roster.keys[leaves])
    return thinned(whole, int(np.ceil(len(whole.x) / MOST_FIXES_DRAWN))), len(whole.x) > MOST_FIXES_DRAWN


def outlines(connection: Connection, dataset: Dataset) -> Floats:
    """For each trajectory on the map, a few points along it in one row."""
    return _outlines(connection.engine, dataset.id, dataset.name, dataset.version, dataset.within)


@lru_cache(maxsize=8)
def _outlines(engine: Engine, key: int, name: str, version: int, within: Within | None) -> Floats:
    with engine.connect() as connection:
        dataset = datasets.find(connection, name, version).only(within)
        shown, _ = tracks(connection, dataset, select(connection, dataset).leaves)
    return evenly_in_space(shown, OUTLINE_POINTS).reshape(len(shown), -1)
