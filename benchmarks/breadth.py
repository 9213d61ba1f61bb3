"""Times every feature on a usual and on a tenfold input, in shapes that nothing was tuned to.

    [SHAPES=long,blob] [METHODS=optics,flows] [INTERFACES=no] python -m benchmarks.breadth

A line fails if the work fails, passes the time limit, grows faster than its job needs, or takes far longer on
the smaller input. A refusal that names its cause does not fail.
"""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.machine import family, private_gigabytes
from benchmarks.measuring import Line, report, timed
from benchmarks.shapes import SHAPES, frame
from benchmarks.uses import Tour
from benchmarks.workbench import site
from wayfold import WayfoldError
from wayfold.client import Client
from wayfold.runs.methods import METHODS

WARMING, SMALL, LARGE = 200, 2000, 20_000
LIMIT = 120
SLACK = 1.0  # Seconds. Below this, growth is noise.
# How many times as long the tenfold input may take: n log n with room to spare, unless all pairs must be measured.
GROWTH, USUAL_GROWTH = {"db.run linkage": 150}, 20


@dataclass(frozen=True)
class Cost:
    text: str
    seconds: float | None = None  # None if it was refused, and infinite if it failed.


def _chosen(variable: str, known: Iterable[str]) -> list[str]:
    return os.environ[variable].split(",") if variable in os.environ else list(known)


def _cost(db: Client, use: Callable[[], object]) -> Cost:
    """The memory is the most that the services and the caller together held above what they held before."""
    roots = [os.getpid(), *db.status().services.values()]

    def held() -> float:
        return private_gigabytes(pid for root in roots for pid in family(root))

    peak = before = held()
    with ThreadPoolExecutor(1) as pool:
        doing, deadline = pool.submit(timed, use), time.monotonic() + LIMIT
        while wait([doing], 0.1).not_done:
            peak = max(peak, held())
            for run in db.runs() if time.monotonic() > deadline else ():
                if not run.finished_at:
                    run.cancel()
    memory = f"{max(peak, held()) - before:.2f} GB"
    if time.monotonic() > deadline:
        return Cost(f"over {LIMIT} s, {memory}", float("inf"))
    if error := doing.exception():
        refused = isinstance(error, WayfoldError) and "worker" not in str(error)
        return Cost(f"refused ({str(error)[:90]})") if refused else Cost(repr(error), float("inf"))
    return Cost(f"{doing.result()[1]:.2f} s, {memory}", doing.result()[1])


def _judged(title: str, small: Cost, large: Cost) -> bool:
    if float("inf") in (small.seconds, large.seconds):
        return False
    if small.seconds is None or large.seconds is None:
        return True
    most = GROWTH.get(title, USUAL_GROWTH)
    return small.seconds / 2 - SLACK <= large.seconds <= most * small.seconds + SLACK


def everything() -> Iterator[Line]:
    """Each trial, command, route, Python call and view on its first use, with 60,000 | 600,000 fixes."""
    with site() as (db, fetch):

        def costs(shape: str, size: int) -> Iterator[tuple[str, Cost]]:
            with TemporaryDirectory() as folder:
                tour = Tour(db, fetch, frame(SHAPES[shape](size)), f"{shape}{size}", Path(folder))
                for title, use in tour.uses(
                    _chosen("METHODS", METHODS), os.environ.get("INTERFACES") != "no"
                ):
                    yield title, _cost(db, use)

        list(costs("usual", WARMING))  # Compiles.
        for shape in _chosen("SHAPES", SHAPES):
            smaller = dict(costs(shape, SMALL))
            for title, large in costs(shape, LARGE):
                small = smaller.get(title, Cost("not done"))
                yield f"{shape}: {title}: {small.text} | {large.text}", _judged(title, small, large)


if __name__ == "__main__":
    report({"everything": everything}, __doc__)
