"""Starting the private services that a command needs, and reporting on them."""

import socket
from collections.abc import Callable

import psycopg
from filelock import FileLock
from sqlalchemy import Engine

from wayfold import kernel_cache
from wayfold.errors import WayfoldError
from wayfold.local import binaries, cluster, ports, servers
from wayfold.local.home import Home
from wayfold.local.supervision import Supervisor
from wayfold.store import presence, roles, schema
from wayfold.store.database import OUTAGES, open_owner
from wayfold.version import code_version
lazy from wayfold.local import backups

TITLES = {
    "postgres": "PostgreSQL",
    "valkey": "Valkey",
    "worker": "the worker",
    "web": "the web app",
}


class Services:
    """One home's services. Commands take turns to change them, so two at once both succeed."""

    def __init__(self, home: Home, say: Callable[[str], None]) -> None:
        self.home, self._say = home, say
        self.supervisor = Supervisor(home)
        self._turn = FileLock(home.path / "control.lock", mode=0o600)

    def prepare(self) -> None:
        cluster.require_reachable(self.home.path, "WAYFOLD_HOME")
        self.home.create()

    def start_database(self, engine: Engine) -> None:
        with self._turn:
            if self.supervisor.version() != code_version():
                self._replace_supervisor(engine)
            if self._start("postgres") or not _is_current(engine):
                self._migrate()

    def start_broker(self) -> None:
        with self._turn:
            self._start("valkey")
        self.supervisor.wait_for("valkey", self._broker_answers)

    def start_worker(self, engine: Engine, ready: int = 1) -> None:
        """Start the broker and the worker, and wait until `ready` of the worker's processes can take runs."""
        self.start_broker()
        with self._turn:
            self._start("worker")
        self.supervisor.wait_for("worker", lambda: presence.count(engine) >= ready)

    def start_web(self, port: int | None) -> None:
        with self._turn:
            if "web" in self.supervisor.pids() and port in (None, self.home.port):
                return
            chosen = port or ports.free_port(self.home.port)
            ports.listen(chosen).close()
            self.supervisor.stop("web")
            self.home.remember_port(chosen)
            self._start("web")
            self.supervisor.wait_for("web", lambda: ports.is_listening(chosen))

    def stop(self) -> bool:
        """Stop everything; say whether anything was running."""
        if not self.supervisor.version():
            return False
        with self._turn:
            self.supervisor.shut_down()
        return True

    def _start(self, service: str) -> bool:
        """Start a service unless it is running, and say whether it had to be started."""
        if service in self.supervisor.pids():
            return False
        self._say(f"Starting {TITLES[service]}" + (f" in {self.home.path}" if service == "postgres" else ""))
        if service == "worker" and not any(kernel_cache.folder().glob("*/*.nbi")):
            self._say("It compiles the kernels, once for each version")
        self.supervisor.start(service)
        return True

    def _replace_supervisor(self, engine: Engine) -> None:
        """Start a supervisor of this version, and in it whatever one of another version was running."""
        running = self.supervisor.pids()
        if running:
            _is_current(engine)  # A newer Wayfold's database is refused before its services are stopped.
            self._say("Restarting the services, which another version of Wayfold started")
        self.supervisor.shut_down()
        self.prepare()
        cluster.require_reachable(binaries.prefix(), "WAYFOLD_CACHE")
        binaries.install(self._say)
        cluster.initialise(self.home)
        cluster.clear_stale_locks(self.home)
        self.supervisor.launch()
        if running:
            self.start_database(engine)
        for service in running:
            self._start(service)

    def _migrate(self) -> None:
        owner_url = servers.private(self.home).owner_url
        self.supervisor.wait_for("postgres", lambda: _accepts_connections(owner_url))
        roles.provision(
            owner_url, {role: self.home.secret(role) for role in (roles.APPLICATION, roles.READER)}
        )
        owner = open_owner(owner_url)
        try:
            with owner.connect() as connection:
                behind, revision = schema.is_behind(connection), schema.stored_revision(connection)
            if behind and revision:
                self._back_up(owner, revision)
            if behind:
                schema.migrate(owner, roles.APPLICATION, roles.READER)
        finally:
            owner.dispose()

    def _back_up(self, owner: Engine, revision: str) -> None:
        path = self.home.backups / f"schema-{revision}{backups.SUFFIX}"
        self._say(f"Saving the database to {path}, then migrating it to schema {schema.needed_revision()}")
        try:
            path.parent.mkdir(0o700, exist_ok=True)
            backups.save(owner, path, overwrite=True)
        except (OSError, WayfoldError) as error:
            raise WayfoldError(
                f"The database was not migrated, because it could not be backed up first. {error}"
            ) from None

    def _broker_answers(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self.home.sockets / "valkey.sock")) == 0


def _accepts_connections(url: str) -> bool:
    return psycopg.pq.PGconn.ping(url.encode()) == psycopg.pq.Ping.OK


def _is_current(engine: Engine) -> bool:
    try:
        with engine.connect() as connection:
            return not schema.is_behind(connection)
    except OUTAGES:
        return False
