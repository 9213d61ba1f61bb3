"""Times a model of most likely movements at the scale of its authors' data, in private services of its own.

    [WAYFOLD_BENCH_SCALE=0.1] python -m benchmarks.movements [real] [build] [queries] [append]

The generated city has 2.26 million trips by 11,000 taxis over six days; the scale multiplies the trips. It needs
Linux, and 8 GB free in the temporary folder. The real trips need WAYFOLD_TEST_DATA.
"""

import json
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlencode, urlsplit
from urllib.request import Request, urlopen

import numpy as np
import polars as pl

import wayfold
from benchmarks.machine import SCALE, gigabytes
from benchmarks.measuring import Line, report, timed, within
from tests.conftest import Command, load, scratch_home
from wayfold.client import Run
from wayfold.kernels import map_ranges
from wayfold.tracks.commutes import Town, commutes
from wayfold.tracks.projection import Projection

TRIPS = round(2_260_000 * SCALE)
TAXIS, DAYS, SIDE, BATCH = 11_000, 6, 22, 50_000
CITY = Projection(114.3, 30.6)
REAL = {"porto_taxis.csv": {}, "chicago_shuttles.zip": {"columns": "x,y,t", "crs": "EPSG:32616"}}
PERIODS = [{}, {"days": "mon", "hours": "8-10"}, {"days": "mon-fri", "hours": "16-19"}, {"hours": "6-23"}]


class Built(NamedTuple):
    run: Run
    seconds: float
    peak_gigabytes: float
    trip_bytes: int
    model_bytes: int


