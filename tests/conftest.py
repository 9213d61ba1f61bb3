"""Real private services, shared by the whole session, and ways to talk to them."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings

from wayfold import connect
from wayfold.local.servers import VARIABLES
from wayfold.tracks.scenes import crossroads

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
for variable in (*VARIABLES, "WAYFOLD_OWNER_URL", "WAYFOLD_PORT"):
    os.environ.pop(variable, None)  # Tests never touch a developer's own servers.
NUMBERS = count(1)


class Command:
    """Runs `wayfold` as a user does, in one home."""

    def __init__(self, home, **environment):
        self.environment = os.environ | {"WAYFOLD_HOME": str(home)} | environment

    def start(self, *arguments, **options):
        command = [sys.executable, "-m", "wayfold", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, env=self.environment, text=True, **pipes | options)

    def __call__(self, *arguments):
        """The standard output of a command that succeeds."""
        process = self.start(*arguments)
        output, errors = process.communicate(timeout=400)
        assert process.returncode == 0, errors
        return output

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def fails(self, *arguments):
        """The message of a command that is refused."""
        process = self.start(*arguments)
        _, errors = process.communicate(timeout=400)
        assert process.returncode != 0
        assert "Traceback" not in errors, errors
        return errors


@contextmanager
def scratch_home():
    """A new home. It is not under pytest's folders, which the server account cannot enter under root."""
    path = Path(tempfile.mkdtemp(prefix="wayfold-test-", dir="/tmp"))
    try:
        yield path
    finally:
        connect(path).down()
        shutil.rmtree(path)


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def load(db, scene, stem="scene"):
    """Load a generated scene under a new name, and return the name."""
    from wayfold.client.demo import as_frame

    return db.ingest(as_frame(scene), name=f"{stem}_{next(NUMBERS)}").name


@pytest.fixture(scope="session")
def home():
    with scratch_home() as path:
        yield path


@pytest.fixture(scope="session")
def db(home):
    return connect(home)


@pytest.fixture(scope="session")
def wayfold(home):
    return Command(home)


@pytest.fixture
def name():
    """A dataset name that no other test uses."""
    return f"data_{next(NUMBERS)}"


@pytest.fixture(scope="session")
def junction(db):
    """The name of a labelled crossroads of 120 trajectories in 12 classes."""
    return load(db, crossroads(120), "junction")


@pytest.fixture(scope="session")
def trial(db, junction):
    """A finished default trial on `junction`. Tests must not delete it."""
    return db.run("ib", junction)


@pytest.fixture(scope="session")
def data():
    """The folder of public datasets, which cannot be distributed with Wayfold."""
    if not os.environ.get("WAYFOLD_TEST_DATA"):
        pytest.skip("WAYFOLD_TEST_DATA does not name the folder of public datasets")
    return Path(os.environ["WAYFOLD_TEST_DATA"])


@contextmanager
def held_at(db, table):
    """Make any run wait when it comes to write to a table. Yields a call that gives a waiting backend's id."""
    with db.engine.connect() as connection:
        connection.exec_driver_sql(f"LOCK TABLE {table} IN EXCLUSIVE MODE")
        waiting = f"SELECT pid FROM pg_locks WHERE relation = '{table}'::regclass AND NOT granted"
        try:
            yield lambda: eventually(lambda: connection.exec_driver_sql(waiting).scalar())
        finally:
            connection.invalidate()  # Its server may have been killed meanwhile.
