"""Killing a home's processes while they work. The tests inflict a few faults, and `benchmarks.soak` many."""

import os
import signal
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import requests

from tests.conftest import NUMBERS, eventually, held_at
from wayfold.client.demo import as_frame
from wayfold.local import ports
from wayfold.store import presence
from wayfold.store.database import OUTAGES
from wayfold.tracks.scenes import crossroads

VICTIMS = ("child", "worker", "valkey", "postgres", "web")
# Locking the table holds the work at that moment: while it loads, before it merges, and while it stores.
MOMENTS = {"ingest": "trajectories", "compute": "densities", "commit": "metrics"}


@dataclass(frozen=True)
class Fault:
    """With a `lag`, the work is let go and gets that share of its remaining time before the kill."""

    victims: list[str]
    moment: str
    lag: float | None = None


class Api:
    def __init__(self, web_url):
        address = urlsplit(web_url)
        self.base, self.session = f"http://{address.netloc}/api", requests.Session()
        self.session.trust_env = False
        self.session.headers["Authorization"] = f"Bearer {parse_qs(address.query)['token'][0]}"

    def __call__(self, method, path, **options):
        answer = self.session.request(method, self.base + path, timeout=120, **options)
        answer.raise_for_status()
        return answer

    def get(self, path):
        return self("GET", path).json()

    def post(self, path, **body):
        return self("POST", path, json=body).json()


def actions(db, work):
    return [entry.action for entry in reversed(db.audit(getattr(work, "name", work)))]


class Stage:
    """A home, the work that is done in it over HTTP, and what that work gives when nothing disturbs it."""

    def __init__(self, db, trajectories=240):
        self.db = db
        db.up()
        self.file = as_frame(crossroads(trajectories)).write_csv().encode()
        self.calm, self.seconds = {}, {}

    @property
    def api(self):
        """Asked anew each time: while the web app is dead another home may take its port, and it then moves."""
        home = self.db.home
        if _is_gone((home.path / "web.pid").read_text() or 0):
            raise requests.ConnectionError("The web app is restarting.")
        return Api(ports.address(home.port, home.secret("token")))

    def inflict(self, fault):
        """Disturb one piece of work, check its result, and return what the audit log says happened to it."""
        if fault.moment not in self.calm:
            self.calm[fault.moment] = self._do(Fault([], fault.moment))[1]
        name, result = self._do(fault)
        assert result == self.calm[fault.moment], f"{name} differs from an undisturbed one"
        happened = actions(self.db, name)
        assert happened.count("finish") == 1 and happened[-1] == "finish", happened
        return happened if "queue" in happened else ["queue", *happened]  # A job is logged by its effect.

    def _do(self, fault):
        eventually(self._is_whole, seconds=300)
        dataset = f"faults_{next(NUMBERS)}"
        if fault.moment != "ingest":  # On a new dataset, a trial finds no stored densities.
            self._ended(self._upload(dataset))
        with held_at(self.db, MOMENTS[fault.moment]) as waiting:
            if fault.moment == "ingest":
                path = self._upload(dataset)
            else:
                path = f"/runs/{self.api.post('/runs', method='ib', dataset=dataset)[0]['name']}"
            waiting()
            name = self.api.get(path)["name"]
            pids = self._pids(fault.victims, name)
            if fault.lag is None:
                _kill(*pids)
        released = time.monotonic()
        if fault.lag is not None:
            time.sleep(fault.lag * self.seconds[fault.moment])
            _kill(*pids)
        work = self._ended(path)
        self.seconds.setdefault(fault.moment, time.monotonic() - released)
        eventually(self._answers)
        return name, self._result(dataset, work)

    def _upload(self, dataset):
        upload = self.api.post("/uploads", files=[{"name": "fixes.csv", "size": len(self.file)}])
        self.api("PUT", f"/uploads/{upload['id']}/pieces/0", data=self.file)
        job = self.api.post("/jobs", request={"kind": "load_upload", "upload": upload["id"], "name": dataset})
        return f"/jobs/{job['id']}"

    def _ended(self, path):
        def ended():
            with suppress(requests.RequestException):  # The web app or the database is restarting.
                return (work := self.api.get(path))["finished_at"] and work

        work = eventually(ended, seconds=300)
        assert work["state"] == "done", work["error"]
        return work

    def _pids(self, victims, name):
        """The processes to kill, and those that must then go by themselves."""
        pids = self.db.status().services
        if "child" in victims:
            (pids["child"],) = eventually(
                lambda: [one.pid for one in self.db.workers().processes if one.doing == name]
            )
        killed = [pids[victim] for victim in victims]
        return killed, [pid for one in killed for pid in _family(one)]

    def _answers(self):
        with suppress(requests.RequestException, *OUTAGES):
            return self.api.get("/health") and self.db.broker_answers() and self.db.status()

    def _is_whole(self):
        return self._answers() and presence.count(self.db.engine)

    def _result(self, dataset, work):
        queries = [
            f"SELECT version, trajectories, points FROM datasets WHERE name = '{dataset}'",
            f"SELECT md5(string_agg((trajectory, t, x, y)::text, '' ORDER BY trajectory, seq)) FROM points "
            f"WHERE dataset = '{dataset}'",
            f"SELECT step, left_node, right_node, loss FROM merges WHERE run = '{work['name']}' ORDER BY step",
            f"SELECT trajectory, cluster FROM assignments WHERE run = '{work['name']}' ORDER BY trajectory",
        ]
        return [self.db.sql(query).rows() for query in queries]


def _family(pid):
    """A process and all that descend from it."""
    with suppress(OSError):
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return [pid, *(one for child in children for one in _family(int(child)))]
    return []


def _is_gone(pid):
    with suppress(OSError):
        return "State:\tZ" in Path(f"/proc/{pid}/status").read_text()
    return True


def _kill(killed, doomed):
    for pid in killed:
        with suppress(ProcessLookupError):  # A child goes with its worker.
            os.kill(pid, signal.SIGKILL)
    eventually(lambda: all(map(_is_gone, doomed)))