class Bench:
    def __init__(self, home: Path) -> None:
        self.db, self.command, self.town = wayfold.connect(home), Command(home), Town(SIDE)

    def fixes(self, start: int, stop: int, days: int = DAYS) -> pl.DataFrame:
        rng = np.random.default_rng(start)
        tracks = self.town.trips(stop - start, days, rng)
        lon, lat = CITY.degrees(tracks.x, tracks.y)
        trips = pl.DataFrame({"id": np.arange(start, stop), "object": rng.integers(0, TAXIS, stop - start)})
        return trips[tracks.owners].with_columns(time=tracks.t, lon=lon.round(6), lat=lat.round(6))

    def table_bytes(self, pattern: str) -> int:
        """On disk, with indexes."""
        query = "SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relkind = 'r' AND relname ~ %s"
        with self.db.engine.connect() as connection:
            return int(connection.exec_driver_sql(query, (pattern,)).scalar_one())

    @cached_property
    def built(self) -> Built:
        self.db.up()
        self.db.run("movements", load(self.db, commutes(100)))  # It compiles the kernels.
        before = self.table_bytes("^trajectories$"), self.table_bytes("^movement_")
        with TemporaryDirectory() as folder:
            map_ranges(lambda a, b: self.fixes(a, b).write_parquet(f"{folder}/{a:09}.parquet"), TRIPS, BATCH)
            self.db.ingest(sorted(Path(folder).iterdir()), "city", object="object")
        services = self.db.status().services.values()
        used = [sum(map(gigabytes, services))]
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(timed, partial(self.db.run, "movements", "city"))
            while wait([running], 0.25).not_done:
                used.append(sum(map(gigabytes, services)))
        used.append(sum(map(gigabytes, services)))
        trips, model = (
            self.table_bytes("^trajectories$") - before[0],
            self.table_bytes("^movement_") - before[1],
        )
        return Built(*running.result(), max(used), trips, model)

    def real(self) -> Iterator[Line]:
        """Held-out real trips, with the defaults. Strict transitions are given for comparison."""
        if not os.environ.get("WAYFOLD_TEST_DATA"):
            yield "skipped: WAYFOLD_TEST_DATA is not set", True
            return
        for file, options in REAL.items():
            name = self.db.ingest(
                Path(os.environ["WAYFOLD_TEST_DATA"], "gps", file), file[:5], **options
            ).name
            for run in self.db.sweep("movements", name, transitions=["smoothed", "strict"]):
                text, wins = scores(run)
                kind = run.parameters["transitions"]
                yield f"{file}, {kind}: {text}", wins or kind == "strict"

    def build(self) -> Iterator[Line]:
        """Building the model, validation included."""
        run, seconds, peak, trips, model = self.built
        (points,) = self.db.sql("SELECT points FROM analytics.datasets WHERE name = 'city'")["points"]
        counts = ", ".join(
            f"{run.metrics[name]:,.0f} {name}" for name in ("trips", "cells", "slices", "routes")
        )
        yield f"{points:,} fixes; {counts}; a cell is {run.parameters['cell']:g} m", True
        yield within("from queueing to done", seconds, 180)
        stages = (
            f"{name[8:]} {spent:.1f}" for name, spent in run.metrics.items() if name.startswith("seconds_")
        )
        yield f"seconds by stage: {', '.join(stages)}", True
        yield f"peak memory of all services together: {peak:.2f} GB (target 4 GB)", peak <= 4
        sizes = f"{model / 1e6:.0f} MB, {model / trips:.1%} of the trips' {trips / 1e6:,.0f} MB"
        yield f"on disk: {sizes} (target 10%)", model <= trips / 10
        yield scores(run)

    def queries(self) -> Iterator[Line]:
        """Five movements across the city, over HTTP."""
        run, address = self.built.run, urlsplit(self.db.up().web_url)
        headers = {"Authorization": f"Bearer {parse_qs(address.query)['token'][0]}"}

        def ask(question: dict[str, str]) -> Any:
            url = f"http://{address.netloc}/api/runs/{run.name}/likely?{urlencode(question)}"
            with urlopen(Request(url, headers=headers)) as answer:
                return json.load(answer)

        pairs = [
            {"origin": box(-x, y), "destination": box(x, -y)}
            for x in (2000, 4500)
            for y in range(-3000, 3001, 1500)
        ]
        yield within(
            "the web app's first query, which loads its libraries",
            timed(partial(ask, pairs[0] | {"hours": "3"}))[1],
            2,
        )
        for period in PERIODS:
            answer, seconds = timed(partial(ask, pairs[0] | period))
            yield within(f"a new period of {answer['trips']:,} trips", seconds, 2)
            answers, times = zip(*(timed(partial(ask, pair | period)) for pair in pairs[1:]), strict=True)
            text, passed = within(f"  the slowest of {len(times)} more queries in it", max(times), 0.2)
            yield text, passed and all(one["movements"] for one in answers)
        places = [
            "--from",
            pairs[0]["origin"],
            "--to",
            pairs[0]["destination"],
            "--days",
            "mon",
            "--hours",
            "8-10",
        ]
        _, seconds = timed(partial(self.command.json, "likely", run.name, *places), 3)
        yield within("the command, a new process to which every period is new", seconds, 2)

    def append(self) -> Iterator[Line]:
        """A follow-up run, after appending the morning rush of a seventh day."""
        first = self.built.run
        day = self.fixes(TRIPS, TRIPS + min(TRIPS // DAYS, 2 * BATCH), days=1)
        rush = day.filter((pl.col("time").min().over("id") // 3600 % 24).is_between(7, 8))
        self.db.ingest(
            rush.with_columns(pl.col("time") + DAYS * 86_400), "city", object="object", append=True
        )
        run, seconds = timed(partial(self.db.run, "movements", "city"))
        mined, added = run.metrics["slices_mined"], run.metrics["trips"] - first.metrics["trips"]
        yield (
            f"{added:,.0f} new trips: {mined:g} of {run.metrics['slices']:g} slices mined in {seconds:.1f} s",
            mined == 2,
        )


def box(x: float, y: float) -> str:
    lon, lat = CITY.degrees(np.array([x - 600.0, x + 600]), np.array([y - 600.0, y + 600]))
    return f"{lon[0]},{lat[0]},{lon[1]},{lat[1]}"


def scores(run: Run) -> Line:
    found = run.metrics
    text = (
        f"{found['bits_per_step']:.3f} bits a step (chain {found['markov_bits_per_step']:.3f}), "
        f"recovery {found['recovery']:.3f} (shortest path {found['shortest_path_recovery']:.3f}, "
        f"chain {found['markov_recovery']:.3f}), coverage {found['coverage']:.0%}"
    )
    return text, found["bits_per_step"] < found["markov_bits_per_step"] and found["recovery"] > found[
        "shortest_path_recovery"
    ]


if __name__ == "__main__":
    with scratch_home() as scratch:
        bench = Bench(scratch)
        parts: list[Callable[[], Iterator[Line]]] = [bench.real, bench.build, bench.queries, bench.append]
        report({part.__name__: part for part in parts}, __doc__)
