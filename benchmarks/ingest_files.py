"""Generated vehicles, and the same fixes written in each format that Wayfold reads."""

import gzip
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl
import scipy.io

TRACK, INTERVAL, START = 100, 15, 1_740_787_200
ISO = "%Y-%m-%dT%H:%M:%SZ"


def _frame(ids: np.ndarray, seconds: np.ndarray, positions: np.ndarray) -> pl.DataFrame:
    time = pl.from_epoch(pl.Series(seconds)).dt.replace_time_zone("UTC")
    return pl.DataFrame(
        {"id": ids, "time": time, "lon": positions.real.round(6), "lat": positions.imag.round(6)}
    )


def _ticks(vehicles: int, fixes: int) -> Iterator[np.ndarray]:
    """Every vehicle's position at each tick. They drive at about 10 m/s, and park for 30 ticks in 100."""
    rng = np.random.default_rng(0)
    position = rng.uniform(9, 11, vehicles) + 1j * rng.uniform(49, 51, vehicles)
    heading, phase = rng.uniform(0, 2 * np.pi, vehicles), rng.integers(0, TRACK, vehicles)
    for tick in range(fixes):
        heading += rng.normal(0, 0.2, vehicles)
        position = position + np.where((tick + phase) % TRACK < 30, 2e-5, 1.5e-3) * np.exp(1j * heading)
        yield position


def by_track(points: int, fixes: int = TRACK) -> pl.DataFrame:
    vehicles = points // fixes
    positions = np.column_stack(list(_ticks(vehicles, fixes))).ravel()
    return _frame(
        np.repeat(np.arange(vehicles), fixes),
        START + INTERVAL * np.tile(np.arange(fixes), vehicles),
        positions,
    )


def write_interleaved(points: int, path: Path) -> None:
    """As a receiver logs them: every vehicle's first fix, in no order, then every second fix."""
    vehicles, rng = points // TRACK, np.random.default_rng(1)
    with path.open("wb") as file:
        for tick, positions in enumerate(_ticks(vehicles, TRACK)):
            order = rng.permutation(vehicles)
            frame = _frame(order, np.full(vehicles, START + INTERVAL * tick), positions[order])
            frame.write_csv(file, include_header=not tick, datetime_format=ISO)


def write_csv(frame: pl.DataFrame, path: Path) -> None:
    frame.write_csv(path, datetime_format=ISO)


def _texts(frame: pl.DataFrame, template: str, *columns: str, separator: str = "") -> list[str]:
    """For each vehicle, the template filled in with each of its fixes."""
    parts = pl.format(template, *columns).str.join(separator).alias("text")
    written = frame.with_columns(pl.col("time").dt.to_string(ISO), day=pl.col("time").dt.to_string("%F,%T"))
    return written.group_by("id", maintain_order=True).agg(parts)["text"].to_list()


def _gpx(tracks: list[str]) -> str:
    body = "".join(f"<trk><trkseg>{track}</trkseg></trk>" for track in tracks)
    return f'<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">{body}</gpx>'


def _gpx_points(frame: pl.DataFrame) -> list[str]:
    return _texts(frame, '<trkpt lat="{}" lon="{}"><time>{}</time></trkpt>\n', "lat", "lon", "time")


def small_files(frame: pl.DataFrame, suffix: str) -> list[str]:
    """The text of a file for each vehicle."""
    if suffix == ".gpx":
        return [_gpx([track]) for track in _gpx_points(frame)]
    if suffix == ".plt":
        return ["title\n" * 6 + text for text in _texts(frame, "{},{},0,0,0,{}\n", "lat", "lon", "day")]
    if suffix == ".geojson":
        lines = _texts(frame, "[{},{}]", "lon", "lat", separator=",")
        shape = '{"type":"Feature","properties":{"mode":"car"},"geometry":{"type":"LineString","coordinates":[%s]}}'
        return [shape % line for line in lines]
    return ["time,lon,lat\n" + text for text in _texts(frame, "{},{},{}\n", "time", "lon", "lat")]


