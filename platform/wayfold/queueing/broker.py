"""The broker. A message only tells a process of some lane to look for work; the database says what is next."""

from contextlib import suppress

from celery import Celery
from kombu import Exchange, Queue
from kombu.exceptions import OperationalError

from wayfold.errors import WayfoldError
from wayfold.store.presence import LOCKS, Lane

TASK = "wayfold.turn"
MOST_CALLS = 64  # A process that finds work calls the next turn itself, and so does one that stands idle.
# By default RabbitMQ disconnects a worker whose task takes half an hour.
PATIENT = {"x-consumer-timeout": 20 * 86400 * 1000}


def channel(lane: Lane) -> str:
    return f"wayfold.{lane}"


class Broker:
    def __init__(self, url: str) -> None:
        self.app = Celery("wayfold", broker=url, set_as_current=False, fixups=[])
        self.app.conf.update(
            task_queues=[
                Queue(name, Exchange(name), name, queue_arguments=PATIENT) for name in map(channel, LOCKS)
            ],
            task_default_queue=channel("main"),
            task_ignore_result=True,
            task_publish_retry_policy={"max_retries": 1, "interval_start": 0},  # On a new connection.
        )

    def require(self, retries: int = 2) -> None:
        with self.app.connection_for_write() as connection:
            try:
                connection.ensure_connection(max_retries=retries, interval_start=0, interval_step=1)
            except OperationalError as error:
                raise WayfoldError(
                    f"The broker at {connection.as_uri()} did not answer: {str(error).rstrip('.')}. "
                    "Start it, or correct WAYFOLD_BROKER_URL."
                ) from None

    def answers(self) -> bool:
        with suppress(WayfoldError):
            self.require(retries=0)
            return True
        return False

    def wake(self, lane: Lane, count: int = 1) -> None:
        """Call processes to work that is committed. If the broker is down, a reconciler calls them later."""
        with suppress(OperationalError):
            for _ in range(min(count, MOST_CALLS)):
                self.app.send_task(TASK, (lane,), queue=channel(lane))
