"""The Celery app and its tasks. A task gets a row's id and nothing else."""

import threading
from collections.abc import Callable
from typing import Any

from celery import signals
from filelock import FileLock

from wayfold import settings
from wayfold.datasets import jobs
from wayfold.local.home import cache_folder
from wayfold.local.servers import configured
from wayfold.queueing import fanout
from wayfold.queueing.attempt import Attempt, perform
from wayfold.queueing.broker import Broker
from wayfold.runs import perform as runs
from wayfold.store.database import open_engine, private_connection
from wayfold.store.jobs import JOBS
from wayfold.store.queue import Queue
from wayfold.store.runs import RUNS
from wayfold_workers import reconciler

WORK: dict[Queue, Callable[[Attempt], None]] = {RUNS: runs.perform, JOBS: jobs.perform}
TIME_LIMIT = settings.number(settings.TIME_LIMIT) or 6 * 3600

servers = configured()
engine, broker = open_engine(servers.database_url), Broker(servers.broker_url)
app = broker.app
app.conf.update(
    worker_pool_start_method="spawn",
    worker_prefetch_multiplier=1,
    worker_proc_alive_timeout=300,
    worker_enable_remote_control=False,
    worker_max_memory_per_child=2**21,  # In KiB. A child that has grown is replaced after its task.
    task_soft_time_limit=TIME_LIMIT,
    task_time_limit=TIME_LIMIT + 60,
    broker_connection_max_retries=None,
)


def _declare(queue: Queue) -> None:
    @app.task(name=queue.task)
    def task(key: int) -> None:
        perform(engine, queue, key, WORK[queue], broker.call_for_help)


for one in WORK:
    _declare(one)


@app.task(name="wayfold.part")
def part() -> None:
    with private_connection(engine) as holder:
        if fanout.help_out(engine, holder):
            broker.call_for_help(1)


@signals.worker_process_init.connect
def _get_ready(**_: Any) -> None:
    cache_folder().mkdir(parents=True, exist_ok=True)
    warm_ups = [*runs.warm_ups(), jobs.warm_up]
    with FileLock(cache_folder() / "compile.lock"):  # One process compiles; the others load its cache.
        for warm_up in warm_ups:
            warm_up()
    threading.Thread(target=reconciler.attend, args=(engine, broker, list(WORK)), daemon=True).start()
