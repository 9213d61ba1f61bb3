"""The client's actions on the services."""

from pydantic import Field
from sqlalchemy.exc import NotSupportedError, ProgrammingError

from wayfold.client.session import Session
from wayfold.errors import WayfoldError
from wayfold.local import ports
from wayfold.local.launch import WORKER_PROCESSES
from wayfold.records import Record
from wayfold.store import presence, schema, turns
from wayfold.store.database import open_owner
from wayfold.store.presence import WorkerProcess
from wayfold.store.turns import Backlog, Turn
lazy from wayfold.store import parts

LISTED = 100


class Status(Record):
    home: str
    private: bool = Field(description="Whether Wayfold runs the servers itself")
    services: dict[str, int] = Field(description="The process id of each private service that is running")
    worker_pid: int | None
    workers: int = Field(description="The worker processes that are ready for runs")
    web_url: str | None
    sql_url: str | None = Field(description="The read-only login, for psql, QGIS and other tools")


class Workload(Record):
    processes: list[WorkerProcess]
    queue: list[Turn] = Field(description=f"What is running, then the first {LISTED} that wait")
    backlog: list[Backlog]
    parts: int = Field(description="The parts of running runs that an idle process could take")


class ServiceActions(Session):
    def up(self, port: int | None = None) -> Status:
        """Start the private database, broker, worker and web app, and wait until they are ready."""
        if not self._services:
            raise WayfoldError(
                "The environment names your own servers, so there is nothing to start. "
                "Run `wayfold worker` and `wayfold serve` beside them."
            )
        if port and "web" not in self._services.supervisor.pids():
            ports.listen(port).close()  # Refuse a taken port before anything starts.
        engine = self.engine
        self._services.start_web(port)
        supervisor = self._services.supervisor
        supervisor.wait_for("web", lambda: ports.is_held_by(self.home, supervisor.pids().get("web")))
        self._services.start_worker(engine, ready=WORKER_PROCESSES)
        supervisor.wait_for("worker", lambda: presence.count(engine, "quick") > 0)
        return self.status()

    def down(self) -> bool:
        """Stop the private services, and say whether any were running. Unfinished runs resume later."""
        return bool(self._services and self._services.stop())

    def status(self) -> Status:
        """What is running. This starts nothing."""
        pids = self._services.supervisor.pids() if self._services else {}
        has_database = self._external or "postgres" in pids
        port = ports.is_held_by(self.home, pids.get("web")) and self.home.port
        return Status(
            home=str(self.home.path),
            private=not self._external,
            services=pids,
            worker_pid=pids.get("worker"),
            workers=presence.count(self._pool) if has_database else 0,
            web_url=ports.address(port, self.home.secret("token")) if port else None,
            sql_url=self.servers.reader_url if has_database else None,
        )

    def workers(self) -> Workload:
        """The workers' processes, what each is doing, and what waits for them."""
        with self.engine.connect() as connection:
            return Workload(
                processes=presence.listing(connection),
                queue=turns.listing(connection, LISTED),
                backlog=turns.backlog(connection),
                parts=parts.waiting(connection),
            )

    def broker_answers(self) -> bool:
        return self._broker.answers()

    def upgrade(self) -> str:
        """Bring the database to this Wayfold's schema, and return that schema's revision."""
        if self._services:
            self._services.start_database(self._pool)
        else:
            urls = self.servers
            application, reader = urls.roles(self.actor)
            try:
                schema.migrate(open_owner(urls.owner_url), application, reader, self.actor)
            except (ProgrammingError, NotSupportedError) as error:
                raise WayfoldError(
                    f"Nothing was changed: {str(error.orig).splitlines()[0]}. The database must have PostGIS, "
                    "both roles must exist, and the role that migrates must own the database or have CREATE on it."
                ) from None
        return schema.needed_revision()

    def start_servers(self) -> None:
        """Make sure of the database and the broker, for a worker or web app that runs in the foreground."""
        if self.engine and self._services:
            self._services.start_broker()
