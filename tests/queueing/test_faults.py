"""Faults against real processes, in a home of their own. Each run must end once, with the undisturbed result."""

import os
import signal
from pathlib import Path

import pytest
from sqlalchemy import text

from tests.conftest import Command, eventually, held_at, load, scratch_home
from wayfold import WayfoldError, connect
from wayfold.queueing.broker import Broker
from wayfold.runs import submit
from wayfold.store.runs import RUNS
from wayfold.tracks.scenes import city_trips, crossroads


@pytest.fixture(scope="module")
def own():
    with scratch_home() as path:
        yield connect(path)


@pytest.fixture(scope="module")
def calm(own):
    return own.run("ib", load(own, crossroads(60)))


def actions(db, run):
    return [entry.action for entry in reversed(db.audit(run.name))]


def children(pid):
    """The worker's processes that do runs."""
    listed = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [int(one) for one in listed if "spawn_main" in Path(f"/proc/{one}/cmdline").read_text()]


def unsent(db, dataset, count=1):
    with db.engine.begin() as connection:
        return [submit.sweep(connection, "test", "ib", dataset, {})[0] for _ in range(count)]


def test_five_copies_of_a_message_run_once(own, calm):
    (run,) = unsent(own, calm.dataset)
    Broker(own.servers.broker_url).send(RUNS, [run.id] * 5)
    assert own.wait([run])[0].merges().equals(calm.merges())
    assert actions(own, run) == ["queue", "finish"]


def test_a_lost_message_is_sent_again(own, calm):
    (run,) = own.wait(unsent(own, calm.dataset))
    assert run.assignments().equals(calm.assignments())


@pytest.mark.parametrize("victims", [["children"], ["worker", "valkey"], ["postgres"]], ids=" and ".join)
def test_a_run_survives_a_kill_while_it_commits(own, calm, victims):
    with held_at(own, "assignments") as waiting:
        run = own.run("ib", calm.dataset, wait=False)
        waiting()
        pids = own.status().services
        for victim in victims:
            for pid in children(pids["worker"]) if victim == "children" else [pids[victim]]:
                os.kill(pid, signal.SIGKILL)
        if "postgres" in victims:
            eventually(lambda: own._services.supervisor.pids().get("postgres") != pids["postgres"])
    done = run.wait()
    assert done.merges().equals(calm.merges()) and done.assignments().equals(calm.assignments())
    assert actions(own, run) == ["queue", "requeue", "finish"]


def test_a_run_that_keeps_losing_its_worker_fails_with_a_cause(own, calm):
    with own.engine.begin() as connection:
        (run,) = submit.sweep(connection, "test", "ib", calm.dataset, {})
        connection.execute(
            text("UPDATE runs SET state = 'running', attempt = 3 WHERE id = :id"), {"id": run.id}
        )
    with pytest.raises(WayfoldError, match="stopped without a result 3 times"):
        own.show(run.name).wait()


def test_a_failure_is_readable_and_stores_nothing(own, calm):
    with held_at(own, "assignments") as waiting, own.engine.connect() as connection:
        command = Command(own.home.path).start("run", "ib", calm.dataset)
        connection.execute(text("SELECT pg_cancel_backend(:pid)"), {"pid": waiting()})
        errors = command.communicate()[1]
    failed = own.runs()[-1]
    assert (command.returncode, failed.state) == (1, "failed")
    assert f"{failed.name} failed. QueryCanceled: canceling statement" in errors
    assert own.sql(f"SELECT * FROM merges WHERE run = '{failed.name}'").is_empty()


def test_a_cancel_that_beats_the_commit_leaves_no_result(own, calm):
    with held_at(own, "assignments") as waiting:
        run = own.run("ib", calm.dataset, wait=False)
        waiting()
        assert Command(own.home.path).json("cancel", run.name)["state"] == "cancelled"
    with pytest.raises(WayfoldError, match="was cancelled"):
        run.wait()
    with pytest.raises(WayfoldError, match="already ended, as done"):
        own.run("ib", calm.dataset).cancel()
    assert own.sql(f"SELECT * FROM merges WHERE run = '{run.name}'").is_empty()
    assert actions(own, run) == ["queue", "cancel"]


def test_a_long_run_shows_progress_and_stops_when_cancelled(own):
    run = own.run("ib", load(own, city_trips(20_000)), wait=False)
    eventually(lambda: (now := own.show(run.name)).stage == "merging" and now.progress)
    run.cancel()
    eventually(lambda: f"runs {run.id} was cancelled" in own.home.log("worker").read_text())
    assert own.show(run.name).state == "cancelled"


def test_a_run_resumes_after_down_and_up(own, calm):
    with held_at(own, "assignments") as waiting:
        run = own.run("ib", calm.dataset, wait=False)
        waiting()
        own.down()
    assert run.wait().merges().equals(calm.merges())
    assert actions(own, run) == ["queue", "finish"]  # A clean stop costs no attempt.


def test_a_run_purged_while_it_models_leaves_no_densities(own):
    name = load(own, crossroads(24))
    with held_at(own, "densities") as waiting:
        run = own.run("ib", name, wait=False)
        waiting()
        own.delete(run)
        with own.engine.begin() as connection:  # The held table would block a whole purge.
            connection.execute(text("DELETE FROM runs WHERE id = :id"), {"id": run.id})
    eventually(lambda: f"runs {run.id} was cancelled" in own.home.log("worker").read_text())
    with own.engine.connect() as connection:
        query = text(
            "SELECT count(*) FROM density_sets s JOIN datasets d ON d.id = dataset_id WHERE name = :name"
        )
        assert connection.scalar(query, {"name": name}) == 0
