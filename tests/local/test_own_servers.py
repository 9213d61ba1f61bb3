"""Wayfold on servers that the environment names. A private home's servers stand in for the user's."""

import os
import signal
import subprocess

import psycopg
import pytest

from tests.conftest import Command, eventually, load, scratch_home
from wayfold import connect
from wayfold.tracks.scenes import crossroads


@pytest.fixture(scope="module")
def host():
    with scratch_home() as path:
        db = connect(path)
        db.start_servers()
        yield db


@pytest.fixture
def client(host, tmp_path):
    def make(**changes):
        urls = host.servers
        named = {
            "DATABASE": urls.database_url,
            "READER": urls.reader_url,
            "BROKER": urls.broker_url,
        } | changes
        return Command(tmp_path / "home", **{f"WAYFOLD_{name}_URL": url for name, url in named.items()})

    return make


def test_without_a_worker_nothing_is_queued_and_with_one_the_trial_runs(host, client):
    command, name = client(), load(host, crossroads(36))
    assert "No worker is running, so nothing was queued. Start one with `wayfold worker`" in command.fails(
        "run", "ib", name
    )
    assert host.runs() == []
    worker = command.start("worker", "--processes", 1)
    try:
        eventually(lambda: host.status().workers, seconds=300)
        assert command.json("run", "ib", name)["state"] == "done"
    finally:
        worker.send_signal(signal.SIGTERM)
        worker.communicate()
    assert command.json("status")["services"] == {}


def test_a_worker_quits_even_if_celery_is_stuck(host, client):
    worker = client().start("worker", "--processes", 1)
    try:
        eventually(lambda: len(host.workers().processes) == 2, seconds=300)
        child = host.workers().processes[0].pid
        os.kill(int(subprocess.check_output(["ps", "-o", "ppid=", "-p", str(child)])), signal.SIGSTOP)
        worker.send_signal(signal.SIGQUIT)
        assert worker.wait(30) == 0
        eventually(lambda: not host.workers().processes)
    finally:
        worker.kill()
        worker.communicate()


def test_an_absent_broker_or_database_is_named(host, client, tmp_path):
    name = load(host, crossroads(12))
    assert "WAYFOLD_BROKER_URL" in client(BROKER=f"redis+socket://{tmp_path}/none.sock").fails(
        "run", "ib", name
    )
    assert "The database did not answer" in client(DATABASE=f"postgresql:///wayfold?host={tmp_path}").fails(
        "runs"
    )
    assert host.runs(name) == []


def test_half_a_configuration_is_refused(client):
    assert "also set WAYFOLD_READER_URL" in client(READER="").fails("runs")


def test_upgrade_says_what_right_it_lacks_and_works_once_it_has_it(host, client):
    urls = {
        name: getattr(host.servers, f"{name.lower()}_url").replace("@/wayfold?", "@/theirs?")
        for name in ("DATABASE", "READER")
    }
    with psycopg.connect(host.servers.owner_url, autocommit=True) as server:
        server.execute("CREATE DATABASE theirs")
    with psycopg.connect(host.servers.owner_url, dbname="theirs", autocommit=True) as database:
        database.execute("CREATE EXTENSION postgis")
        assert "Run `wayfold upgrade`" in client(**urls).fails("runs")
        assert "have CREATE on it" in client(**urls).fails("upgrade")
        database.execute("ALTER DATABASE theirs OWNER TO wayfold_app")
    client(**urls)("upgrade")
    assert client(**urls)("sql", "SELECT count(*) FROM runs") == "count\n0\n"


@pytest.mark.parametrize(
    ("name", "value"), [("DATABASE", "postgresql+psycopg:///wayfold"), ("BROKER", "valkey.sock")]
)
def test_a_malformed_address_is_refused(client, name, value):
    assert f"WAYFOLD_{name}_URL must" in client(**{name: value}).fails("runs")
