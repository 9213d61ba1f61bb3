"""Times the workbench's requests over HTTP, on private services in a scratch home.

    python -m benchmarks.workbench [backtracking] [ranking] [map]

Each figure is the slowest of several different requests, the first one included.
"""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from urllib.request import Request, urlopen

from benchmarks.measuring import Line, report, timed, within
from tests.conftest import load, scratch_home
from wayfold import connect
from wayfold.client import Client
from wayfold.tracks.scenes import city_trips, crossroads


@contextmanager
def site() -> Iterator[tuple[Client, Callable[..., bytes]]]:
    with scratch_home() as home:
        db = connect(home)
        address, token = str(db.up().web_url).split("/?token=")

        def fetch(path: str, body: Any = None, method: str | None = None) -> bytes:
            raw = isinstance(body, bytes)
            kind = "application/octet-stream" if raw else "application/json"
            headers = {"Authorization": f"Bearer {token}", "Content-Type": kind}
            content = body if raw else body and json.dumps(body).encode()
            with urlopen(Request(f"{address}/api{path}", content, headers, method=method)) as answer:
                return bytes(answer.read())

        yield db, fetch


def slowest(work: Callable[[Any], object], inputs: Iterable[Any]) -> float:
    return max(timed(partial(work, one))[1] for one in inputs)


def backtracking() -> Iterator[Line]:
    """A default trial on 10,000 trajectories."""
    with site() as (db, fetch):

        def until_done(path: str, body: Any) -> None:
            run = json.loads(fetch(path, body))
            while run["state"] != "done":
                assert run["state"] in ("queued", "running"), run["error"]
                time.sleep(0.02)
                run = json.loads(fetch(f"/runs/{run['name']}"))

        for title, scene in (("crossroads", crossroads), ("city trips", city_trips)):
            run = db.run("ib", load(db, scene(10_000)))
            base = f"/runs/{run.name}"
            yield within(
                f"{title}: a step's candidates",
                slowest(fetch, [f"{base}/steps/{s}" for s in (1, 5000, 9990)]),
                0.2,
            )
            yield f"{title}: opening the cluster list {slowest(fetch, [f'{base}/clusters']):.3f} s", True
            cuts = [
                [f"{base}/{part}?count={count}" for part in ("colouring", "clusters")]
                for count in (2, 30, 250)
            ]
            yield within(f"{title}: a new cut", slowest(lambda paths: list(map(fetch, paths)), cuts), 0.2)
            saving = slowest(
                partial(until_done, f"{base}/cuts"), [{"clusters": count} for count in (2, 30, 250)]
            )
            yield f"{title}: saving a cut {saving:.3f} s", True
            pairs = {step: run.step(step).candidates[4] for step in (9500, 9800, 9990)}
            branches = [
                {"step": step, "merge": [one.left_node, one.right_node]} for step, one in pairs.items()
            ]
            yield within(
                f"{title}: a branch, stored", slowest(partial(until_done, f"{base}/branches"), branches), 1
            )
            yield f"{title}: a trajectory {slowest(fetch, [f'{base}/trajectory?id=0017']):.3f} s", True
            pair = f"/comparison?first={run.name}&second={db.runs()[-1].name}"
            yield f"{title}: a comparison {slowest(fetch, [pair]):.3f} s", True


def ranking() -> Iterator[Line]:
    """1,000 finished runs."""
    with site() as (db, fetch):
        name = load(db, crossroads(48))
        _, seconds = timed(partial(db.sweep, "ib", name, bins=range(4, 29), clusters=range(1, 41)))
        yield f"the sweep that made them: {seconds:.1f} s", len(json.loads(fetch("/runs"))) == 1000
        yield within(
            "the ranking", slowest(fetch, [f"/runs?sort={by}" for by in ("accuracy", "seconds", "bins")]), 0.2
        )


def large_map() -> Iterator[Line]:
    """A run on 100,000 trajectories, opened for the first time."""
    with site() as (db, fetch):
        run = db.run("ib", load(db, city_trips(100_000)), attribute="location")
        shapes, seconds = timed(partial(fetch, f"/datasets/{run.dataset}/map"))
        yield within("the map's first data", seconds, 1)
        rest, seconds = timed(
            lambda: [fetch(f"/runs/{run.name}/{part}") for part in ("history", "colouring", "clusters")]
        )
        size = (len(shapes) + sum(map(len, rest))) / 1e6
        yield (
            f"then its history and clusters: {seconds:.3f} s; {size:.1f} MB in all (target 10 MB)",
            size <= 10,
        )


if __name__ == "__main__":
    report({"backtracking": backtracking, "ranking": ranking, "map": large_map}, __doc__)
