"""`Tracks` to and from PostGIS's binary geometries, one slice of bytes for each trajectory."""

import struct
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from wayfold.tracks import Tracks, antimeridian
from wayfold.tracks.ragged import offsets_of

POINT, LINE, LINES = 1, 2, 5
HAS_M, HAS_SRID = 0x40000000, 0x20000000
FIX_BYTES = 24


def _header(kind: int, with_srid: bool) -> bytes:
    if with_srid:
        return struct.pack("<BII", 1, kind | HAS_M | HAS_SRID, 4326)
    return struct.pack("<BI", 1, kind | HAS_M)


def encode(tracks: Tracks, with_srid: bool) -> list[bytes]:
    """A LINESTRING M for each trajectory, or a POINT M for a single fix."""
    fixes = np.column_stack([tracks.x, tracks.y, tracks.measures]).astype("<f8", copy=False).data.cast("B")
    point, line = _header(POINT, with_srid), _header(LINE, with_srid)
    return [
        (point if stop - start == 1 else line + struct.pack("<I", stop - start))
        + fixes[start * FIX_BYTES : stop * FIX_BYTES]
        for start, stop in pairwise(tracks.offsets.tolist())
    ]


def encode_split(tracks: Tracks) -> dict[int, bytes]:
    """A MULTILINESTRING M for each trajectory that crosses the antimeridian, by its index."""
    rows = np.unique(np.searchsorted(tracks.offsets, antimeridian.crossings(tracks), side="right") - 1)
    if not len(rows):
        return {}
    pieces, owners = antimeridian.split(tracks.take(rows))
    lines, edges = encode(pieces, with_srid=False), offsets_of(np.bincount(owners)).tolist()
    return {
        row: _header(LINES, with_srid=True) + struct.pack("<I", stop - start) + b"".join(lines[start:stop])
        for row, (start, stop) in zip(rows.tolist(), pairwise(edges), strict=True)
    }


def decode(geometries: Sequence[bytes], geographic: bool, timed: bool) -> Tracks:
    """The inverse of `encode`. Every header is shorter than a fix, so the length gives the count."""
    sizes = np.fromiter(map(len, geometries), np.int64, len(geometries)) // FIX_BYTES
    fixes = b"".join([memoryview(one)[len(one) % FIX_BYTES :] for one in geometries])
    x, y, m = np.frombuffer(fixes, "<f8").reshape(-1, 3).T.copy()
    return Tracks(x, y, offsets_of(sizes), m if timed else None, geographic)


def columns(tracks: Tracks) -> dict[str, list[bytes]]:
    """Lines as a view shows them: `geom`, split at the antimeridian, or else `geom_planar`."""
    whole, split = encode(tracks, with_srid=tracks.geographic), encode_split(tracks)
    return {
        "geom" if tracks.geographic else "geom_planar": [split.get(i, one) for i, one in enumerate(whole)]
    }
