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
from typing import TYPE_CHECKING, BinaryIO

import polars as pl

from wayfold.errors import WayfoldError
from wayfold.files.csv_writer import write_csv
from wayfold.files.features import Features, Pieces, joined
from wayfold.files.times import iso_text

if TYPE_CHECKING:
    import pyarrow as pa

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


def _table(features: Features) -> "pa.Table":
    pieces = Pieces.of(features)
    times = {} if features.times == "absent" else {"datetimes": pieces.time_lists()}
    table = features.properties.with_columns(**times, geometry=pieces.wkb())
    return table.to_arrow(compat_level=pl.CompatLevel.oldest())


def write_geoparquet(batches: Batches, target: BinaryIO) -> None:
    import pyarrow.parquet as pq

    first = next(batches)
    column: dict[str, object] = {
        "encoding": "WKB",
        "geometry_types": [],
        **({} if first.tracks.geographic else {"crs": None}),
    }
    geo = {"version": "1.1.0", "primary_column": "geometry", "columns": {"geometry": column}}
    table = _table(first)
    with pq.ParquetWriter(
        target, table.schema.with_metadata({"geo": json.dumps(geo)}), compression="zstd"
    ) as file:
        for part in chain([table], map(_table, batches)):
            file.write_table(part)


def write_geopackage(batches: Batches, path: Path, layer: str) -> None:
    import pyogrio

    for number, features in enumerate(batches):
        table = _table(features)
        if clash := next(
            (n for n in table.column_names if [m.lower() for m in table.column_names].count(n.lower()) > 1),
            None,
        ):
            raise WayfoldError(
                f"A GeoPackage cannot tell the column {clash} from its twin in another case. Export GeoParquet."
            )
        with warnings.catch_warnings(action="ignore"):  # It warns that planar data has no CRS.
            pyogrio.write_arrow(
                table,
                path,
                layer=re.sub(r"^(?=gpkg|sqlite_|\W)", "_", layer, flags=re.IGNORECASE),
                driver="GPKG",
                geometry_name="geometry",
                geometry_type="Unknown",
                crs="EPSG:4326" if features.tracks.geographic else None,
                append=bool(number),
            )
