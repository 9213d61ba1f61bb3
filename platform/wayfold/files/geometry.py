"""The vertices in a column of geometries: WKB, WKT, or lists of coordinates as in GeoJSON."""

from dataclasses import dataclass

import numpy as np
import polars as pl
lazy import shapely

from wayfold.arrays import Bools, Floats, Ints
from wayfold.files.cells import trimmed

WKB_POINT, WKB_POINT_BYTES = b"\x01\x01\x00\x00\x00", 21
POINTS_AND_LINES, MULTILINE = (0, 1, 4, 5), 5


@dataclass(frozen=True)
class Vertices:
    """Each row has at least one vertex, which is NaN if the row has no usable geometry."""

    rows: Ints
    x: Floats
    y: Floats
    in_parts: Bools  # For each row, whether its line has several parts.
    m: Floats | None = None
    srid: int | None = None


def vertices(column: pl.Series) -> Vertices:
    if column.dtype.is_nested():
        return _from_nested(column)
    if column.dtype == pl.Binary:
        return _from_wkb(column)
    text = trimmed(column.cast(pl.String))
    if text.str.starts_with("[").any():
        return _from_json(text)
    if text.head(1000).str.contains("^0[01][0-9A-Fa-f]{16}").any():
        return _from_wkb(text.str.decode("hex", strict=False))
    srid = text.str.extract(r"^SRID=(\d+);").drop_nulls().cast(pl.Int64, strict=False)
    shapes = shapely.from_wkt(text.str.replace(r"^SRID=\d+;", "").to_numpy(), on_invalid="ignore")
    return _from_shapes(shapes, _one_srid(srid.to_numpy()))


def _one_srid(srids: Ints) -> int | None:
    found = np.unique(srids[srids > 0])
    if len(found) > 1:
        raise ValueError(f"its geometries mix the SRIDs {found[0]} and {found[1]}. Transform them to one.")
    return int(found[0]) if len(found) else None


def _from_wkb(column: pl.Series) -> Vertices:
    if (column.bin.size() == WKB_POINT_BYTES).all() and column.bin.starts_with(WKB_POINT).all():
        x, y = (column.bin.slice(start, 8).bin.reinterpret(dtype=pl.Float64).to_numpy() for start in (5, 13))
        return Vertices(np.arange(len(column)), x, y, np.zeros(len(column), bool))
    shapes = shapely.from_wkb(column.to_numpy(), on_invalid="ignore")
    return _from_shapes(shapes, _one_srid(shapely.get_srid(shapes)))


def _from_shapes(shapes: np.ndarray, srid: int | None) -> Vertices:
    kinds = shapely.get_type_id(shapes)
    shapes = np.where(np.isin(kinds, POINTS_AND_LINES), shapes, np.array(None))
    found, rows = shapely.get_coordinates(shapes, include_m=True, return_index=True)
    bare = np.flatnonzero(np.bincount(rows, minlength=len(shapes)) == 0)
    places = np.searchsorted(rows, bare)
    x, y, m = (np.insert(values, places, np.nan) for values in found.T)
    return Vertices(
        np.insert(rows, places, bare), x, y, kinds == MULTILINE, None if np.isnan(m).all() else m, srid
    )


def _from_json(text: pl.Series) -> Vertices:
    bare = text.str.replace_all(r'[\s"]+', "")
    # A list that was cut short, as a spreadsheet cuts a long cell, must not pass for a shorter track.
    whole = bare.str.count_matches("[", literal=True) == bare.str.count_matches("]", literal=True)
    in_parts = bare.str.starts_with("[[[").fill_null(False)
    if in_parts.any():
        bare = bare.str.replace_all("]],[[", "],[", literal=True)
    pairs = bare.set(~whole.fill_null(False), "").str.strip_chars("[]").str.split("],[")
    parts = pairs.explode().str.split_exact(",", 1).struct.unnest().cast(pl.Float64, strict=False)
    rows = np.repeat(np.arange(len(text)), pairs.list.len().to_numpy())
    return Vertices(rows, parts.to_series(0).to_numpy(), parts.to_series(1).to_numpy(), in_parts.to_numpy())


def _from_nested(column: pl.Series) -> Vertices:
    """Lists of pairs, and GeoArrow's structs of x and y, at any depth."""
    frame = column.to_frame("cell").with_row_index("row")
    depth = 0
    while isinstance(kind := frame.schema["cell"], pl.List | pl.Array) and kind.inner.is_nested():
        frame, depth = frame.explode("cell", empty_as_null=True), depth + 1
    if isinstance(kind, pl.Struct):
        if not {"x", "y"} <= set(frame["cell"].struct.fields):
            raise ValueError("its cells hold no x and y. Give the geometries as WKB, WKT or lists of pairs.")
        pair = [frame["cell"].struct.field(axis) for axis in "xy"]
    else:
        lists = frame["cell"].cast(pl.List(pl.Float64), strict=False)
        pair = [lists.list.get(axis, null_on_oob=True) for axis in (0, 1)]
    x, y = (values.cast(pl.Float64, strict=False).to_numpy() for values in pair)
    return Vertices(frame["row"].to_numpy().astype(np.int64), x, y, np.full(len(column), depth > 1))


def seams(found: Vertices) -> Bools:
    """The pairs of vertices that were only added to cut a straight step at the antimeridian."""
    x, y, rows = found.x, found.y, found.rows
    marked = np.zeros(len(x), bool)
    if found.in_parts.any():
        i = np.flatnonzero((np.abs(x[1:-2]) == 180) & (x[2:-1] == -x[1:-2]) & (rows[:-3] == rows[3:])) + 1
        across = (x[i + 2] + 2 * x[i] - x[i - 1]) * (y[i] - y[i - 1]) - (x[i] - x[i - 1]) * (
            y[i + 2] - y[i - 1]
        )
        i = i[found.in_parts[rows[i]] & (y[i] == y[i + 1]) & (np.abs(across) < 1e-9)]
        marked[i] = marked[i + 1] = True
    return marked


def listed(column: pl.Series) -> pl.Series:
    """A column whose cells are lists, or JSON lists as text, as flat lists."""
    if column.dtype == pl.String:
        return column.str.extract_all(r'[^\[\]",\s][^\[\]",]*')
    lists = column.arr.to_list() if column.dtype == pl.Array else column
    return (
        lists.list.eval(pl.element().explode()) if getattr(lists.dtype, "inner", None) == pl.List else lists
    )
