"""The broker, which carries the ids of queued rows to the workers."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from celery import Celery
from kombu.exceptions import ChannelError, OperationalError

from wayfold.errors import WayfoldError
from wayfold.store.queue import Queue

CHANNEL = "wayfold"


class Broker:
    def __init__(self, url: str) -> None:
        self.app = Celery("wayfold", broker=url, set_as_current=False, fixups=[])
        self.app.conf.update(task_default_queue=CHANNEL, task_ignore_result=True, task_publish_retry=False)

    def require(self) -> None:
        with self.app.connection_for_write() as connection:
            try:
                connection.ensure_connection(max_retries=2, interval_start=0, interval_step=1)
            except OperationalError as error:
                raise WayfoldError(
                    f"The broker at {connection.as_uri()} did not answer: {error} "
                    "Start it, or correct WAYFOLD_BROKER_URL."
                ) from None

    def send(self, queue: Queue, keys: Iterable[int]) -> None:
        """Send ids whose rows are committed. If the broker is down, the reconciler sends them later."""
        with suppress(OperationalError):
            for key in keys:
                self.app.send_task(queue.task, (key,))

    def call_for_help(self, count: int) -> None:
        with suppress(OperationalError):
            for _ in range(min(count, 64)):
                self.app.send_task("wayfold.part")

    def is_empty(self) -> bool:
        with self.app.connection_for_read() as connection:
            try:
                channel: Any = connection.default_channel
                return not channel.queue_declare(CHANNEL, passive=True).message_count
            except ChannelError:  # Valkey has no empty lists.
                return True
