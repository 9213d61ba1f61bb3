"""A run's rows in an `analytics` view, with their geometries encoded for a file."""

import polars as pl

from wayfold.store.console import rows_of_run

ENCODERS = {
    "csv": "ST_AsText({})",
    "geojson": "ST_AsGeoJSON({}, 15, 0)",
    "binary": "encode(ST_AsBinary({}), 'hex')",
}
HIDDEN = ("id", "run", "geom", "geom_planar")


def read(url: str, view: str, run: str, encoding: str) -> pl.DataFrame:
    """The geometry is the last column, `geometry`. Arrays are JSON text."""
    kept = [f'"{name}"' for name in rows_of_run(url, view, "*", "", "id").columns if name not in HIDDEN]
    shape = ENCODERS[encoding].format("ST_Force2D(coalesce(geom, geom_planar))")
    frame = rows_of_run(url, view, ", ".join([*kept, f"{shape} AS geometry"]), run, "id")
    return frame.with_columns(pl.col("geometry").str.decode("hex")) if encoding == "binary" else frame
