"""The demo's datasets and trials."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from wayfold.client import Client, Run
from wayfold.tracks.scenes import Scene, crossroads, lone_outlier

# Each dataset, with the sweep that is run on it.
SAMPLES: dict[str, tuple[Callable[[], Scene], dict[str, Any]]] = {
    "crossroads": (crossroads, {"attribute": ["route", "location", "angle"]}),
    "lone-outlier": (lone_outlier, {"clusters": 3, "bandwidth": 1, "refine": False}),
}


def as_frame(scene: Scene) -> pl.DataFrame:
    """A generated scene with one row for each fix, as `ingest` takes it."""
    tracks = scene.tracks
    ids = np.strings.zfill(np.arange(len(tracks)).astype(str), len(str(len(tracks) - 1)))
    columns = {"id": ids} if scene.labels is None else {"id": ids, "label": scene.labels}
    return pl.DataFrame(columns)[tracks.owners].with_columns(t=tracks.t, x=tracks.x, y=tracks.y)


def populate(db: Client) -> list[Run]:
    """Load the samples and run their trials, unless an earlier demo has."""
    known = {dataset.name for dataset in db.datasets()}
    deleted = {dataset.name for dataset in db.datasets(deleted=True)}
    for name, (scene, _) in reversed(SAMPLES.items()):  # The dashboard opens on the newest dataset.
        if name in deleted:
            db.restore(name)
        elif name not in known:
            db.ingest(as_frame(scene()), name=name)
    sweeps = (
        db.runs(name) or db.sweep("ib", name, wait=False, **choices) for name, (_, choices) in SAMPLES.items()
    )
    return db.wait([run for sweep in sweeps for run in sweep])
