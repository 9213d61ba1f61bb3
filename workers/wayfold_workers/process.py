"""What one of a worker's processes does: it gets ready, and then takes turns."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from filelock import FileLock, Timeout
from sqlalchemy import Engine

from wayfold import kernel_cache
from wayfold.datasets import jobs
from wayfold.errors import WayfoldError
from wayfold.queueing import fanout
from wayfold.queueing.attempt import Attempt, perform
from wayfold.queueing.broker import Broker
from wayfold.runs import perform as runs
from wayfold.store import locks, parts, schema, turns
from wayfold.store.database import OUTAGES
from wayfold.store.jobs import JOBS
from wayfold.store.presence import Lane
from wayfold.store.queue import Queue
from wayfold.store.runs import RUNS
from wayfold_workers import reconciler
from wayfold_workers.watch import Watch

WORK: dict[Queue, Callable[[Attempt], None]] = {RUNS: runs.perform, JOBS: jobs.perform}
log = logging.getLogger(__name__)


def get_ready(engine: Engine, broker: Broker, watch: Watch, lane: Lane) -> None:
    warm_ups = dict(enumerate([*runs.warm_ups(), jobs.warm_up]))
    for patience in (0, -1):  # Each process compiles what no other is compiling, and then loads the rest.
        for number in list(warm_ups):
            with suppress(Timeout), FileLock(kernel_cache.folder() / f"{number}.lock", patience):
                _compile(warm_ups.pop(number))
    watch.start()
    threading.Thread(target=reconciler.attend, args=(engine, broker, watch, lane), daemon=True).start()


def _compile(warm_up: Callable[[], None]) -> None:
    """Celery would hide an error here, and the process would never be ready. This way a run fails with the cause."""
    try:
        warm_up()
    except Exception:
        log.exception("could not compile or load the kernels in %s", kernel_cache.folder())


def take_turn(engine: Engine, broker: Broker, watch: Watch, lane: Lane) -> bool:
    """Do the next piece of work, and say whether there was one. The reconciler reports a database that is unfit."""
    with suppress(WayfoldError, *OUTAGES), locks.holding(engine) as holder:
        schema.require_current(holder)
        if claim := turns.claim_next(holder, lane):
            fanout.forget_shared()
            with watch.over(claim):
                perform(
                    engine, holder, claim, partial(_work, watch, claim.queue), partial(broker.wake, "main")
                )
            return True
        if lane == "main" and (part := parts.claim(holder)):
            with watch.over(part):
                log.info("helping with part %s", part.number + 1)
                fanout.help_with(engine, holder, part)
            return True
    return False


def _work(watch: Watch, queue: Queue, attempt: Attempt) -> None:
    if cause := watch.disk_is_full():
        raise WayfoldError(cause)
    WORK[queue](attempt)
