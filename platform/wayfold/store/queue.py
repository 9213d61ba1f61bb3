"""The states of queued work. PostgreSQL owns them; the broker only wakes the workers."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from pydantic import Field
from sqlalchemy import ColumnElement, Connection, Table, func, select

from wayfold.records import Record
from wayfold.store import audit, locks
from wayfold.store.audit import Action
from wayfold.version import code_version

State = Literal["queued", "running", "done", "failed", "cancelled"]
UNFINISHED = ("queued", "running")
MOST_ATTEMPTS = 3
WORKER = "worker"


class Work(Record):
    """A row of a queue."""

    id: int
    name: str
    state: State
    stage: str | None
    progress: float | None = Field(description="The share of the stage that is done")
    error: str | None
    actor: str
    code_version: str | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


@dataclass(frozen=True)
class Queue:
    """A table with `queue_columns`, and the lock that its running rows hold."""

    table: Table
    lock: locks.Lock

    def claim(self, holder: Connection, key: int) -> Claim | None:
        """Take a queued row for as long as the connection holds its lock."""
        if not locks.try_lock(holder, self.lock, key):
            return None
        c = self.table.c
        claim = self.table.update().where(c.id == key, c.state == "queued").returning(c.attempt, c.name)
        values = {"attempt": c.attempt + 1, "started_at": func.now(), "code_version": code_version()}
        if row := holder.execute(claim.values(state="running", **values)).first():
            return Claim(self, key, *row)
        locks.unlock(holder, self.lock, key)
        return None

    def is_held(self, connection: Connection, key: int, attempt: int) -> bool:
        return connection.scalar(select(self.table.c.id).where(self._held(key, attempt))) is not None

    def report(self, connection: Connection, key: int, attempt: int, /, **values: Any) -> bool:
        """Store progress. False means that the row was cancelled or given to another attempt."""
        return (
            connection.execute(self.table.update().where(self._held(key, attempt)).values(values)).rowcount
            > 0
        )

    def release(self, connection: Connection, key: int, attempt: int) -> None:
        """Give a row back from a worker that is told to stop. That attempt does not count, and writes no more."""
        self.report(connection, key, attempt, state="queued", attempt=attempt - 1, stage=None, progress=None)

    def finish(self, connection: Connection, key: int, attempt: int) -> bool:
        return self._end(connection, self._held(key, attempt), "done", WORKER, Action.FINISH)

    def fail(self, connection: Connection, key: int, attempt: int, error: str) -> bool:
        return self._end(connection, self._held(key, attempt), "failed", WORKER, Action.FAIL, error=error)

    def cancel(self, connection: Connection, which: ColumnElement[bool], actor: str) -> bool:
        return self._end(
            connection, which & self.table.c.state.in_(UNFINISHED), "cancelled", actor, Action.CANCEL
        )

    def recover(self, connection: Connection) -> list[str]:
        """Queue again the running rows whose worker is gone, or fail them if it keeps happening."""
        c, again = self.table.c, []
        for key, name, attempt in connection.execute(
            select(c.id, c.name, c.attempt).where(c.state == "running")
        ):
            if not locks.try_lock_for_transaction(connection, self.lock, key):
                continue
            if attempt >= MOST_ATTEMPTS:
                cause = (
                    f"Its worker stopped without a result {attempt} times, most often for lack of memory. "
                    "Try less data at a time, and see the worker's log."
                )
                self.fail(connection, key, attempt, cause)
            elif self.report(
                connection, key, attempt, state="queued", stage=None, progress=None, sent_at=func.now()
            ):
                audit.record(connection, WORKER, Action.REQUEUE, name, attempt=attempt)
                again.append(name)
        return again

    def _held(self, key: int, attempt: int) -> ColumnElement[bool]:
        return (
            (self.table.c.id == key) & (self.table.c.attempt == attempt) & (self.table.c.state == "running")
        )

    def _end(
        self,
        connection: Connection,
        which: ColumnElement[bool],
        state: State,
        actor: str,
        action: Action,
        **values: Any,
    ) -> bool:
        end = self.table.update().where(which).returning(self.table.c.name)
        end = end.values(
            state=state, finished_at=func.clock_timestamp(), stage=None, progress=None, live=None, **values
        )
        names = connection.scalars(end).all()
        for name in names:
            audit.record(connection, actor, action, name, **values)
        return bool(names)


@dataclass(frozen=True)
class Claim:
    """A row that a worker has taken, and the number of that attempt."""

    queue: Queue
    key: int
    attempt: int
    name: str

    def is_wanted(self, connection: Connection) -> bool:
        return self.queue.is_held(connection, self.key, self.attempt)

    def fail(self, connection: Connection, error: str) -> None:
        self.queue.fail(connection, self.key, self.attempt, error)
