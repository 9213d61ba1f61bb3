"""`Features`: what every writer takes, batch by batch, and the text and bytes that they share."""

import struct
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from wayfold.arrays import Ints
from wayfold.files.times import iso_text
from wayfold.tracks import Tracks, antimeridian
from wayfold.tracks.ragged import offsets_of
from wayfold.units import TimeKind

POINT, LINE, LINES = 1, 2, 5


@dataclass(frozen=True)
class Features:
    """Trajectories with a row of properties for each."""

    properties: pl.DataFrame
    tracks: Tracks
    times: TimeKind


@dataclass(frozen=True)
class Pieces:
    """Trajectories cut at the antimeridian. Trajectory i has the pieces `edges[i]:edges[i + 1]`."""

    tracks: Tracks
    edges: Ints
    absolute: bool

    @classmethod
    def of(cls, features: Features) -> Pieces:
        tracks, owners = antimeridian.split(features.tracks)
        return cls(tracks, offsets_of(np.bincount(owners)), features.times == "absolute")

    def coordinates(self) -> pl.Series:
        """For each piece, its `[x,y]` pairs with commas between them."""
        pairs = pl.DataFrame({"x": self.tracks.x, "y": self.tracks.y}).select(pl.format("[{},{}]", "x", "y"))
        return joined(pairs.to_series(), self.tracks.offsets)

    def times(self) -> pl.Series:
        """For each piece, its times in JSON with commas between them."""
        t = self.tracks.measures
        return joined(
            '"' + iso_text(t) + '"' if self.absolute else pl.Series(t).cast(pl.String), self.tracks.offsets
        )

    def time_lists(self) -> pl.Series:
        """For each trajectory, a JSON list with the time of each vertex."""
        return "[" + joined(self.times(), self.edges) + "]"

    def wkb(self) -> pl.Series:
        """For each trajectory a line, a point for a single fix, or several lines where it was cut."""
        fixes = np.column_stack([self.tracks.x, self.tracks.y]).astype("<f8").data.cast("B")
        pieces = [
            (
                struct.pack("<BI", 1, POINT)
                if stop - start == 1
                else struct.pack("<BII", 1, LINE, stop - start)
            )
            + fixes[16 * start : 16 * stop]
            for start, stop in pairwise(self.tracks.offsets.tolist())
        ]
        return pl.Series(
            pieces[start]
            if stop - start == 1
            else struct.pack("<BII", 1, LINES, stop - start) + b"".join(pieces[start:stop])
            for start, stop in pairwise(self.edges.tolist())
        )

    def wkt(self) -> pl.Series:
        lines = (
            "("
            + self.coordinates().str.replace_many(["],[", ",", "[", "]"], [", ", " ", "", ""], leftmost=True)
            + ")"
        )
        kinds = self.kinds().str.to_uppercase()
        text = joined(lines, self.edges)
        return kinds + " " + ("(" + text + ")").zip_with(kinds == "MULTILINESTRING", text)

    def kinds(self) -> pl.Series:
        single = self.tracks.sizes[self.edges[:-1]] == 1
        return pl.Series(
            np.where(np.diff(self.edges) > 1, "MultiLineString", np.where(single, "Point", "LineString"))
        )


def joined(texts: pl.Series, offsets: Ints) -> pl.Series:
    """The texts between each two offsets, with commas between them."""
    groups = pl.Series("group", np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))).set_sorted()
    table = pl.DataFrame([groups, texts.alias("text")])
    return table.group_by("group", maintain_order=True).agg(pl.col("text").str.join(","))["text"]
