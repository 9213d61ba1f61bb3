"""The Celery app. Its one task is a turn: the next run or job, or else a part of another worker's run."""

import logging
import os
import time
import warnings
from contextlib import suppress
from typing import Any, cast

from billiard.process import current_process
from celery import signals
from celery.exceptions import SecurityWarning

from wayfold import settings
from wayfold.local.servers import configured
from wayfold.queueing.broker import TASK, Broker
from wayfold.store import presence
from wayfold.store.database import OUTAGES, open_engine
from wayfold.store.presence import Lane
from wayfold_workers.watch import Watch
lazy from wayfold_workers import process  # Only the processes that compute import the methods.

LANE = cast("Lane", os.environ.get("WAYFOLD_LANE", "main"))
# Its advice, to pass --uid, is for Celery's own command. Messages are JSON and carry no code.
warnings.filterwarnings("ignore", category=SecurityWarning)

servers = configured()
engine, broker = open_engine(servers.database_url), Broker(servers.broker_url)
watch = Watch(engine)
app = broker.app
app.conf.update(
    worker_pool_start_method="spawn",
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_enable_prefetch_count_reduction=False,
    worker_proc_alive_timeout=600,
    worker_enable_remote_control=False,
    worker_max_memory_per_child=2**21,  # In KiB. A child that has grown is replaced after its task.
    task_time_limit=settings.time_limit() + 60,  # For a process too stuck for its own watch to run.
    broker_connection_max_retries=None,
)
# A busy worker must not hold messages that an idle one could answer. On Redis that cannot rest on a count of
# unacknowledged messages: one that is acknowledged while the server is away stays counted, and the worker goes deaf.
if servers.broker_url.startswith("amqp"):
    app.conf.update(worker_prefetch_multiplier=1, task_acks_late=True)
else:
    app.conf.update(worker_prefetch_multiplier=0, worker_disable_prefetch=True)


@app.task(name=TASK)
def turn(lane: Lane) -> None:
    if process.take_turn(engine, broker, watch, lane):
        broker.wake(lane)


@signals.worker_process_init.connect
def _get_ready(**_: Any) -> None:
    if os.getppid() != current_process()._parent_pid:  # type: ignore[attr-defined]
        # Its worker was killed while it started, before Celery had tied it to that worker's life.
        os._exit(1)
    if LANE == "quick":
        _let_the_main_lane_start()
    process.get_ready(engine, broker, watch, LANE)
    if LANE == "main":
        os.nice(5)  # On a shared machine, pages, previews and the database go before trials.


def _let_the_main_lane_start() -> None:
    """A first trial should not wait for this process to load. Meanwhile the main lane takes quick work too."""
    deadline = time.monotonic() + 10
    with suppress(*OUTAGES):
        while not presence.count(engine) and time.monotonic() < deadline:
            time.sleep(0.1)


@signals.setup_logging.connect
def _name_the_work_in_logs(**_: Any) -> None:
    def name(record: logging.LogRecord) -> bool:
        record.work = f"{watch.doing}: " if watch.doing else ""
        return True

    handler = logging.StreamHandler()
    handler.addFilter(name)
    layout = f"%(asctime)s %(levelname)s [{LANE} %(process)d] %(work)s%(message)s"
    logging.basicConfig(format=layout, handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for package in ("wayfold", "wayfold_workers"):
        logging.getLogger(package).setLevel(logging.INFO)
