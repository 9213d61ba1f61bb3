"""Routes for those who keep Wayfold running."""

from contextlib import suppress
from typing import Literal

from flask import Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from werkzeug.exceptions import ServiceUnavailable

from wayfold.client.services import Workload
from wayfold.errors import WayfoldError
from wayfold.records import Record
from wayfold.store import schema
from wayfold.store.database import OUTAGES
from wayfold.web.api.routing import Routes, client
from wayfold.web.metrics import exposition

api = Routes("Workers")


class Health(Record):
    status: Literal["ok"]


@api.on("GET", "/workers")
def workers() -> Workload:
    """The workers' processes, what each is doing, and what waits for them."""
    return client().workers()


@api.on("GET", "/health", role="anyone")
def health() -> Health:
    """200 if the database answers and is at this Wayfold's schema, and otherwise 503. It needs no token."""
    with suppress(WayfoldError, *OUTAGES), client().engine.connect() as connection:
        schema.require_current(connection)
        return Health(status="ok")
    raise ServiceUnavailable("The database is not ready.")


@api.on("GET", "/metrics", media="text/plain")
def metrics() -> Response:
    """The workers, the queue, the runs and this web app's requests, for Prometheus."""
    return Response(exposition(client()), content_type=CONTENT_TYPE_PLAIN_0_0_4)
