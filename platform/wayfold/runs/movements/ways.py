"""The movements of an answer as a layer, for writing to a file."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import shapely

from wayfold.methods.movements.questions import Likely
from wayfold.tracks import Tracks, antimeridian

ENCODERS = {"csv": shapely.to_wkt, "geojson": shapely.to_geojson}


@dataclass(frozen=True)
class Ways:
    answer: Likely
    view: str = "movements"

    @property
    def geographic(self) -> bool:
        return self.answer.geographic

    def read(self, format: str) -> pl.DataFrame:
        """As `store.layers.Layer` gives a view."""
        movements = self.answer.movements
        pieces, owners = antimeridian.split(
            Tracks.from_arrays([one.path for one in movements], self.geographic)
        )
        lines = shapely.linestrings(np.column_stack([pieces.x, pieces.y]), indices=pieces.owners)
        shapes = ENCODERS.get(format, shapely.to_wkb)(shapely.multilinestrings(lines, indices=owners))
        rows = [
            {"rank": rank, **one.model_dump(exclude={"path", "routes"})}
            for rank, one in enumerate(movements, 1)
        ]
        frame = pl.DataFrame(rows, schema_overrides={"support": pl.Int64})
        return frame.with_columns(geometry=pl.Series(shapes.tolist()))
