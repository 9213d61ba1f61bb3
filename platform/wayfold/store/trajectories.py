"""Trajectories in bulk, to and from `Tracks`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection

from wayfold.arrays import Ints
from wayfold.store import ewkb
from wayfold.store.bulk import copy_in, copy_out, jsonb
from wayfold.store.datasets import Dataset
from wayfold.store.tables.datasets import trajectories
from wayfold.tracks import Tracks
from wayfold.tracks.measure import lengths

IN_VERSION = "dataset_id = %(dataset)s AND version <= %(version)s AND (superseded_in IS NULL OR superseded_in > %(version)s)"


@dataclass(frozen=True)
class Roster:
    """The trajectories of a dataset version, in order of their ids as text. This is the order of leaves."""

    keys: Ints
    names: Sequence[str]
    objects: Sequence[str]
    labels: Sequence[str | None]


def roster(connection: Connection, dataset: Dataset) -> Roster:
    keys, names, objects, labels = copy_out(
        connection,
        f"SELECT id, name, object, label FROM trajectories WHERE {IN_VERSION} ORDER BY name",
        ["int8", "text", "text", "text"],
        dataset=dataset.id,
        version=dataset.version,
    )
    return Roster(np.array(keys, np.int64), names, objects, labels)


def read_tracks(connection: Connection, dataset: Dataset, keys: Ints) -> Tracks:
    """The fixes of the trajectories with the given keys, in that order."""
    found, geometries = copy_out(
        connection,
        "SELECT id, coalesce(geom_unsplit, geom, geom_planar) FROM trajectories WHERE id = ANY(%(keys)s::int8[])",
        ["int8", "bytea"],
        keys="{" + ",".join(map(str, keys.tolist())) + "}",
    )
    by_key = dict(zip(found, geometries, strict=True))
    return ewkb.decode([by_key[key] for key in keys.tolist()], dataset.geographic, dataset.times != "absent")


def write(
    connection: Connection,
    dataset_id: int,
    version: int,
    tracks: Tracks,
    names: Sequence[str],
    objects: Sequence[str],
    labels: Sequence[str | None],
    attributes: Sequence[str],
) -> None:
    """Add trajectories to a dataset version. Each one's attributes are a JSON object, as text."""
    whole, split = ewkb.encode(tracks, with_srid=tracks.geographic), ewkb.encode_split(tracks)
    columns = {
        "name": names,
        "object": objects,
        "label": labels,
        "points": tracks.sizes,
        "length": lengths(tracks),
        "attributes": map(jsonb, attributes),
        "geom" if tracks.geographic else "geom_planar": (split.get(i, one) for i, one in enumerate(whole)),
        "geom_unsplit": (one if i in split else None for i, one in enumerate(whole)),
    }
    times = (
        {}
        if tracks.t is None
        else {"start_t": tracks.t[tracks.offsets[:-1]], "end_t": tracks.t[tracks.offsets[1:] - 1]}
    )
    copy_in(connection, trajectories, columns | times, dataset_id=dataset_id, version=version)
