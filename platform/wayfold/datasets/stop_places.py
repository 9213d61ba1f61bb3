"""Collecting the stops of a preparation, and storing their places and the trips between those."""

import numpy as np
import polars as pl

from wayfold.arrays import Floats, Ints
from wayfold.datasets.steps import Pieces
from wayfold.store.versions import Draft
from wayfold.tracks import places
from wayfold.tracks.measure import in_space, on_surface


class StopPlaces:
    def __init__(self, geographic: bool) -> None:
        self.count = 0
        self._geographic = geographic
        self._stops: list[pl.DataFrame] = []
        self._centres: list[Floats] = []
        self._trips: list[pl.Series] = []
        self._end_stops: list[Ints] = []
        self._end_points: list[Floats] = []

    def add(self, pieces: Pieces, sources: pl.DataFrame, names: pl.Series) -> None:
        """`sources` are the catalogue's rows that the pieces came from, and `names` the pieces' own ids."""
        if stops := pieces.stops:
            who = sources.select(source="name", object="object")[stops.sources]
            self._stops.append(
                who.with_columns(start_t=stops.start_t, end_t=stops.end_t, points=stops.points)
            )
            self._centres.append(stops.centres)
            offsets = pieces.tracks.offsets
            ends = np.column_stack([offsets[:-1], offsets[1:] - 1]).ravel()
            self._trips.append(names)
            self._end_stops.append(np.where(pieces.ends < 0, -1, pieces.ends + self.count).T.ravel())
            self._end_points.append(in_space(pieces.tracks.at(ends, np.array([0, len(ends)]))))
            self.count += len(stops.sources)

    def store(self, draft: Draft, reach: float) -> int:
        """Returns the number of places. A trip that ends at a gap ends at the nearest place within reach."""
        names = pl.concat(self._trips)
        centres, end_stops = np.concatenate(self._centres, axis=1), np.concatenate(self._end_stops)
        found, place_of, ends = np.zeros((3, 0)), np.zeros(0, np.int64), end_stops
        if self.count:
            found, place_of = places.group(centres, reach)
            near = places.nearest(found, np.concatenate(self._end_points, axis=1), reach)
            ends = np.where(end_stops < 0, near, place_of[end_stops])
        origins, destinations = (pl.Series(side + 1).replace(0, None) for side in ends.reshape(-1, 2).T)
        tables = (
            self._located(found, "place"),
            pl.concat(self._stops).hstack(self._located(centres, "stop")).with_columns(place=place_of + 1),
            pl.DataFrame({"name": names, "origin": origins, "destination": destinations}),
        )
        draft.add_places(*(table.to_dict(as_series=False) for table in tables))
        return found.shape[1]

    def _located(self, points: Floats, number: str) -> pl.DataFrame:
        x, y = on_surface(points, self._geographic)
        return pl.DataFrame({number: np.arange(1, len(x) + 1), "x": x, "y": y})
