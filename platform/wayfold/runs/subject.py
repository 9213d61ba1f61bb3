"""What a worker starts a run with, and how it ends one."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlalchemy import Connection

from wayfold.arrays import Ints
from wayfold.queueing.attempt import Attempt
from wayfold.store import results, runs, trajectories
from wayfold.store.datasets import Dataset
from wayfold.store.runs import RunRecord
from wayfold.store.trajectories import Roster
from wayfold.tracks import Tracks


@dataclass(frozen=True)
class Subject:
    attempt: Attempt
    run: RunRecord
    dataset: Dataset
    parent: RunRecord | None

    @classmethod
    def load(cls, attempt: Attempt, run: RunRecord) -> Subject:
        attempt.progress("loading")
        with attempt.engine.connect() as connection:
            dataset = runs.dataset_of(connection, run)
            parent = runs.find(connection, run.parent, even_deleted=True) if run.parent else None
            return cls(attempt, run, dataset, parent)

    @cached_property
    def roster(self) -> Roster:
        with self.attempt.engine.connect() as connection:
            return trajectories.roster(connection, self.dataset)

    def tracks(self, rows: Ints | slice = slice(None)) -> Tracks:
        """The fixes of some rows of the roster; by default of all."""
        with self.attempt.engine.connect() as connection:
            return trajectories.read_tracks(connection, self.dataset, self.roster.keys[rows])

    @contextmanager
    def finishing(
        self, metrics: Mapping[str, float], chosen: Mapping[str, Any] | None = None
    ) -> Iterator[Connection]:
        """The transaction for the results. It adds the metrics, the times and the values chosen from the data."""
        self.attempt.progress("storing")
        with self.attempt.finishing() as connection:
            yield connection
            if chosen:
                runs.settle(connection, self.run, chosen)
            spent = self.attempt.seconds()
            times = {f"seconds_{stage.replace(' ', '_')}": seconds for stage, seconds in spent.items()}
            results.write_metrics(connection, self.run.id, {**metrics, **times})
