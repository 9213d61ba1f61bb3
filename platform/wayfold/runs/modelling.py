"""A run's densities: its parent's, those that an earlier trial stored, or new ones."""

import time
from dataclasses import asdict
from functools import partial

from sqlalchemy import Connection

from wayfold.methods.ib.bandwidth import settled
from wayfold.methods.ib.densities import REVISION, Densities, estimate
from wayfold.methods.ib.footprint import require_room
from wayfold.methods.ib.grid import Grid
from wayfold.methods.ib.parameters import DensityParameters
from wayfold.queueing.attempt import Attempt, NotWantedError
from wayfold.store import densities, trajectories
from wayfold.store.datasets import Dataset
from wayfold.store.runs import RunRecord
from wayfold.store.trajectories import Roster

KEPT_VALUES = 25_000_000
# Backtracking asks for one set again and again. A set never changes, and its key is never reused.
_latest: dict[int, Densities] = {}


def model(attempt: Attempt, run: RunRecord, dataset: Dataset, roster: Roster) -> Densities:
    with attempt.engine.connect() as connection:
        if run.density_set_id is not None:
            return _read(connection, run.density_set_id)
        tracks = trajectories.read_tracks(connection, dataset, roster.keys)
    attempt.progress("tuning")
    asked = DensityParameters.among(run.parameters)
    parameters = settled(tracks, asked)
    identity = parameters.model_dump() | {"revision": REVISION}
    if dataset.within:
        identity["within"] = dataset.within.model_dump(mode="json", include={"run_id", "clusters"})
    attempt.progress("modelling", 0)
    with attempt.engine.begin() as connection:
        while not densities.try_reserve(connection, dataset, identity):
            attempt.progress("modelling")
            time.sleep(0.02)
        key = densities.find(connection, dataset, identity)
        if key is None:
            grid = Grid.fit(tracks, parameters)
            require_room(tracks, parameters, grid)
            found = estimate(
                tracks,
                parameters,
                grid,
                progress=lambda done: attempt.progress("modelling", done / len(tracks)),
            )
            storing = partial(attempt.progress, "storing densities")
            key = densities.write(connection, dataset, identity, asdict(grid), found.matrix, storing)
        else:
            found = _read(connection, key)
        if not densities.attach(connection, run.id, key, run.parameters | parameters.model_dump()):
            raise NotWantedError
    return _kept(key, found)


def _read(connection: Connection, key: int) -> Densities:
    if key in _latest:
        return _latest[key]
    grid = Grid.from_json(densities.read_grid(connection, key))
    return _kept(key, Densities(densities.read(connection, key, grid.size), grid))


def _kept(key: int, found: Densities) -> Densities:
    _latest.clear()
    if found.matrix.nnz <= KEPT_VALUES:
        _latest[key] = found
    return found
