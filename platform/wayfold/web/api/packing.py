"""Arrays for the browser, which are too large and too slow as JSON."""

import json
from typing import Any

from flask import Response
from numpy.typing import NDArray


def packed(fields: dict[str, Any], **arrays: NDArray[Any]) -> Response:
    """A 4-byte length, a JSON header of that length, then the arrays; all little-endian and 8-byte aligned.

    The header holds the fields and `arrays`: each one's name, NumPy type and length, in order.
    """
    layout = [(name, array.dtype.name, array.size) for name, array in arrays.items()]
    header = json.dumps(fields | {"arrays": layout}).encode()
    parts = [len(header).to_bytes(4, "little") + header, *(array.tobytes() for array in arrays.values())]
    return Response(
        b"".join(part + bytes(-len(part) % 8) for part in parts), mimetype="application/octet-stream"
    )
