"""The client's actions on the services."""

from psycopg.conninfo import conninfo_to_dict
from pydantic import Field
from sqlalchemy.exc import NotSupportedError, ProgrammingError

from wayfold.client.session import Session
from wayfold.errors import WayfoldError
from wayfold.local import ports
from wayfold.local.launch import WORKER_PROCESSES
from wayfold.records import Record
from wayfold.store import presence, schema
from wayfold.store.database import open_engine


class Status(Record):
    home: str
    private: bool = Field(description="Whether Wayfold runs the servers itself")
    services: dict[str, int] = Field(description="The process id of each private service that is running")
    worker_pid: int | None
    workers: int = Field(description="The worker processes that are ready for runs")
    web_url: str | None
    sql_url: str | None = Field(description="The read-only login, for psql, QGIS and other tools")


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
        self._services.start_worker(engine, ready=WORKER_PROCESSES)
        return self.status()

    def down(self) -> bool:
        """Stop the private services, and say whether any were running. Unfinished runs resume later."""
        return bool(self._services and self._services.stop())

    def status(self) -> Status:
        """What is running. This starts nothing."""
        pids = self._services.supervisor.pids() if self._services else {}
        has_database, port = self._external or "postgres" in pids, self.home.port
        return Status(
            home=str(self.home.path),
            private=not self._external,
            services=pids,
            worker_pid=pids.get("worker"),
            workers=presence.count(self._pool) if has_database else 0,
            web_url=ports.address(port, self.home.secret("token")) if port and "web" in pids else None,
            sql_url=self.servers.reader_url if has_database else None,
        )

    def upgrade(self) -> str:
        """Bring the database to this Wayfold's schema, and return that schema's revision."""
        if self._services:
            self._services.start_database(self._pool)
        else:
            urls = self.servers
            application, reader = (
                str(conninfo_to_dict(url).get("user", self.actor))
                for url in (urls.database_url, urls.reader_url)
            )
            try:
                schema.migrate(open_engine(urls.owner_url), application, reader)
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
