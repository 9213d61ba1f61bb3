"""Monitors of streams: their counts, their state between batches, and their groups."""

import io
from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from sqlalchemy import Connection, func, text
from sqlalchemy.dialects.postgresql import insert

from wayfold.errors import NotFoundError, WayfoldError
from wayfold.records import Record
from wayfold.store.companions import ORDERS, Group, holding
from wayfold.store.database import driver
from wayfold.store.tables.companions import ended_groups, monitor_batches, monitor_states, monitors


class MonitorRecord(Record):
    id: int
    name: str
    state: Literal["running", "stopped"]
    parameters: dict[str, Any]
    actor: str
    started_at: datetime
    fed_at: datetime | None
    stopped_at: datetime | None
    geographic: bool | None = Field(description="As its first batch was")
    times: Literal["absolute", "relative"] | None
    newest_t: float | None = Field(description="The time of the newest fix, in seconds")
    sealed_t: float | None = Field(description="The time of the latest snapshot that has been searched")
    batches: int
    repeated_batches: int
    fixes: int = Field(description="All that were received, but for those in repeated batches")
    late: int = Field(description="Fixes that were dropped, because a snapshot that they bear on was sealed")
    duplicates: int = Field(description="Fixes that a later one of the same object and time replaced")
    objects: int = Field(description="Those that have a position in the latest sealed snapshot")
    together: int = Field(description="The groups that are together in that snapshot")
    ended: int


class SeenGroup(Group):
    number: int | None = Field(description="Given when it ends")
    together: bool
    x: float = Field(description="Of its members' mean position in its last snapshot")
    y: float


class SeenGroups(Record):
    total: int = Field(description="The groups that match, of which `groups` may be only some")
    groups: list[SeenGroup]


def listing(connection: Connection) -> list[MonitorRecord]:
    rows = connection.execute(text("SELECT * FROM analytics.monitors ORDER BY id"))
    return [MonitorRecord.model_validate(row) for row in rows]


def find(connection: Connection, name: str, lock: bool = False) -> MonitorRecord:
    """With `lock`, other batches for the monitor wait until the transaction ends."""
    query = "SELECT * FROM analytics.monitors WHERE name = :name"
    if lock:
        connection.execute(monitors.select().where(monitors.c.name == name).with_for_update())
    if row := connection.execute(text(query), {"name": name}).first():
        return MonitorRecord.model_validate(row)
    raise NotFoundError(
        f"There is no monitor named {name!r}. `wayfold monitor list` lists them, and `wayfold monitor start` adds one."
    )


def create(connection: Connection, actor: str, name: str, parameters: Mapping[str, Any]) -> MonitorRecord:
    added = insert(monitors).values(name=name, parameters=parameters, actor=actor).on_conflict_do_nothing()
    if not connection.scalar(added.returning(monitors.c.id)):
        raise WayfoldError(
            f"A monitor named {name!r} is already {find(connection, name).state}. Choose another name, or stop that "
            "one and remove it with `wayfold monitor purge`."
        )
    return find(connection, name)


def update(connection: Connection, monitor: MonitorRecord, event: str, **values: Any) -> MonitorRecord:
    """Set columns, and set the one that `event` names to the present time."""
    connection.execute(
        monitors.update().where(monitors.c.id == monitor.id).values({event: func.now(), **values})
    )
    return find(connection, monitor.name)


def is_new(connection: Connection, monitor: MonitorRecord, digest: bytes) -> bool:
    """Note a batch, and say whether this is the first time."""
    added = insert(monitor_batches).values(monitor_id=monitor.id, digest=digest).on_conflict_do_nothing()
    return connection.scalar(added.returning(monitor_batches.c.monitor_id)) is not None


def read_state(connection: Connection, monitor: MonitorRecord) -> dict[str, NDArray[Any]]:
    query = "SELECT arrays FROM monitor_states WHERE monitor_id = %s"
    row = driver(connection).execute(query, [monitor.id], binary=True).fetchone()
    return dict(np.load(io.BytesIO(row[0]))) if row else {}


def write_state(
    connection: Connection, monitor: MonitorRecord, arrays: Mapping[str, NDArray[Any]], together: str
) -> None:
    """`together` is the groups now together, as a JSON list."""
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    added = insert(monitor_states).values(monitor_id=monitor.id, arrays=packed.getvalue(), together=together)
    changed = {name: added.excluded[name] for name in ("arrays", "together")}
    connection.execute(added.on_conflict_do_update(index_elements=["monitor_id"], set_=changed))


def drop_state(connection: Connection, monitor: MonitorRecord) -> None:
    for table in (monitor_states, monitor_batches):
        connection.execute(table.delete().where(table.c.monitor_id == monitor.id))


def remove(connection: Connection, monitor: MonitorRecord) -> None:
    connection.execute(ended_groups.delete().where(ended_groups.c.monitor_id == monitor.id))
    connection.execute(monitors.delete().where(monitors.c.id == monitor.id))


def groups(
    connection: Connection, monitor: MonitorRecord, together: bool, object: str | None, limit: int | None
) -> SeenGroups:
    """The groups now together, the largest first, or those that have ended, the latest first."""
    values = {"name": monitor.name, "object": object, "limit": limit, "ended": monitor.ended}
    source = (
        f"analytics.monitor_groups WHERE monitor = :name AND number IS {'NULL' if together else 'NOT NULL'}"
    )
    source, total = (
        holding(connection, source, values, object),
        monitor.together if together else monitor.ended,
    )
    if object:
        total = connection.execute(text(f"SELECT count(*) FROM {source}"), values).scalar_one()
    elif limit and not together:  # Through the index, however many there are.
        source += " AND number > CAST(:ended AS bigint) - :limit"
    query = f"""
        SELECT *, ST_X(coalesce(geom, geom_planar)) AS x, ST_Y(coalesce(geom, geom_planar)) AS y FROM {source}
        ORDER BY {ORDERS["size"] + ", id" if together else "number DESC"} LIMIT :limit
    """
    rows = connection.execute(text(query), values)
    return SeenGroups(total=total, groups=[SeenGroup.model_validate(row) for row in rows])
