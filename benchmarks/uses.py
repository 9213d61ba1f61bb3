"""Every way of using a dataset and its runs, through each interface, in an order in which they can be done."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote

import polars as pl

from tests.conftest import Command
from wayfold import WayfoldError
from wayfold.client import Client, Run
from wayfold.runs.methods import METHODS
from wayfold.store import jobs
from wayfold.store.uploads import PIECE_BYTES

type Use = tuple[str, Callable[[], object]]

# A name in braces is a dataset, a run of that method, a place, or the folder for files.
COMMANDS = """
ingest {folder}/fixes.csv --name {data}-again
prepare {data} --name {data}-trips --trips
run flows {data}-again
apply {ib} {data}-again
apply {optics} {data}-again
apply {sammon} {data}-again
apply {features} {data}-again
apply {traclass} {data}-again
cut {ib} --clusters 7
cut {optics}
cut {linkage} --clusters 7
recluster {ib} 0
runs --sort silhouette
show {ib} --step 5
clusters {ib}
compare {ib} {optics}
verify {ib}
features {features}
likely {movements} --from {west} --to {east}
patterns {movements} --through {west}
corridors {traclus}
classifier {traclass}
explain {traclass} 0
companions {companions}
flows {ib}
cube {data}
export {data} {folder}/out.csv
export {ib} {folder}/out.gpkg
export {ib} {folder}/out.html
export {traclus} {folder}/out.geojson
export {companions} {folder}/out.parquet
backup {folder}
"""
PATHS = """
/datasets/{data}/map /runs/{ib}/map /runs/{ib}/history /runs/{ib}/steps/5 /runs/{ib}/colouring?count=7
/runs/{ib}/clusters?count=7 /runs/{ib}/clusters /runs/{ib}/profiles /runs/{ib}/trajectory?id=0 /runs/{ib}/report
/comparison?first={ib}&second={optics} /distributions/{ib} /flows/{ib} /cube/{ib}/map /export/{ib}
/runs/{optics}/reachability /runs/{optics}/reachability/clusters /runs/{linkage}/clusters?count=7
/runs/{sammon}/projection /runs/{sammon}/tessellation /distributions/{features} /flows/{flows}
/runs/{traclus}/corridors /runs/{traclus}/segments /runs/{traclass}/classifier /runs/{traclass}/predictions
/runs/{traclass}/answers /runs/{companions}/companions /runs/{companions}/companions/paths /runs/{companions}/playback
/runs/{movements}/timetable /runs/{movements}/likely?origin={east}&destination={west}
/runs/{movements}/patterns?place={east}
"""
VIEWS = """
    SELECT table_name, max(column_name) FROM information_schema.columns
    WHERE table_schema = 'analytics' AND column_name IN ('run', 'dataset') GROUP BY 1 ORDER BY 1
