"""The formats that Wayfold writes. Each writer takes batches, so an export of any size fits in memory.

A line's times go beside it as `datetimes`, as in MF-JSON's trajectory form, because M coordinates do not
survive most programs.
"""

import json
import re
import warnings
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import polars as pl
lazy import pyarrow as pa
lazy import pyarrow.parquet as pq
lazy import pyogrio

from wayfold.errors import WayfoldError
from wayfold.files.csv_writer import write_csv
from wayfold.files.features import Features, Pieces, joined
from wayfold.files.times import iso_text

Batches = Iterator[Features]
NO_CRS = ',"crs":null'
RELATIVE_TIME = ',"trs":{"type":"Name","properties":{"name":"seconds from an unknown start"}}'


def write_points(batches: Batches, target: BinaryIO) -> None:
    """CSV with a row for each fix."""
    for number, features in enumerate(batches):
        tracks = features.tracks
        axes = ("lon", "lat") if tracks.geographic else ("x", "y")
        fixes = [pl.Series(axes[0], tracks.x), pl.Series(axes[1], tracks.y)]
        if tracks.t is not None:
            fixes.insert(
                0,
                iso_text(tracks.t).alias("time")
                if features.times == "absolute"
                else pl.Series("t", tracks.t),
            )
        first, *others = features.properties[tracks.owners]
        write_csv(pl.DataFrame([first, *fixes, *others]), target, header=not number)


def write_lines(batches: Batches, target: BinaryIO) -> None:
    """CSV with a row for each trajectory, and its line as WKT."""
    for number, features in enumerate(batches):
        write_csv(features.properties.with_columns(wkt=Pieces.of(features).wkt()), target, header=not number)


def write_geojson(batches: Batches, target: BinaryIO) -> None:
    def members(features: Features) -> pl.Series:
        pieces, properties = Pieces.of(features), _properties(features)
        if features.times != "absent":
            properties = properties.str.strip_suffix("}") + ',"datetimes":' + pieces.time_lists() + "}"
        kinds, pairs = pieces.kinds(), pieces.coordinates()
        lines = joined("[" + pairs + "]", pieces.edges)
        coordinates = ("[" + lines + "]").zip_with(kinds == "MultiLineString", lines)
        coordinates = pairs.gather(pieces.edges[:-1]).zip_with(kinds == "Point", coordinates)
        return (
            '"properties":'
            + properties
            + ',"geometry":{"type":"'
            + kinds
            + '","coordinates":'
            + coordinates
            + "}"
        )

    first = next(batches)
    _write_collection(
        map(members, chain([first], batches)), "" if first.tracks.geographic else NO_CRS, target
    )


def write_mfjson(batches: Batches, target: BinaryIO) -> None:
    def members(features: Features) -> pl.Series:
        pieces = Pieces.of(features)
        points = (
            '{"type":"MovingPoint","datetimes":['
            + pieces.times()
            + '],"coordinates":['
            + pieces.coordinates()
        )
        moving = joined(points + '],"interpolation":"Linear"}', pieces.edges)
        several = '{"type":"MovingGeometryCollection","prisms":[' + moving + "]}"
        moving = several.zip_with(pieces.kinds() == "MultiLineString", moving)
        return '"properties":' + _properties(features) + ',"temporalGeometry":' + moving

    first = next(batches)
    if first.times == "absent":
        raise WayfoldError("MF-JSON needs times, and these trajectories have none. Export them as GeoJSON.")
    systems = ("" if first.tracks.geographic else NO_CRS) + (
        RELATIVE_TIME if first.times == "relative" else ""
    )
    _write_collection(map(members, chain([first], batches)), systems, target)


def _properties(features: Features) -> pl.Series:
    return features.properties.to_struct().struct.json_encode()


def _write_collection(batches: Iterator[pl.Series], systems: str, target: BinaryIO) -> None:
    target.write(f'{{"type":"FeatureCollection"{systems},"features":[\n'.encode())
    for number, members in enumerate(batches):
        target.write(
            b",\n" * bool(number) + ('{"type":"Feature",' + members + "}").str.join(",\n").item().encode()
        )
    target.write(b"\n]}\n")


def _table(features: Features) -> pl.DataFrame:
    pieces = Pieces.of(features)
    times = {} if features.times == "absent" else {"datetimes": pieces.time_lists()}
    return features.properties.with_columns(**times, geometry=pieces.wkb())


def write_geoparquet(batches: Batches, target: BinaryIO) -> None:
    first = next(batches)
    geoparquet(map(_table, chain([first], batches)), first.tracks.geographic, target)


def write_geopackage(batches: Batches, path: Path, layer: str) -> None:
    first = next(batches)
    geopackage(map(_table, chain([first], batches)), first.tracks.geographic, path, layer)


def geoparquet(frames: Iterator[pl.DataFrame], geographic: bool, target: BinaryIO) -> None:
    """From frames whose `geometry` is WKB."""
    column: dict[str, object] = {
        "encoding": "WKB",
        "geometry_types": [],
        **({} if geographic else {"crs": None}),
    }
    geo = {"version": "1.1.0", "primary_column": "geometry", "columns": {"geometry": column}}
    tables = map(_arrow, frames)
    first = next(tables)
    with pq.ParquetWriter(
        target, first.schema.with_metadata({"geo": json.dumps(geo)}), compression="zstd"
    ) as file:
        for table in chain([first], tables):
            file.write_table(table)


def geopackage(frames: Iterator[pl.DataFrame], geographic: bool, path: Path, layer: str) -> None:
    """Add a layer, from frames whose `geometry` is WKB."""
    for number, frame in enumerate(frames):
        folded = [name.lower() for name in frame.columns]
        if clash := next((name for name in frame.columns if folded.count(name.lower()) > 1), None):
            raise WayfoldError(
                f"A GeoPackage cannot tell the column {clash} from its twin in another case. Export GeoParquet."
            )
        with warnings.catch_warnings(action="ignore"):  # It warns that planar data has no CRS.
            pyogrio.write_arrow(
                _arrow(frame),
                path,
                layer=re.sub(r"^(?=gpkg|sqlite_|\W)", "_", layer, flags=re.IGNORECASE),
                driver="GPKG",
                geometry_name="geometry",
                geometry_type="Unknown",
                crs="EPSG:4326" if geographic else None,
                append=bool(number),
            )


def geojson(frame: pl.DataFrame, geographic: bool, target: BinaryIO) -> None:
    """From a frame whose `geometry` is GeoJSON."""
    properties = frame.drop("geometry").to_struct().struct.json_encode()
    members = '"properties":' + properties + ',"geometry":' + frame["geometry"].fill_null("null")
    _write_collection(iter([members] if len(frame) else []), "" if geographic else NO_CRS, target)


def _arrow(frame: pl.DataFrame) -> pa.Table:
    return frame.to_arrow(compat_level=pl.CompatLevel.oldest())