def _gzipped(frame: pl.DataFrame, path: Path) -> None:
    path.write_bytes(gzip.compress(frame.write_csv(datetime_format=ISO).encode(), 3))


def _zipped(frame: pl.DataFrame, path: Path) -> None:
    write_csv(frame, path.with_name("packed.csv"))
    shutil.make_archive(str(path.with_suffix("")), "zip", path.parent, "packed.csv")


def _european(frame: pl.DataFrame, path: Path) -> None:
    frame.write_csv(
        path, separator=";", decimal_comma=True, datetime_format="%d.%m.%Y %H:%M:%S", line_terminator="\r\n"
    )


def _lines(frame: pl.DataFrame, path: Path) -> None:
    lines = [f"LINESTRING ({text})" for text in _texts(frame, "{} {}", "lon", "lat", separator=", ")]
    pl.DataFrame({"wkt": lines}).with_row_index("id").write_csv(path)


def _lists(frame: pl.DataFrame, path: Path) -> None:
    lines = [f"[{text}]" for text in _texts(frame, "[{},{}]", "lon", "lat", separator=",")]
    pl.DataFrame({"polyline": lines}).with_row_index("id").write_csv(path)


def _points(frame: pl.DataFrame, path: Path) -> None:
    import geopandas

    table = frame.with_columns(pl.col("time").dt.to_string(ISO)).drop("lon", "lat").to_pandas()
    geopandas.GeoDataFrame(
        table, geometry=geopandas.points_from_xy(frame["lon"], frame["lat"]), crs=4326
    ).to_file(path)


def _kml(frame: pl.DataFrame, path: Path) -> None:
    tracks = _texts(frame, "<when>{}</when><gx:coord>{} {} 0</gx:coord>\n", "time", "lon", "lat")
    body = "".join(f"<Placemark><gx:Track>{track}</gx:Track></Placemark>" for track in tracks)
    path.write_text(f'<kml xmlns:gx="http://www.google.com/kml/ext/2.2"><Document>{body}</Document></kml>')


def _tra(frame: pl.DataFrame, path: Path) -> None:
    lines = [
        f"{i} {TRACK} {text}" for i, text in enumerate(_texts(frame, "{} {}", "lon", "lat", separator=" "))
    ]
    path.write_text("\n".join(["2", str(len(lines)), *lines]))


def _mat(frame: pl.DataFrame, path: Path) -> None:
    cells = np.empty(len(frame) // TRACK, object)
    cells[:] = list(frame.select("lon", "lat").to_numpy().reshape(-1, TRACK, 2).transpose(0, 2, 1))
    scipy.io.savemat(path, {"tracks": cells})


def _as_text(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(pl.col("time").dt.to_string(ISO))


def _workbook(frame: pl.DataFrame, path: Path) -> None:
    frame.with_columns(pl.col("time").dt.replace_time_zone(None)).write_excel(path)


WRITERS: dict[str, Callable[[pl.DataFrame, Path], object]] = {
    "points.csv": write_csv,
    "points.csv.gz": _gzipped,
    "points.zip": _zipped,
    "semicolons.csv": _european,
    "wkt.csv": _lines,
    "lists.csv": _lists,
    "points.parquet": pl.DataFrame.write_parquet,
    "points.jsonl": lambda frame, path: _as_text(frame).write_ndjson(path),
    "points.json": lambda frame, path: _as_text(frame).write_json(path),
    "points.xlsx": _workbook,
    "points.geojson": _points,
    "points.gpkg": _points,
    "points.shp": _points,
    "tracks.gpx": lambda frame, path: path.write_text(_gpx(_gpx_points(frame))),
    "tracks.kml": _kml,
    "tracks.tra": _tra,
    "tracks.mat": _mat,
}
