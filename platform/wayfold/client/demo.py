"""The demo's dataset and trials."""

import numpy as np
import polars as pl

from wayfold.client import Client, Run
from wayfold.errors import NotFoundError
from wayfold.store import datasets
from wayfold.tracks.scenes import Scene, crossroads

NAME = "crossroads"
ATTRIBUTES = ["route", "location", "angle", "speed"]


def as_frame(scene: Scene) -> pl.DataFrame:
    """A generated scene with one row for each fix, as `ingest` takes it."""
    tracks = scene.tracks
    ids = np.strings.zfill(np.arange(len(tracks)).astype(str), len(str(len(tracks) - 1)))
    columns = {"id": ids} if scene.labels is None else {"id": ids, "label": scene.labels}
    return pl.DataFrame(columns)[tracks.owners].with_columns(t=tracks.t, x=tracks.x, y=tracks.y)


def populate(db: Client) -> list[Run]:
    """Load the crossroads and run its trials, unless an earlier demo has."""
    try:
        with db.engine.connect() as connection:
            if datasets.find(connection, NAME, even_deleted=True).deleted:
                db.restore(NAME)
    except NotFoundError:
        db.ingest(as_frame(crossroads()), name=NAME)
    return db.wait(db.runs(NAME)) or db.sweep("ib", NAME, attribute=ATTRIBUTES)
