"""Times loading, preparing and exporting, into private services of its own.

    python -m benchmarks.ingest [csv] [interleaved] [prepare] [files] [formats]

A load is timed from the call to its commit, with the indexes in place. It needs Linux, and 8 GB free in the
temporary folder.
"""

import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cached_property, partial
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import wayfold
from benchmarks import ingest_files as generated
from benchmarks.machine import peak_gigabytes
from benchmarks.measuring import Line, report, timed
from tests.conftest import scratch_home
from wayfold.store.database import open_engine

POINTS, MANY_POINTS, FORMAT_POINTS, FILES = 5_000_000, 50_000_000, 300_000, 10_000
NUMBERS = count()


def seconds(work: Callable[[], object]) -> float:
    return timed(work)[1]


def load_alone(home: Path, path: Path, name: str) -> tuple[float, int, int]:
    """In a new process: the seconds, imports included, the points and the peak bytes of one load."""
    start = perf_counter()
    points = wayfold.connect(home).ingest(path, name).points
    return perf_counter() - start, points, round(peak_gigabytes() * 1e9)


class Bench:
    def __init__(self, folder: Path, home: Path) -> None:
        self.folder, self.db = folder, wayfold.connect(home)

    def load(self, data: Any, points: int) -> float:
        start = perf_counter()
        stored = self.db.ingest(data, f"load {next(NUMBERS)}").points
        assert stored == points, f"{data} gave {stored} points"
        return perf_counter() - start

    def load_alone(self, path: Path, points: int) -> tuple[float, int]:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            taken, stored, peak = pool.submit(
                load_alone, self.db.home.path, path, f"load {next(NUMBERS)}"
            ).result()
        assert stored == points
        return taken, peak

    @cached_property
    def tracks_of_100(self) -> Path:
        generated.write_csv(generated.by_track(POINTS), self.folder / "tracks.csv")
        return self.folder / "tracks.csv"

    def with_geopandas(self) -> None:
        """The same job, done as well as GeoPandas can: lines built in one call, with a GiST index."""
        import geopandas
        import pandas as pd
        import shapely

        fixes = pd.read_csv(self.tracks_of_100, engine="pyarrow").sort_values(["id", "time"])
        table = fixes.groupby("id")["time"].agg(start="min", end="max").reset_index()
        epoch = (fixes["time"] - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
        lines = shapely.linestrings(fixes["lon"], fixes["lat"], epoch, indices=pd.factorize(fixes["id"])[0])
        owner = open_engine(self.db.servers.owner_url)
        geopandas.GeoDataFrame(table, geometry=lines, crs=4326).to_postgis(
            f"peer_{next(NUMBERS)}", owner, "public"
        )
        owner.dispose()

    def csv(self) -> Iterator[Line]:
        """5 million points in tracks of 100, from CSV to indexed PostGIS; the median of 3"""
        path = self.tracks_of_100
        ours, peer = map(
            median,
            zip(*((self.load(path, POINTS), seconds(self.with_geopandas)) for _ in range(3)), strict=True),
        )
        yield (
            f"{ours:.2f} s, {POINTS / ours / 1e6:.2f} million points a second (target 1.5)",
            POINTS / ours >= 1.5e6,
        )
        yield (
            f"GeoPandas to_postgis {peer:.2f} s, {peer / ours:.1f} times as long (target 3)",
            peer >= 3 * ours,
        )
        taken, peak = self.load_alone(path, POINTS)
        yield f"in a new process, imports included: {taken:.2f} s and {peak / 1e9:.2f} GB", True

    def interleaved(self) -> Iterator[Line]:
        """50 million points of 500,000 vehicles, interleaved by time; each load in a new process"""
        small = median(self.load_alone(self.tracks_of_100, POINTS)[0] for _ in range(3))
        generated.write_interleaved(MANY_POINTS, path := self.folder / "interleaved.csv")
        taken, peak = self.load_alone(path, MANY_POINTS)
        path.unlink()
        yield (
            f"{taken:.1f} s, {taken / small:.1f} times the {small:.2f} s of 5 million (target 12)",
            taken <= 12 * small,
        )
        yield f"{peak / 1e9:.2f} GB at the peak (target 2)", peak < 2e9

    def prepare(self) -> Iterator[Line]:
        """prepare --trips on 5 million points, from PostGIS to PostGIS"""
        self.db.prepare("warm", "warm trips", trips=True)
        for fixes in (100, 10_000):
            name = self.db.ingest(generated.by_track(POINTS, fixes), f"tracks of {fixes}").name
            start = perf_counter()
            made = self.db.prepare(name, f"trips of {fixes}", trips=True)
            rate = POINTS / (perf_counter() - start)
            found = f"{made.trajectories:,} trips, {made.stops:,} stops, {made.places:,} places"
            yield f"{name}: {rate / 1e6:.2f} million points a second (target 1); {found}", rate >= 1e6

    def files(self) -> Iterator[Line]:
        """10,000 files of 100 points in a folder"""
        frame = generated.by_track(FILES * generated.TRACK)
        for suffix in (".csv", ".plt", ".gpx", ".geojson"):
            (folder := self.folder / "files").mkdir()
            for number, text in enumerate(generated.small_files(frame, suffix)):
                (folder / f"{number}{suffix}").write_text(text)
            taken = self.load(folder, len(frame))
            shutil.rmtree(folder)
            yield f"{suffix:9} {taken:.1f} s (target 15)", taken < 15

    def formats(self) -> Iterator[Line]:
        """300,000 points in each format; the better of 2"""
        frame = generated.by_track(FORMAT_POINTS)

        def rate(work: Callable[[], object]) -> str:
            return f"{FORMAT_POINTS / min(seconds(work), seconds(work)) / 1e6:.2f} million points a second"

        for file, write in generated.WRITERS.items():
            write(frame, self.folder / file)
            yield f"{file:16} {rate(partial(self.load, self.folder / file, FORMAT_POINTS))}", True
        name = self.db.ingest(frame, "exported").name
        for file in ("export.csv", "export.geojson", "export.mfjson", "export.gpkg", "export.parquet"):
            written = rate(partial(self.db.export, name, self.folder / file, overwrite=True))
            read = rate(partial(self.load, self.folder / file, FORMAT_POINTS))
            yield f"{file:16} written at {written}, read at {read}", True


if __name__ == "__main__":
    with TemporaryDirectory() as files, scratch_home() as home:
        bench = Bench(Path(files), home)
        bench.db.ingest(generated.by_track(10_000), "warm")
        report(
            {name: getattr(bench, name) for name in ("csv", "interleaved", "prepare", "files", "formats")},
            __doc__,
        )
