"""Times the queue and the web app under a team's load, with real processes in a scratch home.

    python -m benchmarks.team [trials] [readers] [turns] [fanout]

WAYFOLD_BENCH_SCALE, such as 0.1, makes the loads smaller.
"""

import os
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import cycle, islice

import numpy as np
import requests

from benchmarks.measuring import Line, report, timed, within
from tests.conftest import eventually, load, scratch_home
from tests.queueing.faults import Api
from tests.queueing.rig import Rig, worker
from wayfold import connect
from wayfold.client import Client
from wayfold.tracks.scenes import city_trips, crossroads

SCALE = float(os.environ.get("WAYFOLD_BENCH_SCALE") or 1)
PEOPLE = 20


def people(db: Client, role: str) -> list[Api]:
    site = db.status().web_url.split("?")[0]
    return [Api(f"{site}?token={db.create_token(f'person{n}', role).token}") for n in range(PEOPLE)]


@contextmanager
def one_thread_workers(db: Client, count: int) -> Iterator[None]:
    with ExitStack() as running:
        expected = len(db.workers().processes) + 2 * count
        for _ in range(count):
            running.enter_context(worker(db, 1, WAYFOLD_THREADS="1"))
        eventually(lambda: len(db.workers().processes) == expected, 300)
        yield


def computing(run) -> float:
    return sum(seconds for name, seconds in run.metrics.items() if name.startswith("seconds_"))


def trials() -> Iterator[Line]:
    """Trials on 24 trajectories, sent one by one over HTTP by 20 clients at once, to 3 workers of one process."""
    each, workers = max(round(50 * SCALE), 1), 3
    with scratch_home() as home:
        owner = connect(home)
        owner.start_servers()
        owner._services.start_web(None)
        eventually(lambda: owner.status().web_url)
        db = Client(home, serving=True)
        clients, lone, dataset = people(owner, "analyst"), *(load(db, crossroads(24)) for _ in range(2))

        def send(api: Api) -> list[str]:
            return [api.post("/runs", method="ib", dataset=dataset)[0]["name"] for _ in range(each)]

        with one_thread_workers(db, workers), ThreadPoolExecutor(PEOPLE) as pool:
            db.sweep("ib", lone, bins=range(8, 14))
            alone = [timed(partial(db.run, "ib", lone)) for _ in range(15)]
            started = time.time()
            names = [name for sent in pool.map(send, clients) for name in sent]
            while db.workers().backlog:
                time.sleep(0.5)
        runs = db.runs(dataset)
        seconds = max(run.finished_at for run in runs).timestamp() - started
        log = db.sql("SELECT subject, action FROM audit_log WHERE action <> 'queue'").rows()
        events = Counter(row for row in log if row[0] in set(names))
        once = events == Counter((name, "finish") for name in names) and {run.state for run in runs} == {
            "done"
        }
        yield f"{len(names):,} trials, each finished exactly once, in {seconds:.1f} s", once
        yield f"the whole time for each, computing included: {seconds / len(names):.3f} s", True
        outside = (workers * seconds - sum(map(computing, runs))) / len(names)
        yield within("a worker's time for each outside the trial's own stages", outside, 0.1)
        waits = [whole - computing(run) for run, whole in alone]
        yield within(
            "a lone trial, from the call to its result, less its stages", float(np.median(waits)), 0.1
        )


def readers() -> Iterator[Line]:
    """20 readers ask with no pause for what the pages show of a run on 1,900 trajectories, during large trials."""
    with scratch_home() as home:
        db = connect(home)
        db.up()
        run = db.run("ib", load(db, crossroads(1900))).name
        large, clients = load(db, city_trips(round(20_000 * SCALE))), people(db, "viewer")
        (busy, *later) = db.sweep("ib", large, bins=range(32, 132), wait=False)
        paths = ["/datasets", "/workers", "/audit", f"/runs/{busy.name}", f"/runs/{run}", "/runs"]
        paths += [f"/runs/{run}/{part}" for part in ("steps/1800", "clusters", "history", "colouring", "map")]
        for path in paths:
            clients[0]("GET", path)
        until = time.monotonic() + 20 * min(SCALE * 3, 1)

        def read(number: int) -> list[tuple[str, float, bool]]:
            answers = []
            for path in islice(cycle(paths), number, None):
                if (start := time.monotonic()) > until:
                    break
                try:
                    fine = clients[number]("GET", path).ok
                except requests.RequestException:
                    fine = False
                answers.append((path, time.monotonic() - start, fine))
            return answers

        with ThreadPoolExecutor(PEOPLE) as pool:
            answers = [answer for some in pool.map(read, range(PEOPLE)) for answer in some]
        yield "trials ran throughout", db.show(later[-1].name).state != "done"
        failed = sum(not fine for _, _, fine in answers)
        yield f"{len(answers):,} requests, of which {failed} failed", not failed
        yield within(
            "95% answer within", float(np.quantile([seconds for _, seconds, _ in answers], 0.95)), 0.3
        )
        for path in paths:
            yield f"  {path}: median {np.median([one[1] for one in answers if one[0] == path]):.3f} s", True


def turns() -> Iterator[Line]:
    """Waits in the private services, from the request to the start, behind one person's sweep of 200 trials."""
    with scratch_home() as home:
        db = connect(home)
        db.up()
        small = load(db, crossroads(120))
        trial = db.run("ib", small)
        db.acting_as("sweeper").sweep(
            "ib", load(db, city_trips(round(5000 * SCALE))), bins=range(16, 216), wait=False
        )
        for what, ask in (
            ("a cut", partial(trial.cut, 5)),
            ("a preview", partial(trial.branch, 1, (0, 119), preview=True)),
            ("another person's trial", partial(db.run, "ib", small)),
        ):
            wait = max((run.started_at - run.created_at).total_seconds() for run in (ask() for _ in range(5)))
            yield (
                f"{what}, the longest of 5: {wait:.3f} s",
                any(one.count > 100 for one in db.workers().backlog),
            )


def fanout() -> Iterator[Line]:
    """One run of 40 equal parts that only compute, on one worker of one thread and then on two."""
    with scratch_home() as home:
        connect(home).start_servers()
        rig = Rig(Client(home, serving=True))

        def seconds(arguments: list[int]) -> float:
            return timed(partial(rig.answer, "spread", function="count", arguments=arguments), 3)[1]

        parts = [round(8_000_000 * SCALE)] * 40
        with one_thread_workers(rig.db, 1):
            one, empty = seconds(parts), seconds([0] * 200)
            with one_thread_workers(rig.db, 1):
                two = seconds(parts)
        yield f"{one:.2f} s and {two:.2f} s: {one / two:.2f} times as fast (target 1.7)", one / two >= 1.7
        yield f"an empty part: {empty / 200 * 1000:.1f} ms", True


if __name__ == "__main__":
    report({"trials": trials, "readers": readers, "turns": turns, "fanout": fanout}, __doc__)
