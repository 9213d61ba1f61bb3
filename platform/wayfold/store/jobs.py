"""The queue of loads, preparations and their previews."""

import secrets
from typing import Any

from sqlalchemy import Connection, func

from wayfold.errors import NotFoundError
from wayfold.store.locks import Lock
from wayfold.store.queue import Queue, Work
from wayfold.store.tables.jobs import jobs
from wayfold.store.uploads import KEPT_FOR

JOBS = Queue(jobs, Lock.JOB)


class Job(Work):
    request: dict[str, Any]
    result: Any


def create(connection: Connection, actor: str, request: dict[str, Any]) -> Job:
    """Queue a job. Old ones go at the same time: what they did is in the audit log, and previews hold data."""
    connection.execute(jobs.delete().where(jobs.c.finished_at < func.now() - KEPT_FOR))
    name = f"{request['kind']} {secrets.token_hex(4)}"
    return Job.model_validate(
        connection.execute(
            jobs.insert().values(name=name, actor=actor, request=request).returning(jobs)
        ).one()
    )


def find(connection: Connection, key: int) -> Job:
    if row := 0 < key < 2**31 and connection.execute(jobs.select().where(jobs.c.id == key)).first():
        return Job.model_validate(row)
    raise NotFoundError(f"There is no job {key}. A job is kept for a day after it ends.")


def set_result(connection: Connection, key: int, result: dict[str, Any]) -> None:
    connection.execute(jobs.update().where(jobs.c.id == key).values(result=result))


def cancel(connection: Connection, key: int, actor: str) -> Job:
    JOBS.cancel(connection, jobs.c.id == find(connection, key).id, actor)
    return find(connection, key)
