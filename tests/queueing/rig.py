"""Workers in the foreground that know the method `planted`, and runs of it."""

import json
import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.conftest import NUMBERS, Command, eventually, load
from wayfold.store import datasets, presence, runs
from wayfold.store.runs import RUNS
from wayfold.tracks.scenes import crossroads

PLANTED = str(Path(__file__).with_name("planted"))


@contextmanager
def worker(db, processes, **environment):
    """`wayfold worker` beside a home's servers, logging to the home's `worker.log`."""
    path = os.pathsep.join(filter(None, [PLANTED, os.environ.get("PYTHONPATH")]))
    command, before = Command(db.home.path, PYTHONPATH=path, **environment), presence.count(db.engine)
    with db.home.log("worker").open("a") as log:
        process = command.start("worker", "--processes", processes, stdout=log, stderr=subprocess.STDOUT)
    try:
        eventually(lambda: process.poll() is not None or presence.count(db.engine) >= before + processes, 300)
        assert process.poll() is None, db.home.log("worker").read_text()
        yield process
    finally:
        process.send_signal(signal.SIGQUIT)
        process.wait(60)


class Rig:
    """`db` starts no worker of its own, so only those of `worker` do its runs."""

    def __init__(self, db):
        self.db, self.dataset = db, load(db, crossroads(24))

    def queue(self, act, actor="tester", copies=1, **parameters):
        """Queue planted runs as one request."""
        parameters |= {"act": act, "answer": str(self.file())}
        values = {"method": "planted", "kind": "trial", "parameters": parameters, "seed": 0, "actor": actor}

        def add(connection):
            dataset = datasets.find(connection, self.dataset)
            return [runs.create(connection, "PLANTED", dataset, **values) for _ in range(copies)]

        return self.db.enqueue(RUNS, add)

    def answer(self, act, **parameters):
        """What a planted run returns. It raises if the run fails."""
        (run,) = self.db.wait(self.queue(act, **parameters))
        return json.loads(Path(run.checked().parameters["answer"]).read_text())

    def file(self):
        return self.db.home.path / f"file_{next(NUMBERS)}"

    def rows(self, table):
        with self.db.engine.connect() as connection:
            return connection.exec_driver_sql(f"SELECT count(*) FROM {table}").scalar()
