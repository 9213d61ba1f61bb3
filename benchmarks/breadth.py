"""Times every feature on a usual and on a tenfold input, in shapes that nothing was tuned to.

    [SHAPES=long,blob] [METHODS=optics,flows] python -m benchmarks.breadth [methods] [interfaces]

A line fails if the work fails, passes the time limit, or grows faster than its job needs. A refusal that names its
cause does not fail.
"""

import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode

from benchmarks.machine import gigabytes
from benchmarks.measuring import Line, report, timed
from benchmarks.shapes import SHAPES, frame
from benchmarks.workbench import site
from tests.conftest import Command
from wayfold import WayfoldError
from wayfold.client import Client, Run
from wayfold.runs.methods import METHODS

SIZES = (2000, 20_000)
LIMIT = 120
SLACK = 1.0  # Seconds. Below this, growth is noise.
# How many times as long the tenfold input may take: n log n with room to spare, unless all pairs must be measured.
GROWTH = {"linkage": 150}
USUAL_GROWTH = 20


def _chosen(variable: str, known: Any) -> list[str]:
    return os.environ[variable].split(",") if variable in os.environ else list(known)


def _trial(db: Client, method: str, dataset: str) -> tuple[float | None, str]:
    """The seconds of a default trial if it was done, and what to say of it."""
    worker, start = db.status().worker_pid, time.perf_counter()
    try:
        run = db.run(method, dataset, wait=False)
    except WayfoldError as error:
        return None, f"refused in {time.perf_counter() - start:.1f} s ({str(error)[:60]}...)"
    with ThreadPoolExecutor(1) as pool:
        waiting, peak = pool.submit(timed, partial(db.wait, [run])), 0.0
        while not waiting.done():
            peak = max(peak, gigabytes(worker))
            if time.perf_counter() - start > LIMIT:
                run.cancel()
            time.sleep(0.2)
    (run,), seconds = waiting.result()
    if run.state == "done":
        return seconds, f"{seconds:.2f} s, {peak:.2f} GB"
    if run.error and "worker" not in run.error:
        return None, f"declined in {seconds:.1f} s ({run.error[:60]}...)"
    return float("inf"), run.error or f"over {LIMIT} s, {peak:.2f} GB"


def _grown(title: str, results: list[tuple[float | None, str]], most: float = USUAL_GROWTH) -> Line:
    (small, _), (large, _) = results
    in_line = large is None or small is None or large <= most * small + SLACK
    return f"{title}: {' | '.join(text for _, text in results)}", in_line and float("inf") not in (
        small,
        large,
    )


def methods() -> Iterator[Line]:
    """A default trial of each method through the Python client, on 60,000 | 600,000 fixes, with the worker's memory."""
    with site() as (db, _):
        chosen, small = _chosen("METHODS", METHODS), db.ingest(frame(SHAPES["usual"](200)), "warm").name
        db.wait([db.run(method, small, wait=False) for method in chosen for _ in range(2)])
        for shape in _chosen("SHAPES", SHAPES):
            loads = [
                timed(partial(db.ingest, frame(SHAPES[shape](size)), f"{shape}{size}")) for size in SIZES
            ]
            yield _grown(f"{shape}, ingest", [(seconds, f"{seconds:.2f} s") for _, seconds in loads])
            for method in chosen:
                results = [_trial(db, method, load.name) for load, _ in loads]
                yield _grown(f"{shape}, {method}", results, GROWTH.get(method, USUAL_GROWTH))


