"""What all of a client's actions share: who is acting, and the servers, started when they are needed."""

import getpass
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, Engine

from wayfold import settings
from wayfold.client import terminal
from wayfold.local import servers
from wayfold.local.home import Home
from wayfold.local.services import Services
from wayfold.progress import Progress, silent
from wayfold.queueing import waiting
from wayfold.store import schema, turns
from wayfold.store.database import open_engine
from wayfold.store.queue import Queue, Work
lazy from wayfold.queueing.broker import Broker


def name_of(thing: object) -> str:
    """Wherever a run or a dataset is named, its record will do as well."""
    return str(getattr(thing, "name", thing))


class Session:
    """With `serving`, the client is part of a service: it starts nothing and prints nothing."""

    def __init__(
        self, home: str | Path | None = None, *, actor: str | None = None, serving: bool = False
    ) -> None:
        self.home, self.actor, self._serving = Home.locate(home), actor or getpass.getuser(), serving
        settings.check()
        self._external = servers.external()
        self._services = None if self._external or serving else Services(self.home, self.say)

    @cached_property
    def servers(self) -> servers.Servers:
        if self._services:
            self._services.prepare()
        return self._external or servers.private(self.home)

    @property
    def engine(self) -> Engine:
        """The database, running and at the right schema."""
        if self._services:
            self._services.start_database(self._pool)
        elif not self._serving:
            with self._pool.connect() as connection:
                schema.require_current(connection)
        return self._pool

    def acting_as(self, actor: str) -> Self:
        """A client on the same connections whose changes are logged under another name."""
        other = copy(self)
        other.actor, other._pool, other._broker = actor, self._pool, self._broker
        return other

    def say(self, notice: str) -> None:
        if not self._serving:
            terminal.say(notice)

    def progress(self) -> AbstractContextManager[Progress]:
        """Use as `with self.progress() as progress:` around long work."""
        return nullcontext(silent) if self._serving else terminal.progress_bar()

    def enqueue[W: Work](self, queue: Queue, add: Callable[[Connection], Sequence[W]]) -> Sequence[W]:
        """Commit the rows that `add` stores as queued, then wake workers. Refused if no worker would come."""
        engine = self.engine
        if self._services and "worker" not in self._services.supervisor.pids():
            with engine.connect() as rehearsal:  # A mistake is reported before anyone waits for a worker.
                add(rehearsal)
        if self._services:
            self._services.start_worker(engine)
        self._broker.require()
        waiting.require_worker(engine)
        with engine.begin() as connection:
            rows = add(connection)
            needed = turns.processes_needed(connection, queue, [row.id for row in rows])
        for lane, count in needed.items():
            self._broker.wake(lane, count)
        return rows

    def wait_for[W: Work](self, read: Callable[[Connection], Sequence[W]]) -> Sequence[W]:
        """Show the progress of queued rows until all have ended."""
        with self.progress() as progress:
            return waiting.wait(self._pool, read, progress)

    @cached_property
    def _pool(self) -> Engine:
        return open_engine(self.servers.database_url)

    @cached_property
    def _broker(self) -> Broker:
        return Broker(self.servers.broker_url)
