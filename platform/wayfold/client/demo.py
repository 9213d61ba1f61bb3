"""The demo's datasets and trials."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from wayfold.client import Client, Run
from wayfold.tracks.commutes import commutes
from wayfold.tracks.convoys import convoys
from wayfold.tracks.herds import herds, migration
from wayfold.tracks.scenes import Scene, crossroads, lone_outlier

# Each dataset, with the sweep of each method that is run on it.
type Samples = Mapping[str, tuple[Callable[[], Scene], dict[str, dict[str, Any]]]]
TUTORIAL: Samples = {
    "crossroads": (crossroads, {"ib": {"attribute": ["route", "location", "angle"]}}),
    "lone-outlier": (lone_outlier, {"ib": {"clusters": 3, "bandwidth": 1, "refine": False}}),
}
TOUR: Samples = {
    "demo-junction": (partial(crossroads, 240, 1), {"optics": {}, "linkage": {}, "sammon": {}}),
    "demo-town": (commutes, {"movements": {}, "flows": {}, "features": {}}),
    "demo-herds": (herds, {"traclass": {"repeats": 1}}),
    "demo-migration": (migration, {"traclus": {}}),
    "demo-convoys": (convoys, {"companions": {}}),
}


ALL: Samples = {**TUTORIAL, **TOUR}


def as_frame(scene: Scene) -> pl.DataFrame:
    """A generated scene with one row for each fix, as `ingest` takes it."""
    tracks = scene.tracks
    ids = np.strings.zfill(np.arange(len(tracks)).astype(str), len(str(len(tracks) - 1)))
    columns = {"id": ids} if scene.labels is None else {"id": ids, "label": scene.labels}
    return pl.DataFrame(columns)[tracks.owners].with_columns(t=tracks.t, x=tracks.x, y=tracks.y)


def populate(db: Client, samples: Samples = ALL) -> list[Run]:
    """Load the samples and run their trials, unless an earlier demo has."""
    known = {dataset.name for dataset in db.datasets()}
    deleted = {dataset.name for dataset in db.datasets(deleted=True)}
    for name, (scene, _) in reversed([*samples.items()]):  # The dashboard opens on the newest dataset.
        if name in deleted:
            db.restore(name)
        elif name not in known:
            db.ingest(as_frame(scene()), name=name)
    queued = []
    for name, (_, sweeps) in samples.items():
        earlier = db.runs(name)
        for method, choices in sweeps.items():
            done = [run for run in earlier if run.method == method]
            queued += done or db.sweep(method, name, wait=False, **choices)
    return db.wait(queued)
