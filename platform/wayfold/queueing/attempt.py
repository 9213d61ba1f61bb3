"""One try at one queued row, on a worker."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from sqlalchemy import Connection, Engine

from wayfold.queueing.failures import report_failure
from wayfold.store.queue import Claim

REPORT_SECONDS = 0.1
log = logging.getLogger(__name__)


class NotWantedError(Exception):
    """The row was cancelled, or a later attempt has it."""


class Attempt:
    def __init__(
        self, engine: Engine, holder: Connection, claim: Claim, call_for_help: Callable[[int], None]
    ) -> None:
        queue, key, number = claim.queue, claim.key, claim.attempt
        self.engine, self.key, self.name, self.call_for_help = engine, key, claim.name, call_for_help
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
    holder: Connection,
    claim: Claim,
    work: Callable[[Attempt], None],
    call_for_help: Callable[[int], None],
) -> None:
    """Do a claimed row. After an outage it is left for the reconciler."""
    attempt, started = Attempt(engine, holder, claim, call_for_help), time.perf_counter()
    log.info("started" if claim.attempt == 1 else f"started again, as attempt {claim.attempt}")
    try:
        with attempt.resources:
            work(attempt)
        log.info("done in %.2f s", time.perf_counter() - started)
    except NotWantedError:
        log.info("stopped, as it is no longer wanted")
    except SystemExit:
        claim.queue.release(holder, claim.key, claim.attempt)
        log.info("given back to the queue, as this worker is stopping")
        raise
    except Exception as error:
        report_failure(engine, claim, error)
