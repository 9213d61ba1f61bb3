"""Rows of an `analytics` view, with their geometries encoded for a file."""

from dataclasses import dataclass

import polars as pl

from wayfold.store.console import rows_of

ENCODERS = {"csv": "ST_AsText({})", "geojson": "ST_AsGeoJSON({}, 15, 0)"}
AS_HEX = "encode(ST_AsBinary({}), 'hex')"
HIDDEN = ("id", "run", "geom", "geom_planar")


@dataclass(frozen=True)
class Layer:
    """The rows of a view that belong to one run or, with another `owner`, to one of those."""

    reader_url: str
    view: str
    name: str
    geographic: bool
    owner: str = "run"

    def read(self, format: str) -> pl.DataFrame:
        """The geometry is the last column, `geometry`: text for CSV and GeoJSON, else WKB. Arrays are JSON text."""
        columns = rows_of(self.reader_url, self.view, "*", "", "id", self.owner).columns
        kept = [f'"{name}"' for name in columns if name not in (*HIDDEN, self.owner)]
        shape = ENCODERS.get(format, AS_HEX).format("ST_Force2D(coalesce(geom, geom_planar))")
        listed = ", ".join([*kept, f"{shape} AS geometry"])
        frame = rows_of(self.reader_url, self.view, listed, self.name, "id", self.owner)
        return frame if format in ENCODERS else frame.with_columns(pl.col("geometry").str.decode("hex"))
