"""Waiting for a worker: for one to be there, and for it to finish."""

import time
from collections.abc import Callable, Sequence

from sqlalchemy import Connection, Engine

from wayfold.errors import WayfoldError
from wayfold.progress import Progress
from wayfold.store import presence
from wayfold.store.database import OUTAGES, unreachable
from wayfold.store.queue import UNFINISHED, Work

PATIENCE_SECONDS = 60
START_A_WORKER = "Start one with `wayfold worker`, or with `wayfold up` for the private services."


def require_worker(engine: Engine, seconds: float = 3) -> None:
    deadline = time.monotonic() + seconds
    while not presence.count(engine):
        if time.monotonic() > deadline:
            raise WayfoldError(f"No worker is running, so nothing was queued. {START_A_WORKER}")
        time.sleep(0.1)


def wait[W: Work](
    engine: Engine, read: Callable[[Connection], Sequence[W]], progress: Progress
) -> Sequence[W]:
    """Read the rows until all have ended. Servers and workers may restart meanwhile."""
    started = attended = time.monotonic()
    while True:
        try:
            with engine.connect() as connection:
                rows = read(connection)
            left = [row for row in rows if row.state in UNFINISHED]
            if not left:
                return rows
            if len(rows) > 1:
                progress(f"{len(rows)} runs", 1 - len(left) / len(rows))
            else:
                progress(f"{left[0].name}: {left[0].stage or left[0].state}", left[0].progress)
            if presence.count(engine):
                attended = time.monotonic()
            trouble = WayfoldError(
                f"The workers are gone. {left[0].name} stays queued for the next. {START_A_WORKER}"
            )
        except OUTAGES as error:
            trouble = unreachable(error)
        if time.monotonic() - attended > PATIENCE_SECONDS:
            raise trouble
        time.sleep(min(0.02 + (time.monotonic() - started) / 50, 0.25))
