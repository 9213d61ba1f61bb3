"""What Prometheus reads. Figures on the queue come from the database, so every web app gives the same ones."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from flask import Flask, Response, g, request
from prometheus_client import CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from wayfold.client import Client
from wayfold.store import activity
from wayfold.store.presence import LOCKS
from wayfold.store.queue import UNFINISHED

REQUESTS = Histogram(
    "wayfold_request_seconds",
    "The time that this web app took to answer",
    ["endpoint", "status"],
    registry=None,
    buckets=(0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30),
)


def time_requests(app: Flask) -> None:
    def start() -> None:
        g.started = time.perf_counter()

    app.before_request_funcs.setdefault(None, []).insert(0, start)  # Before the guard, which may refuse.

    @app.after_request
    def observe(response: Response) -> Response:
        REQUESTS.labels(request.endpoint or "none", response.status_code).observe(
            time.perf_counter() - g.started
        )
        return response


def exposition(client: Client) -> bytes:
    registry = CollectorRegistry()
    registry.register(REQUESTS)
    registry.register(_Installation(client))
    return generate_latest(registry)


class _Installation(Collector):
    def __init__(self, client: Client) -> None:
        self._client = client

    def collect(self) -> Iterator[Metric]:
        now = self._client.workers()
        with self._client.engine.connect() as connection:
            ended, size = activity.ended_runs(connection), activity.database_bytes(connection)
        processes = {lane: [one for one in now.processes if one.lane == lane] for lane in LOCKS}
        groups = {
            (lane, state): [one for one in now.backlog if (one.lane, one.state) == (lane, state)]
            for lane in LOCKS
            for state in UNFINISHED
        }
        yield _gauge(
            "worker_processes",
            "Ready processes",
            ["lane"],
            [(lane, len(ready)) for lane, ready in processes.items()],
        )
        yield _gauge(
            "unfinished",
            "Runs and jobs that are queued or running",
            ["lane", "state"],
            [(*key, sum(one.count for one in group)) for key, group in groups.items()],
        )
        yield _gauge(
            "longest_wait_seconds",
            "The age of the oldest queued run or job",
            ["lane"],
            [(lane, max((one.seconds for one in groups[lane, "queued"]), default=0)) for lane in LOCKS],
        )
        yield _gauge("waiting_parts", "Parts of running runs that no process has taken", [], [(now.parts,)])
        yield _gauge("runs", "Stored runs that have ended", ["method", "state"], [row[:3] for row in ended])
        yield _gauge(
            "run_seconds",
            "The time that those took",
            ["method", "state"],
            [(*row[:2], row[3]) for row in ended],
        )
        yield _gauge("database_bytes", "The size of the database", [], [(size,)])
        yield _gauge("broker_up", "1 if the broker answers", [], [(self._client.broker_answers(),)])


def _gauge(name: str, meaning: str, labels: list[str], rows: Sequence[Sequence[Any]]) -> Metric:
    """Each row holds the labels' values and then the figure."""
    family = GaugeMetricFamily(f"wayfold_{name}", meaning, labels=labels)
    for *values, figure in rows:
        family.add_metric(values, float(figure))
    return family