"""
MOST_ROWS = 100_000


@dataclass
class Tour:
    """A use that is refused raises `WayfoldError`. Those that need a run which was not made are left out."""

    db: Client
    fetch: Callable[..., bytes]
    fixes: pl.DataFrame
    data: str
    folder: Path
    runs: dict[str, Run] = field(default_factory=dict)

    def uses(self, methods: list[str], interfaces: bool) -> Iterator[Use]:
        yield "db.ingest", partial(self.db.ingest, self.fixes, self.data)
        for method in methods:
            yield f"db.run {method}", partial(self._trial, method)
        if interfaces:
            self.fixes.write_csv(self.folder / "fixes.csv")
            for uses in (self._commands(), self._requests(), self._calls(), self._queries()):
                yield from uses
        yield "db.purge", self._purge

    def _trial(self, method: str) -> None:
        self.runs[method] = self.db.run(method, self.data)

    def _filled(self, templates: list[str]) -> Iterator[tuple[str, str]]:
        (west, near, far, east), (south, north) = (
            [self.fixes[axis].quantile(share) for share in shares]
            for axis, shares in (("lon", (0.05, 0.4, 0.6, 0.95)), ("lat", (0.05, 0.95)))
        )
        names = {"west": f"{west},{south},{near},{north}", "east": f"{far},{south},{east},{north}"}
        names |= {"data": self.data, "folder": quote(str(self.folder))}
        names |= {method: run.name for method, run in self.runs.items()}
        for template in templates:
            if not any(f"{{{method}}}" in template for method in METHODS if method not in self.runs):
                yield template, template.format_map(names)

    def _commands(self) -> Iterator[Use]:
        def do(line: str) -> None:
            process = Command(self.db.home.path).start(*line.split())
            errors = process.communicate()[1]
            if process.returncode:
                raise (RuntimeError if "Traceback" in errors else WayfoldError)(errors.splitlines()[-1])

        for template, line in self._filled(COMMANDS.strip().splitlines()):
            yield f"wayfold {template.replace('{folder}/', '')}", partial(do, line)

    def _ask(self, path: str, body: Any = None, method: str | None = None) -> bytes:
        try:
            return self.fetch(path, body, method)
        except HTTPError as error:
            raise (WayfoldError if error.code < 500 else RuntimeError)(error.read().decode()) from None

    def _requests(self) -> Iterator[Use]:
        def job(**request: Any) -> None:
            queued = json.loads(self._ask("/jobs", {"request": request}))
            self.db.wait_for(lambda connection: [jobs.find(connection, queued["id"])])

        def upload() -> None:
            content = (self.folder / "fixes.csv").read_bytes()
            key = json.loads(self._ask("/uploads", {"files": [{"name": "fixes.csv", "size": len(content)}]}))[
                "id"
            ]
            for number, start in enumerate(range(0, len(content), PIECE_BYTES)):
                self._ask(f"/uploads/{key}/pieces/{number}", content[start : start + PIECE_BYTES], "PUT")
            job(kind="preview_upload", upload=key)
            job(kind="load_upload", upload=key, name=f"{self.data}-uploaded")

        def trial() -> None:
            (queued,) = json.loads(self._ask("/runs", {"method": "flows", "dataset": self.data}))
            self.db.show(queued["name"]).wait()

        yield "POST /uploads, its preview and its load", upload
        yield (
            "POST /jobs preview_recipe",
            partial(job, kind="preview_recipe", dataset=self.data, recipe={"trips": True}),
        )
        yield "POST /runs flows", trial
        for template, path in self._filled(PATHS.split()):
            yield f"GET {template}", partial(self._ask, path)

    def _calls(self) -> Iterator[Use]:
        def branch(run: Run) -> None:
            step = run.step(max(int(run.metrics.get("leaves", run.trajectories)) - 500, 1))
            run.branch(step.step, (step.candidates[1].left_node, step.candidates[1].right_node))

        def watch() -> None:
            monitor = db.start_monitor(self.data, eps=50, interval=15)
            try:
                for batch in self.fixes.sort("time").iter_slices(50_000):
                    monitor.feed(batch)
            finally:
                monitor.stop()
                db.purge_monitor(self.data)

        db = self.db
        calls: list[tuple[str, str, Callable[[Run], object]]] = [
            ("run.assignments", "ib", Run.assignments),
            ("run.merges", "ib", Run.merges),
            ("run.branch", "ib", branch),
            ("run.cut", "ib", lambda run: run.cut(12)),
            ("run.profiles", "optics", Run.profiles),
            ("run.predictions", "traclass", Run.predictions),
            ("db.features", "features", db.features),
            ("db.projection", "sammon", db.projection),
            ("db.companions", "companions", db.companions),
            ("db.timetable", "movements", db.timetable),
        ]
        yield from (
            (title, partial(call, self.runs[method])) for title, method, call in calls if method in self.runs
        )
        yield "db.cube", partial(db.cube, self.data)
        yield "db.flow_map", partial(db.flow_map, self.data)
        yield "db.start_monitor and feed", watch

    def _queries(self) -> Iterator[Use]:
        """Every column of each view, for the first run or dataset that has rows in it."""
        for view, column in self.db.sql(VIEWS).rows():
            for name in [run.name for run in self.runs.values()] if column == "run" else self._datasets():
                query = f"SELECT * FROM {view} WHERE {column} = '{name}' LIMIT "
                if len(self.db.sql(query + "1")):
                    yield f"SQL {view}", partial(self.db.sql, f"{query}{MOST_ROWS}")
                    break

    def _datasets(self) -> list[str]:
        return sorted(dataset.name for dataset in self.db.datasets())

    def _purge(self) -> None:
        runs, datasets = [run.name for run in self.db.runs()], self._datasets()
        self.db.delete(*datasets)
        self.db.purge(*runs, *datasets)
