"""GeoPackage and Shapefile, through GDAL.

GDAL chooses its driver by a file's content, and some drivers read other files or addresses. So a file gets
to GDAL only if it starts as its own format does, and only its plain tables are read.
"""

import sqlite3
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError

from wayfold.errors import WayfoldError
from wayfold.files.formats import chosen_layers, damaged
from wayfold.files.parquet import from_arrow
from wayfold.files.rows import BATCH_BYTES, Reading, Rows, Traits, numbered
from wayfold.files.sources import Source

MOST_FEATURES = 65_536
TRACK_TABLES = """
    SELECT table_name, geometry_type_name FROM gpkg_geometry_columns JOIN sqlite_master ON name = table_name
    WHERE type = 'table' AND rootpage > 0 AND geometry_type_name NOT LIKE '%POLYGON'
"""
INDIRECT = r"""
    SELECT name FROM sqlite_master
    WHERE (type = 'view' AND name LIKE 'gpkg%')
       OR (type = 'table' AND rootpage = 0 AND NOT (name LIKE 'rtree\_%' ESCAPE '\' AND sql LIKE '% USING rtree(%'))
"""


def read_geopackage(source: Source, reading: Reading) -> Iterator[Rows]:
    with source.on_disk() as path:
        _require_start(path, b"SQLite format 3\0", source)
        try:
            with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
                if indirect := database.execute(INDIRECT).fetchone():
                    raise WayfoldError(
                        f"{source.name} holds {indirect[0]}, a virtual table that could read other files. "
                        "Save the layer of tracks in a GeoPackage of its own."
                    )
                tables = dict(database.execute(TRACK_TABLES))
        except sqlite3.Error as error:
            raise damaged(source, error) from None
        layers = chosen_layers(source, list(tables), reading, "layer")
        if len(layers) != 1:
            raise WayfoldError(
                f"{source.name} has several layers: {', '.join(layers)}. Name one with --layer."
                if layers
                else f"{source.name} has no table of points or lines. Save the tracks as one."
            )
        yield from _features(path, source, layer=layers[0])


def read_shapefile(source: Source, reading: Reading) -> Iterator[Rows]:
    missing = {".shx", ".dbf"} - {sidecar.suffix for sidecar in source.sidecars}
    if missing:
        raise WayfoldError(
            f"{source.name} came without its {' and '.join(sorted(missing))}. Keep a shapefile's files together, "
            "or pack them in a zip archive."
        )
    with source.on_disk() as path:
        top = _require_start(path, b"\0\0\x27\x0a", source)
        if 2 * int.from_bytes(top[24:28]) > path.stat().st_size:  # GDAL would give the rest no geometry.
            raise damaged(source, ValueError("it is shorter than its header says"))
        yield from _features(path, source, encoding=reading.encoding)


def _require_start(path: Path, start: bytes, source: Source) -> bytes:
    with path.open("rb") as file:
        top = file.read(100)
    if not top.startswith(start):
        raise damaged(source, ValueError("it does not start as that format does"))
    return top


def _features(path: Path, source: Source, **options: str | None) -> Iterator[Rows]:
    try:
        with ExitStack() as stack:
            with warnings.catch_warnings(action="ignore"):  # It warns that it drops M, which Arrow keeps.
                count = pyogrio.read_info(path, force_feature_count=True, **options)["features"]
                step = min(max(count * BATCH_BYTES // path.stat().st_size, 1), MOST_FEATURES)
                about, batches = stack.enter_context(
                    pyogrio.open_arrow(
                        path, batch_size=step, use_pyarrow=True, datetime_as_string=True, **options
                    )
                )
            done = 0
            for batch in batches:
                batch.validate(full=True)
                frame = numbered(
                    from_arrow(batch), source.index, done + 1, about["geometry_name"] or "wkb_geometry"
                )
                done += len(frame)
                yield Rows(frame, Traits(about["crs"], times_optional=True), done / max(count, done))
    except (DataSourceError, DataLayerError, ValueError) as error:
        raise damaged(source, ValueError(str(error).replace(str(path), source.name))) from None
