"""Trajectories in bulk, to and from `Tracks`."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import ARRAY, BigInteger, Connection, any_, literal

from wayfold.arrays import Floats, Ints
from wayfold.store import ewkb
from wayfold.store.bulk import copy_in, copy_out, jsonb
from wayfold.store.datasets import Dataset
from wayfold.store.tables.datasets import trajectories
from wayfold.tracks import Tracks
from wayfold.tracks.measure import lengths

IN_VERSION = """
    dataset_id = %(dataset)s AND version <= %(version)s
    AND (superseded_in IS NULL OR superseded_in > %(version)s)
"""
IN_CLUSTERS = """
    id IN (SELECT trajectory_id FROM assignments WHERE run_id = %(within)s AND cluster = ANY(%(clusters)s::int4[]))
"""


def membership(dataset: Dataset) -> tuple[str, dict[str, Any]]:
    """The condition on the table `trajectories` that a dataset's rows meet, and its parameters."""
    if dataset.within:
        return IN_CLUSTERS, {"within": dataset.within.run_id, "clusters": list(dataset.within.clusters)}
    return IN_VERSION, {"dataset": dataset.id, "version": dataset.version}


@dataclass(frozen=True)
class Roster:
    """The trajectories of a dataset version, in order of their ids as text. This is the order of leaves."""

    keys: Ints
    names: Sequence[str]
    objects: Sequence[str]
    labels: Sequence[str | None]


def roster(connection: Connection, dataset: Dataset) -> Roster:
    condition, values = membership(dataset)
    keys, names, objects, labels = copy_out(
        connection,
        f"SELECT id, name, object, label FROM trajectories WHERE {condition} ORDER BY name",
        ["int8", "text", "text", "text"],
        **values,
    )
    return Roster(np.array(keys, np.int64), names, objects, labels)


def read_tracks(connection: Connection, dataset: Dataset, keys: Ints) -> Tracks:
    """The fixes of the trajectories with the given keys, in that order."""
    found, geometries = copy_out(
        connection,
        "SELECT id, coalesce(geom_unsplit, geom, geom_planar) FROM trajectories "
        "WHERE id = ANY(%(keys)s::int8[])",
        ["int8", "bytea"],
        keys="{" + ",".join(map(str, keys.tolist())) + "}",
    )
    by_key = dict(zip(found, geometries, strict=True))
    return ewkb.decode([by_key[key] for key in keys.tolist()], dataset.geographic, dataset.times != "absent")


def catalogue(connection: Connection, dataset: Dataset) -> dict[str, Sequence[Any]]:
    """All that is known of each trajectory in a version except its fixes, as columns in order of ids."""
    types = {"id": "int8", "name": "text", "object": "text", "label": "text", "points": "int4"}
    types |= {"length": "float8", "start_t": "float8", "end_t": "float8"}
    condition, values = membership(dataset)
    columns = copy_out(
        connection,
        f"SELECT {', '.join(types)}, attributes::text FROM trajectories WHERE {condition} ORDER BY name",
        [*types.values(), "text"],
        **values,
    )
    return dict(zip([*types, "attributes"], columns, strict=True))


@dataclass(frozen=True)
class Encoded:
    """Trajectories that are ready for COPY. Making them needs no connection, so it can overlap with one."""

    columns: dict[str, Sequence[Any]]
    extent: Floats
    digest: int


def encode(
    tracks: Tracks,
    names: Sequence[str],
    objects: Sequence[str],
    labels: Sequence[str | None],
    attributes: Sequence[str],
    sources: Sequence[str] | None = None,
) -> Encoded:
    """Each trajectory's attributes are a JSON object, as text."""
    whole, split = ewkb.encode(tracks, with_srid=tracks.geographic), ewkb.encode_split(tracks)
    columns: dict[str, Sequence[Any]] = {
        "name": names,
        "object": objects,
        "label": labels,
        "points": tracks.sizes.tolist(),
        "length": lengths(tracks).tolist(),
        "attributes": list(map(jsonb, attributes)),
        "geom" if tracks.geographic else "geom_planar": [split.get(i, one) for i, one in enumerate(whole)],
    }
    if split:
        columns["geom_unsplit"] = [one if i in split else None for i, one in enumerate(whole)]
    if tracks.t is not None:
        columns["start_t"] = tracks.t[tracks.offsets[:-1]].tolist()
        columns["end_t"] = tracks.t[tracks.offsets[1:] - 1].tolist()
    if sources is not None:
        columns["source"] = sources
    extent = np.array([tracks.x.min(), tracks.y.min(), tracks.x.max(), tracks.y.max()])
    return Encoded(columns, extent, digest(whole, names, objects, labels))


def digest(
    geometries: Sequence[bytes], names: Sequence[str], objects: Sequence[str], labels: Sequence[str | None]
) -> int:
    """The sum of the trajectories' SHA-256 hashes: the same in any order, and one can be taken out again."""
    total = 0
    for geometry, name, mover, label in zip(geometries, names, objects, labels, strict=True):
        one = hashlib.sha256(f"{name}\0{mover}\0{label or ''}\0".encode())
        one.update(geometry)
        total += int.from_bytes(one.digest())
    return total


def write(connection: Connection, dataset_id: int, version: int, encoded: Encoded) -> None:
    copy_in(connection, trajectories, encoded.columns, dataset_id=dataset_id, version=version)


def supersede(connection: Connection, keys: Ints, version: int) -> None:
    """From this version on, newer rows stand for the trajectories with these keys."""
    chosen = trajectories.c.id == any_(literal(keys.tolist(), ARRAY(BigInteger)))
    connection.execute(trajectories.update().where(chosen).values(superseded_in=version))
