"""Finding work that a fault left behind. Every worker process does this, so there is none to lose."""

import logging
import time
from collections.abc import Sequence
from datetime import timedelta
from typing import NoReturn

from sqlalchemy import Engine

from wayfold.queueing.broker import Broker
from wayfold.store import parts, presence, schema
from wayfold.store.database import private_connection
from wayfold.store.queue import Queue

SECONDS_BETWEEN = 1.0
LOST_AFTER = timedelta(seconds=3)
log = logging.getLogger(__name__)


def attend(engine: Engine, broker: Broker, queues: Sequence[Queue]) -> NoReturn:
    """Show that this process is ready, and reconcile, for as long as it lives."""
    while True:
        try:
            with private_connection(engine) as connection:
                schema.require_current(connection)
                presence.announce(connection)
                while True:
                    reconcile(engine, broker, queues)
                    time.sleep(SECONDS_BETWEEN)
                    schema.require_current(connection)
        except Exception as error:  # The database or the broker is restarting.
            log.warning("Not ready for work: %s", error)
            time.sleep(SECONDS_BETWEEN)


def reconcile(engine: Engine, broker: Broker, queues: Sequence[Queue]) -> None:
    # While the broker holds messages, a waiting row is most likely among them. Resending would flood it.
    idle = broker.is_empty()
    with engine.begin() as connection:
        parts.clear_abandoned(connection)
    for queue in queues:
        with engine.begin() as connection:
            keys = queue.recover(connection) + (queue.waiting_since(connection, LOST_AFTER) if idle else [])
        broker.send(queue, keys)
