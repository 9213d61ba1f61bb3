"""Whose turn it is. A free worker chooses here, so the order in which work was sent does not matter.

Previews and cuts come first. Then comes the person with the least work running, and of equals the one who was
served longest ago. Of one person's requests, that with the fewest rows left goes first: a trial before a sweep.
"""

from collections.abc import Sequence
from typing import Any

from pydantic import Field
from sqlalchemy import ColumnElement, Connection, Select, Subquery, exists, func, literal, select, union_all

from wayfold.records import Record
from wayfold.store import presence
from wayfold.store.jobs import JOBS
from wayfold.store.presence import Lane
from wayfold.store.queue import UNFINISHED, Claim, Queue, State, Work
from wayfold.store.runs import RUNS

IS_QUICK: dict[Queue, ColumnElement[bool]] = {
    RUNS: RUNS.table.c.kind.in_(["preview", "cut"]),
    JOBS: JOBS.table.c.request["kind"].astext.startswith("preview"),
}
QUEUES = list(IS_QUICK)
CANDIDATES = 32  # Others may claim the first few meanwhile.


class Turn(Work):
    """A run or a job that has not ended."""

    is_run: bool
    lane: Lane
    attempt: int


class Backlog(Record):
    """The rows of one person that are in one lane and state."""

    actor: str
    lane: Lane
    state: State
    count: int
    seconds: float = Field(description="Since the oldest was asked for")


def _rows(*states: str) -> Subquery:
    # The states are written into the statement, so that a prepared one still uses the index of unfinished rows.
    return union_all(
        *(
            select(
                literal(QUEUES.index(queue)).label("queue"),
                quick.label("quick"),
                *queue.table.c[(*Work.model_fields, "attempt")],
            ).where(queue.table.c.state.in_([literal(state, literal_execute=True) for state in states]))
            for queue, quick in IS_QUICK.items()
        )
    ).subquery()


def _in_turn() -> tuple[Subquery, Select[Any]]:
    waiting, running = _rows("queued"), _rows("running")
    names = select(_rows("queued").c.actor).distinct().subquery()
    starts = (
        select(func.max(queue.table.c.started_at))
        .where(queue.table.c.actor == names.c.actor)
        .scalar_subquery()
        for queue in QUEUES
    )
    busy = select(func.count()).where(running.c.actor == names.c.actor, ~running.c.quick).scalar_subquery()
    people = (
        select(names.c.actor, busy.label("busy"), func.greatest(*starts).label("served"))
        .cte("people")
        .prefix_with("MATERIALIZED")
    )
    # The rows of one request are stored in one transaction, and so have one time.
    left = func.count().over(partition_by=[waiting.c.actor, waiting.c.created_at])
    order = people.c.busy, people.c.served.nulls_first(), left, waiting.c.created_at, waiting.c.id
    query = select(waiting).join(people, people.c.actor == waiting.c.actor)
    return waiting, query.order_by(waiting.c.quick.desc(), *order)


WAITING, IN_TURN = _in_turn()
RUNNING, OPEN = _rows("running"), _rows(*UNFINISHED)
_next = IN_TURN.with_only_columns(WAITING.c.queue, WAITING.c.id).limit(CANDIDATES)
NEXT: dict[Lane, Select[Any]] = {"main": _next, "quick": _next.where(WAITING.c.quick)}


def claim_next(holder: Connection, lane: Lane) -> Claim | None:
    for row in holder.execute(NEXT[lane]).all():
        if claim := QUEUES[int(row.queue)].claim(holder, row.id):
            return claim
    return None


def is_waiting(connection: Connection, lane: Lane) -> bool:
    rows = select(WAITING.c.id)
    return bool(connection.scalar(select(exists(rows.where(WAITING.c.quick) if lane == "quick" else rows))))


def processes_needed(connection: Connection, queue: Queue, keys: Sequence[int]) -> dict[Lane, int]:
    """How many processes of each lane to wake for new rows.

    Quick work stays in its lane, whose processes hold its densities already, unless they are all taken.
    """
    new = select(func.count()).where(queue.table.c.id.in_(keys), IS_QUICK[queue])
    quick = connection.execute(new).scalar_one()
    if not quick:
        return {"main": len(keys)}
    load = connection.execute(select(func.count()).where(OPEN.c.quick)).scalar_one()
    return {"quick": quick, "main": len(keys) - quick + max(load - presence.ready(connection, "quick"), 0)}


def listing(connection: Connection, limit: int) -> list[Turn]:
    """What is running, and then the first rows that wait, as they stand now."""
    rows = [
        *connection.execute(select(RUNNING).order_by(RUNNING.c.started_at)),
        *connection.execute(IN_TURN.limit(limit)),
    ]
    once = {row.name: row for row in rows}.values()  # A row may have been queued again between the two.
    return [Turn(**row._mapping, is_run=QUEUES[row.queue] is RUNS, lane=_lane(row.quick)) for row in once]


def backlog(connection: Connection) -> list[Backlog]:
    groups = OPEN.c["actor", "quick", "state"]
    age = func.extract("epoch", func.clock_timestamp() - func.min(OPEN.c.created_at))
    query = select(*groups, func.count().label("count"), age.label("seconds")).group_by(*groups)
    return [
        Backlog(**row._mapping, lane=_lane(row.quick)) for row in connection.execute(query.order_by(*groups))
    ]


def _lane(quick: bool) -> Lane:
    return "quick" if quick else "main"
