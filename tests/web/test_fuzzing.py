"""Schemathesis finds no server error. `WAYFOLD_TEST_EXAMPLES=100` makes it search for longer."""

import os
from contextlib import suppress
from itertools import cycle

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode
from schemathesis.core.control import SkipTest

from tests.conftest import scratch_home
from tests.local.test_backups import SAVED
from wayfold import connect
from wayfold.client import Client
from wayfold.queueing import waiting
from wayfold.web.app import create_app

EXAMPLES = int(os.environ.get("WAYFOLD_TEST_EXAMPLES", "2"))
HEADERS = {"Authorization": "Bearer own"}
NAMING = ("name", "dataset", "first", "second", "like")


@pytest.fixture
def stocked(monkeypatch):
    """The newest saved database in a home of its own. It has no worker, so what is queued is never computed."""
    monkeypatch.setattr(waiting, "require_worker", lambda *_, **__: None)
    with scratch_home() as path:
        db = connect(path)
        db.restore_backup(SAVED[-1])
        db.start_servers()
        db.start_monitor("live", eps=10, interval=1)
        yield db


def test_no_request_causes_a_server_error(stocked):
    app = create_app(Client(stocked.home.path, serving=True), "own")
    app.config["PROPAGATE_EXCEPTIONS"] = True
    description = schemathesis.openapi.from_dict(app.api_doc)
    runs = {run.method: run.name for run in stocked.runs()}
    real = [*runs.values(), "cars", "ferries", "live"]
    failures, answered = {}, set()

    def send(case):
        try:
            response = case.call(app=app, headers=HEADERS)
            status, text = response.status_code, repr(response.content[:400])
        except Exception as error:
            status, text = 500, repr(error)
        if status >= 500:
            asked = f"{case.path_parameters} {case.query} {case.body!r:.400}"
            failures.setdefault(
                (case.operation.label, text[:60]), f"{case.operation.label} {asked}: {text:.400}"
            )
        if status < 300:
            answered.add(case.operation.label)
        return status

    def search(operation, mode):
        """Random names find nothing, so each case is sent again with real ones, less those that are not found."""
        names, datasets = list(real), cycle(["cars", "ferries"])

        @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy(generation_mode=mode))
        def attempt(case):
            send(case)
            places = [
                (part, key)
                for part in (case.path_parameters, case.query, case.body)
                for key in NAMING
                if isinstance(part, dict) and isinstance(part.get(key), str)
            ]
            for name in list(names) if places else ():
                for part, key in places:
                    part[key] = next(datasets) if key == "dataset" else name
                if send(case) == 404 and len(places) == 1:
                    names.remove(name)

        with suppress(Unsatisfiable, SkipTest):  # A route with no input has no wrong one.
            attempt()

    operations = [result.ok() for result in description.get_all_operations()]
    for operation in sorted(
        operations, key=lambda one: ["GET", "POST", "PUT", "DELETE"].index(one.method.upper())
    ):
        for mode in GenerationMode:
            search(operation, mode)
    assert not failures, "\n".join(failures.values())
    assert len(answered) > len(operations) / 2


@pytest.mark.parametrize("body", ['{"names": ["\\ud800"]}', "[" * 100_000], ids=["surrogate", "nesting"])
def test_json_that_no_generator_writes_is_refused_too(db, body):
    web = create_app(db, "own").test_client()
    assert (
        web.post("/api/delete", data=body, content_type="application/json", headers=HEADERS).status_code
        == 400
    )
