"""Which workers are there. Each process that is ready for work has a row, and holds that row's lock."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field
from sqlalchemy import Connection, Engine, func, select, union_all

from wayfold.records import Record
from wayfold.store import locks
from wayfold.store.locks import Lock
from wayfold.store.tables.workers import workers

Lane = Literal["main", "quick"]
LOCKS: dict[Lane, Lock] = {"main": Lock.WORKERS, "quick": Lock.QUICK_WORKERS}
IS_ALIVE = workers.c.id.in_(union_all(*map(locks.held, LOCKS.values())))


class WorkerProcess(Record):
    host: str
    pid: int
    lane: Lane = Field(description="A quick process takes only previews and cuts")
    threads: int
    code_version: str
    ready_at: datetime
    doing: str | None = Field(description="The run or job that it works on, or helps with")
    megabytes: int | None


def announce(holder: Connection, lane: Lane, **description: Any) -> int:
    """Count as ready for as long as the connection lives."""
    holder.execute(workers.delete().where(~IS_ALIVE))
    insert = workers.insert().values(lane=lane, **description)
    locked = insert.returning(workers.c.id, func.pg_advisory_lock(int(LOCKS[lane]), workers.c.id))
    return int(holder.execute(locked).scalar_one())


def report(holder: Connection, key: int, doing: str | None, megabytes: int | None) -> None:
    holder.execute(workers.update().where(workers.c.id == key).values(doing=doing, megabytes=megabytes))


def ready(connection: Connection, lane: Lane) -> int:
    return connection.execute(
        select(func.count()).select_from(locks.held(LOCKS[lane]).subquery())
    ).scalar_one()


def count(engine: Engine, lane: Lane = "main") -> int:
    with engine.connect() as connection:
        return ready(connection, lane)


def listing(connection: Connection) -> list[WorkerProcess]:
    query = workers.select().where(IS_ALIVE).order_by(*workers.c["host", "lane", "pid"])
    return [WorkerProcess.model_validate(row) for row in connection.execute(query)]
