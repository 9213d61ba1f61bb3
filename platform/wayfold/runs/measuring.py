"""Stored trajectories, read a part at a time and made ready for a distance."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sqlalchemy import Engine

from wayfold.arrays import Ints
from wayfold.methods.density import prototypes
from wayfold.methods.distances.parameters import DistanceParameters
from wayfold.methods.distances.paths import Paths, prepared, resolved
from wayfold.queueing.fanout import spread
from wayfold.runs.subject import Subject
from wayfold.store import trajectories
from wayfold.store.datasets import Dataset
from wayfold.store.parts import Arrays
from wayfold.tracks.resample import sample

FIXES_PER_PART, TRAJECTORIES_PER_PART = 1_000_000, 5000


def settled[P: DistanceParameters](subject: Subject, parameters: P) -> P:
    """The parameters with the distance's unset settings chosen from a sample."""
    if not parameters.unsettled:
        return parameters
    rows = sample(len(subject.roster.keys), _part_size(subject.dataset), subject.run.seed)
    return resolved(parameters, subject.tracks(rows))


def read_paths(engine: Engine, dataset: Dataset, keys: Ints, parameters: DistanceParameters) -> Paths:
    with engine.connect() as connection:
        return prepared(trajectories.read_tracks(connection, dataset, keys), parameters)


@dataclass(frozen=True)
class Stored:
    """Trajectories of one dataset, for a run. Matching them to prototypes is spread over the workers."""

    subject: Subject
    dataset: Dataset
    keys: Ints
    parameters: DistanceParameters

    @classmethod
    def of(cls, subject: Subject, parameters: DistanceParameters) -> Stored:
        return cls(subject, subject.dataset, subject.roster.keys, parameters)

    def __len__(self) -> int:
        return len(self.keys)

    def paths(self, rows: Ints) -> Paths:
        attempt, parts, found = self.subject.attempt, self._parts(rows), list[Paths]()
        for keys in parts:
            attempt.progress("loading", len(found) / len(parts))
            found.append(read_paths(attempt.engine, self.dataset, keys, self.parameters))
        return Paths.joined(found)

    def nearest(self, rows: Ints, prototypes: Paths, cut: float) -> Ints:
        task = {
            "dataset": self.dataset.model_dump(mode="json"),
            "parameters": self.parameters.model_dump(include=set(DistanceParameters.model_fields)),
            "cut": cut,
        }
        shared = {"points": prototypes.points, "offsets": prototypes.offsets, "box": prototypes.box}
        tasks = [task | {"keys": keys} for keys in self._parts(rows)]
        return np.concatenate(
            [part["nearest"] for part in spread(self.subject.attempt, "assigning", match, tasks, shared)]
        )

    def _parts(self, rows: Ints) -> list[Ints]:
        return np.array_split(self.keys[rows], -(-len(rows) // _part_size(self.dataset)))


def match(engine: Engine, task: dict[str, Any], shared: Arrays) -> Arrays:
    dataset, parameters = Dataset.model_validate(task["dataset"]), DistanceParameters(**task["parameters"])
    paths = read_paths(engine, dataset, np.array(task["keys"], np.int64), parameters)
    others = replace(paths, points=shared["points"], offsets=shared["offsets"], box=shared["box"])
    return {"nearest": prototypes.nearest(paths, others, task["cut"])}


def _part_size(dataset: Dataset) -> int:
    return min(dataset.holding(FIXES_PER_PART), TRAJECTORIES_PER_PART)