def _actions(
    db: Client, fetch: Callable[..., bytes], size: int, folder: Path
) -> dict[str, Callable[[], object]]:
    """Each way of using a dataset and its finished runs."""
    wayfold, name, file = Command(db.home.path), f"trips{size}", folder / f"{size}.csv"
    frame(SHAPES["usual"](size)).write_csv(file)
    db.ingest(file, name)
    made: dict[str, Run] = {method: db.run(method, name) for method in METHODS}
    ib, optics, sammon, moves, routes, classes, groups = (
        made[method].name
        for method in ("ib", "optics", "sammon", "movements", "traclus", "traclass", "companions")
    )
    here, there = "-0.03,-0.03,-0.01,0.03", "0.01,-0.03,0.03,0.03"
    commands = [
        ["ingest", file, "--name", f"again{size}"],
        ["prepare", name, "--name", f"prepared{size}", "--trips"],
        ["run", "ib", f"again{size}"],
        *(["apply", run, f"again{size}"] for run in (ib, optics, classes)),
        ["cut", ib, "--clusters", 7],
        ["recluster", ib, 0],
        ["clusters", ib],
        ["compare", ib, optics],
        ["verify", ib],
        ["likely", moves, "--from", here, "--to", there],
        ["corridors", routes],
        ["classifier", classes],
        ["companions", groups],
        ["flows", ib],
        ["cube", name],
        *(["export", ib, folder / f"{size}.{suffix}"] for suffix in ("gpkg", "html")),
        ["backup", folder],
    ]
    paths = [
        f"/datasets/{name}/map",
        *(f"/runs/{ib}/{part}" for part in ("history", "colouring", "clusters", "profiles")),
        *(f"/{part}/{ib}" for part in ("distributions", "flows", "export")),
        f"/cube/{ib}/map",
        *(f"/runs/{optics}/{part}" for part in ("reachability", "clusters")),
        *(f"/runs/{sammon}/{part}" for part in ("projection", "tessellation")),
        *(f"/runs/{routes}/{part}" for part in ("corridors", "segments")),
        *(f"/runs/{classes}/{part}" for part in ("classifier", "predictions")),
        *(f"/runs/{groups}/{part}" for part in ("companions", "companions/paths")),
        f"/runs/{moves}/likely?{urlencode({'from': there, 'to': here})}",
    ]
    calls = {
        "run.assignments": made["ib"].assignments,
        "run.merges": made["ib"].merges,
        "run.profiles": made["optics"].profiles,
        "run.predictions": made["traclass"].predictions,
        "db.features": partial(db.features, made["features"]),
        "db.cube": partial(db.cube, name),
        "db.likely": partial(db.likely, moves, here, there, hours="0-1"),
    }
    methods_by_name = {run.name: method for method, run in made.items()} | {
        name: "DATASET",
        f"again{size}": "DATASET",
    }

    def titled(words: list[Any]) -> str:
        return " ".join(
            methods_by_name.get(word, word.suffix if isinstance(word, Path) else str(word)) for word in words
        )

    actions = {
        f"wayfold {titled(words[:2] + words[2:3] * (words[0] == 'export'))}": partial(wayfold, *words)
        for words in commands
    }
    actions |= {
        f"GET {titled(path.split('?')[0].split('/')).replace(' ', '/')}": partial(fetch, path)
        for path in paths
    }
    return actions | calls | _queries(db, name, [run.name for run in made.values()])


def _queries(db: Client, dataset: str, runs: list[str]) -> dict[str, Callable[[], object]]:
    """Every column of the first 100,000 rows of each view, for the dataset or for the first run that has rows in it."""
    filters = db.sql(
        "SELECT table_name, max(column_name) FROM information_schema.columns "
        "WHERE table_schema = 'analytics' AND column_name IN ('run', 'dataset') GROUP BY 1 ORDER BY 1"
    )
    queries = {}
    for view, column in filters.rows():
        for value in runs if column == "run" else [dataset]:
            query = f"SELECT * FROM {view} WHERE {column} = '{value}' LIMIT "
            if len(db.sql(query + "1")):
                queries[f"SQL {view}"] = partial(db.sql, query + "100000")
                break
    return queries


def interfaces() -> Iterator[Line]:
    """Each command, route, Python call and view, on 2,000 | 20,000 trips. Each is timed on its first use."""
    with site() as (db, fetch), TemporaryDirectory() as folder:
        for action in _actions(db, fetch, 200, Path(folder)).values():
            action()  # Compiles.
        small, large = (
            {title: timed(action)[1] for title, action in _actions(db, fetch, size, Path(folder)).items()}
            for size in SIZES
        )
        for title in filter(large.__contains__, small):
            yield _grown(title, [(times[title], f"{times[title]:.2f} s") for times in (small, large)])


if __name__ == "__main__":
    report({"methods": methods, "interfaces": interfaces}, __doc__)
