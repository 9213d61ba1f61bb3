"""Finding work that a fault left behind. Every worker process does this, so there is none to lose."""

import logging
import os
import socket
import time
from typing import NoReturn

from sqlalchemy import Engine

from wayfold.kernels import thread_count
from wayfold.queueing import fanout
from wayfold.queueing.broker import Broker
from wayfold.store import caching, parts, presence, schema, turns
from wayfold.store.database import private_connection
from wayfold.store.presence import Lane
from wayfold.version import code_version
from wayfold_workers.watch import Watch, megabytes

SECONDS_BETWEEN = 1.0
log = logging.getLogger(__name__)


def attend(engine: Engine, broker: Broker, watch: Watch, lane: Lane) -> NoReturn:
    """Show that this process is ready, and reconcile, for as long as it lives."""
    about = {"host": socket.gethostname(), "pid": os.getpid(), "threads": thread_count()}
    trouble = None
    while True:
        try:
            with private_connection(engine) as holder:
                schema.require_current(holder)
                database = caching.identity(holder)
                key = presence.announce(holder, lane, code_version=code_version(), **about)
                log.info("ready, as Wayfold %s", code_version())
                while caching.identity(holder) == database:  # A restore removes this process's row.
                    presence.report(holder, key, watch.doing, megabytes())
                    if reconcile(engine, lane) and not watch.doing:
                        broker.wake(lane)  # The message was lost, or came before this process was ready.
                    elif not watch.doing:
                        fanout.forget_shared()
                    trouble = None
                    time.sleep(SECONDS_BETWEEN)
                    schema.require_current(holder)
        except Exception as error:  # The database is restarting, or is at another schema.
            if trouble != (trouble := str(getattr(error, "orig", error)).strip().partition("\n")[0]):
                log.warning("not ready for work: %s", trouble)
            time.sleep(SECONDS_BETWEEN)


def reconcile(engine: Engine, lane: Lane) -> bool:
    """Take work back from dead workers, and say whether any waits for this lane."""
    with engine.begin() as connection:
        for queue in turns.QUEUES:
            for name in queue.recover(connection):
                log.warning("%s lost its worker, and is queued again", name)
    with engine.begin() as connection:
        parts.clear_abandoned(connection)
        return turns.is_waiting(connection, lane) or (lane == "main" and parts.waiting(connection) > 0)
