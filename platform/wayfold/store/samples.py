"""A few of a dataset's trajectories, found without listing them all."""

import numpy as np
from sqlalchemy import Connection

from wayfold.store import trajectories
from wayfold.store.bulk import copy_out
from wayfold.store.datasets import Dataset
from wayfold.tracks import Tracks


def tracks(connection: Connection, dataset: Dataset, count: int) -> Tracks:
    condition, values = trajectories.membership(dataset)
    query = f"SELECT id FROM trajectories WHERE {condition} ORDER BY hashint8(id) LIMIT %(count)s"
    (keys,) = copy_out(connection, query, ["int8"], count=count, **values)
    return trajectories.read_tracks(connection, dataset, np.array(keys))
