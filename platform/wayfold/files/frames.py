"""Frames from Polars, pandas, GeoPandas and MovingPandas. None of the last three is imported here."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from wayfold.errors import WayfoldError
from wayfold.files.rows import BATCH_ROWS, Rows, Traits, numbered


def read_frame(data: Any, index: int) -> Iterator[Rows]:
    crs = shape = None
    if hasattr(data, "to_point_gdf"):
        data = _points_of(data)
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    elif hasattr(data, "reset_index"):
        shape = getattr(data, "active_geometry_name", None)
        crs = data.crs.to_wkt() if shape and data.crs else None
        data = _from_pandas(data.to_wkb() if shape else data)
    if not isinstance(data, pl.DataFrame):
        raise WayfoldError(
            f"A {type(data).__name__} cannot be loaded. Give a path, or a frame from Polars, pandas, "
            "GeoPandas or MovingPandas."
        )
    data = pl.DataFrame([c.ext.storage() if isinstance(c.dtype, pl.BaseExtension) else c for c in data])
    yield from in_batches(numbered(data, index, shape=shape), Traits(crs=crs))


def in_batches(frame: pl.DataFrame, traits: Traits) -> Iterator[Rows]:
    for start in range(0, len(frame), BATCH_ROWS):
        yield Rows(frame.slice(start, BATCH_ROWS), traits, min((start + BATCH_ROWS) / len(frame), 1))


def _points_of(moving: Any) -> Any:
    """MovingPandas keeps local times in the index, and the zone beside them."""
    first = getattr(moving, "trajectories", [moving])[0]
    points = moving.to_point_gdf()
    if zone := getattr(first, "df_orig_tz", None):
        points = points.tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
    points = (
        points.drop(columns=["time", "trajectory"], errors="ignore")
        if first.get_traj_id_col() != "trajectory"
        else points
    )
    return points.rename(columns={first.get_traj_id_col(): "trajectory"}).rename_axis("time")


def _from_pandas(data: Any) -> pl.DataFrame:
    if data.index.name is None and data.index.dtype.kind == "M":
        data = data.rename_axis("time")
    levels = [name for name in data.index.names if name is not None and name not in data.columns]
    data = data.reset_index(levels) if levels else data
    columns = {}
    for name, column in data.items():
        try:
            columns[str(name)] = pl.from_pandas(column)
        except ValueError, TypeError:  # A column of objects may mix numbers and text.
            columns[str(name)] = pl.from_pandas(column.astype("string"))
    return pl.DataFrame(columns)
