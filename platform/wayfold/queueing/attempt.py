"""One try at one queued row, on a worker."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from celery.exceptions import SoftTimeLimitExceeded
from sqlalchemy import Connection, Engine

from wayfold.errors import WayfoldError
from wayfold.store import schema
from wayfold.store.database import OUTAGES, is_outage, private_connection
from wayfold.store.queue import Queue

REPORT_SECONDS = 0.1
log = logging.getLogger(__name__)


class NotWantedError(Exception):
    """The row was cancelled, or a later attempt has it."""


class Attempt:
    def __init__(
        self,
        engine: Engine,
        queue: Queue,
        holder: Connection,
        key: int,
        number: int,
        name: str = "",
        call_for_help: Callable[[int], None] = lambda count: None,
    ) -> None:
        self.engine, self.key, self.name, self.call_for_help = engine, key, name, call_for_help
        self.resources = ExitStack()  # Closed when the attempt ends, however it does.
        # The last step of `finishing`. False undoes the transaction.
        self.conclude: Callable[[Connection], bool] = lambda connection: queue.finish(connection, key, number)
        self._queue, self._holder, self._number = queue, holder, number
        self._seconds: dict[str, float] = defaultdict(float)
        self._stage, self._since, self._reported = "", time.perf_counter(), 0.0

    def progress(self, stage: str, share: float | None = None, /, live: dict[str, Any] | None = None) -> None:
        """A `Progress` that also times the stages, and raises once the work is no longer wanted."""
        now, changed = time.perf_counter(), stage != self._stage
        self._seconds[self._stage] += now - self._since
        self._stage, self._since = stage, now
        if changed or share == 1 or now - self._reported >= REPORT_SECONDS:
            self._reported = now
            values = {"stage": stage, "progress": share} | ({"live": live} if live else {})
            if not self._queue.report(self._holder, self.key, self._number, **values):
                raise NotWantedError

    def seconds(self) -> dict[str, float]:
        """The time spent so far in each stage."""
        spent = self._seconds | {self._stage: self._seconds[self._stage] + time.perf_counter() - self._since}
        return {stage: seconds for stage, seconds in spent.items() if stage}

    @contextmanager
    def finishing(self) -> Iterator[Connection]:
        """The transaction for the results. They commit together with the state `done`, or not at all.

        `progress` updates the row on another connection, so do not call it after changing the row in here.
        """
        with self.engine.begin() as connection:
            yield connection
            if not self.conclude(connection):
                raise NotWantedError


def perform(
    engine: Engine,
    queue: Queue,
    key: int,
    work: Callable[[Attempt], None],
    call_for_help: Callable[[int], None],
) -> None:
    """Do a queued row, unless another worker has. After an outage it is left for the reconciler."""
    with suppress(*OUTAGES), private_connection(engine) as holder:
        schema.require_current(holder)
        number = queue.claim(holder, key)
        if number is None:
            return
        attempt = Attempt(engine, queue, holder, key, number, call_for_help=call_for_help)
        try:
            with attempt.resources:
                work(attempt)
        except NotWantedError:
            log.info("%s %s was cancelled", queue.table.name, key)
        except SystemExit:
            queue.release(holder, key, number)
            raise
        except Exception as error:
            log.warning("%s %s stopped", queue.table.name, key, exc_info=not isinstance(error, WayfoldError))
            if not is_outage(error):
                with engine.begin() as connection:
                    queue.fail(connection, key, number, in_words(error))


def in_words(error: Exception) -> str:
    if isinstance(error, WayfoldError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The worker ran out of memory. Try less data at a time."
    if isinstance(error, SoftTimeLimitExceeded):
        return "It passed the worker's time limit. Try less data, or raise WAYFOLD_TIME_LIMIT (in seconds)."
    cause = getattr(error, "orig", None) or error
    return f"{type(cause).__name__}: {cause}. The worker's log has the details."
