"""Answers that are not JSON: arrays for the browser, which would be too large and too slow, and files."""

import json
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from flask import Response, send_file
from numpy.typing import NDArray

from wayfold.arrays import Floats, Floats32

PACKED = "application/octet-stream"


def packed(fields: dict[str, Any], **arrays: NDArray[Any]) -> Response:
    """A 4-byte length, a JSON header of that length, then the arrays; all little-endian and 8-byte aligned.

    The header holds the fields and `arrays`: each one's name, NumPy type and length, in order.
    """
    layout = [(name, array.dtype.name, array.size) for name, array in arrays.items()]
    header = json.dumps(fields | {"arrays": layout}).encode()
    parts = [len(header).to_bytes(4, "little") + header, *(array.tobytes() for array in arrays.values())]
    return Response(b"".join(part + bytes(-len(part) % 8) for part in parts), mimetype=PACKED)


def centred(points: Floats) -> tuple[list[float], Floats32]:
    """An origin among (n, axes) points, and their offsets from it, which keep their precision as float32."""
    known = points[~np.isnan(points[:, 0])]
    origin = np.quantile(known, 0.5, axis=0, method="nearest") if len(known) else np.zeros(points.shape[1])
    return origin.tolist(), (points - origin).astype("<f4")


def download(name: str, suffix: str, write: Callable[[Path], object]) -> Response:
    """The file that `write` makes at a path."""
    with TemporaryDirectory() as folder:
        write(path := Path(folder, f"export.{suffix}"))
        return send_file(path.open("rb"), as_attachment=True, download_name=f"{name}.{suffix}")
