"""Watching the work of this process, from a thread. A kernel cannot be interrupted, so the last resort is to exit.

Celery then starts another process, and the queue moves on.
"""

import logging
import math
import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from sqlalchemy import Engine
from sqlalchemy.exc import SQLAlchemyError

from wayfold import settings
from wayfold.errors import WayfoldError
from wayfold.local.home import Home
from wayfold.local.servers import external
from wayfold.queueing.failures import report_failure
from wayfold.store.parts import Part
from wayfold.store.queue import Claim

TICK_SECONDS = 0.05
ASK_SECONDS = 1.0
GRACE_SECONDS = 3.0  # For work that is no longer wanted to stop by itself.
# PostgreSQL stops altogether when its log finds no room, so work on a private server fails a little sooner.
# After that, small work may still use some of what is left.
SPARE_BYTES, SMALL_BYTES, LAST_BYTES = 200e6, 30e6, 60e6
log = logging.getLogger(__name__)


@dataclass
class _Watched:
    work: Claim | Part
    spare_bytes: float
    since: float = field(default_factory=time.monotonic)
    wanted_at: float = field(default_factory=time.monotonic)


class Watch:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._seconds, self._gigabytes = settings.time_limit(), settings.memory_limit()
        self._home = None if external() else Home.locate().path
        self._current: _Watched | None = None
        self._changing = threading.Lock()

    @property
    def doing(self) -> str | None:
        return current.work.name if (current := self._current) else None

    def start(self) -> None:
        with suppress(
            OSError
        ):  # When the machine runs out of memory, it should end this and not the database.
            Path("/proc/self/oom_score_adj").write_text("1000")
        for check, pause in ((self._check_limits, TICK_SECONDS), (self._check_wanted, ASK_SECONDS)):
            threading.Thread(target=self._repeat, args=(check, pause), daemon=True).start()

    @contextmanager
    def over(self, work: Claim | Part) -> Iterator[None]:
        self._current = _Watched(work, min(max(self._free_bytes() - SMALL_BYTES, LAST_BYTES), SPARE_BYTES))
        try:
            yield
        finally:
            with self._changing:
                self._current = None

    def disk_is_full(self) -> str | None:
        if (current := self._current) and (free := self._free_bytes()) < current.spare_bytes:
            return (
                f"The disk that holds {self._home} is full, with {free / 1e6:.0f} MB left. "
                "Free some space, as with `wayfold purge`, and try again."
            )
        return None

    def _free_bytes(self) -> float:
        return shutil.disk_usage(self._home).free if self._home else math.inf

    def _repeat(self, check: Callable[[_Watched], None], pause: float) -> NoReturn:
        while True:
            time.sleep(pause)
            if current := self._current:
                with suppress(OSError, SQLAlchemyError):
                    check(current)

    def _check_limits(self, watched: _Watched) -> None:
        if (megabytes() or 0) > 1000 * self._gigabytes:
            self._stop(
                watched,
                f"It passed the worker's memory limit of {self._gigabytes:.3g} GB. "
                f"Try less data at a time, or raise {settings.MEMORY_LIMIT_GB}.",
            )
        elif time.monotonic() - watched.since > self._seconds:
            self._stop(
                watched,
                f"It passed the worker's time limit of {self._seconds:g} s. "
                f"Try less data, or raise {settings.TIME_LIMIT} (in seconds).",
            )
        elif cause := self.disk_is_full():
            self._stop(watched, cause)

    def _check_wanted(self, watched: _Watched) -> None:
        with self._engine.connect() as connection:
            if watched.work.is_wanted(connection):
                watched.wanted_at = time.monotonic()
        if time.monotonic() - watched.wanted_at > GRACE_SECONDS:
            self._stop(watched, None)

    def _stop(self, watched: _Watched, cause: str | None) -> None:
        with self._changing:
            if self._current is not watched:
                return
            try:
                if cause:
                    report_failure(self._engine, watched.work, WayfoldError(cause))
                else:
                    log.info("stopped, as it is no longer wanted")
            finally:
                os._exit(1)


def megabytes() -> int | None:
    """The memory of this process, without the files that it has mapped. Only Linux tells."""
    try:
        _, resident, files, *_ = map(int, Path("/proc/self/statm").read_text().split())
    except OSError:
        return None
    return (resident - files) * os.sysconf("SC_PAGE_SIZE") // 10**6
