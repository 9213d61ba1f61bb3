"""`FixBatch`: some fixes of a stream, once they have been read and checked."""

import hashlib
from dataclasses import dataclass
from typing import Literal

import polars as pl

from wayfold.arrays import Floats, Ints


@dataclass(frozen=True)
class FixBatch:
    source: str  # As messages name it.
    lines: Ints
    objects: pl.Series
    t: Floats
    x: Floats
    y: Floats
    geographic: bool
    times: Literal["absolute", "relative"]
    notes: tuple[str, ...] = ()

    def digest(self) -> bytes:
        """The same for the same fixes in the same order, however they were written."""
        content = hashlib.sha256(self.objects.str.join("\0").item().encode())
        for values in (self.t, self.x, self.y):
            content.update(values.tobytes())
        return content.digest()
