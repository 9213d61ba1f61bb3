"""Faults against real processes, in a home of their own. Each run must end once, with the undisturbed result."""

import pytest
from sqlalchemy import text

from tests.conftest import Command, eventually, held_at, load, scratch_home
from tests.queueing.faults import Fault, Stage, actions
from wayfold import WayfoldError, connect
from wayfold.queueing.broker import Broker
from wayfold.runs import submit
from wayfold.tracks.scenes import city_trips, crossroads


@pytest.fixture(scope="module")
def own():
    with scratch_home() as path:
        yield connect(path)


@pytest.fixture(scope="module")
def calm(own):
    return own.run("ib", load(own, crossroads(60)))


@pytest.fixture(scope="module")
def stage(own):
    return Stage(own)


def unsent(db, dataset, count=1):
    with db.engine.begin() as connection:
        return [submit.sweep(connection, "test", "ib", dataset, {})[0] for _ in range(count)]


def test_five_copies_of_a_message_run_once(own, calm):
    (run,) = unsent(own, calm.dataset)
    Broker(own.servers.broker_url).wake("main", 5)
    assert own.wait([run])[0].merges().equals(calm.merges())
    assert actions(own, run) == ["queue", "finish"]


def test_a_lost_message_is_sent_again(own, calm):
    (run,) = own.wait(unsent(own, calm.dataset))
    assert run.assignments().equals(calm.assignments())


@pytest.mark.parametrize(
    ("victims", "moment"),
    [
        (["child"], "commit"),
        (["worker", "valkey"], "compute"),
        (["postgres"], "commit"),
        (["web", "child"], "ingest"),
    ],
    ids=str,
)
def test_work_survives_a_kill(stage, victims, moment):
    assert stage.inflict(Fault(victims, moment)) == ["queue", "requeue", "finish"]


def test_a_worker_goes_on_after_all_its_runs_ended_while_the_broker_was_away(own, calm):
    own.up()
    with held_at(own, "assignments"):
        both = own.sweep("ib", calm.dataset, bins=[16, 17], wait=False)
        eventually(lambda: all(own.show(run.name).stage == "storing" for run in both))
        own._services.supervisor.stop("valkey")
    eventually(lambda: not own.workers().queue and not any(one.doing for one in own.workers().processes))
    run = own.run("ib", calm.dataset, wait=False)
    eventually(lambda: own.show(run.name).state == "done")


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
    eventually(
        lambda: f"{run.name}: stopped, as it is no longer wanted" in own.home.log("worker").read_text()
    )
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
    eventually(
        lambda: f"{run.name}: stopped, as it is no longer wanted" in own.home.log("worker").read_text()
    )
    with own.engine.connect() as connection:
        query = text(
            "SELECT count(*) FROM density_sets s JOIN datasets d ON d.id = dataset_id WHERE name = :name"
        )
        assert connection.scalar(query, {"name": name}) == 0
