"""A replay: a short-lived twin of a finished run, which computes it again so that their rows can be compared."""

from typing import Any

from sqlalchemy import Column, Connection, exists, literal, select
from sqlalchemy.dialects.postgresql import JSONB, insert

from wayfold.store import audit, removal
from wayfold.store.audit import Action
from wayfold.store.queue import UNFINISHED
from wayfold.store.runs import RunRecord, by_keys
from wayfold.store.tables import queue_columns, tables_with
from wayfold.store.tables.audit import audit_log
from wayfold.store.tables.runs import density_sets, runs
from wayfold.store.tallies import Tally, tally

PREFIX = "VERIFY-"
NOT_COMPARED = ("cluster_names", "metrics")  # Names are the users', and metrics are compared one by one.


def is_replay(run: RunRecord) -> bool:
    return run.name.startswith(PREFIX)


def create(connection: Connection, run: RunRecord, actor: str) -> None:
    """Queue a run's replay, as the run itself was first queued, unless one is under way."""
    asked = audit.latest(connection, _computed_as(connection, run), Action.QUEUE)
    parent = runs.alias()
    inherited = select(parent.c.density_set_id).where(parent.c.id == runs.c.parent_id, runs.c.kind != "trial")
    values: dict[str, Any] = {
        "name": literal(PREFIX + run.name),
        "actor": literal(actor),
        "parameters": literal(asked.details["parameters"] if asked else run.parameters, JSONB),
        "density_set_id": inherited.scalar_subquery(),
    }
    fresh = {*values, "suggested_cuts", "deleted_at", *(column.name for column in queue_columns())}
    values |= {column.name: column for column in runs.c if column.name not in fresh}
    twin = select(*values.values()).where(runs.c.id == run.id)
    connection.execute(insert(runs).from_select(list(values), twin).on_conflict_do_nothing())


def of(connection: Connection, names: list[str]) -> list[RunRecord]:
    """The replays that exist of some runs."""
    found = select(runs.c.id).where(runs.c.name.in_([PREFIX + name for name in names]))
    return by_keys(connection, connection.scalars(found).all())


def hold(connection: Connection, replay: RunRecord) -> bool:
    """Keep a replay from ending in any other way during this transaction. False if it already has."""
    running = select(runs.c.id).where(runs.c.id == replay.id, runs.c.state == "running")
    return connection.scalar(running.with_for_update()) is not None


def clear_ended(connection: Connection) -> None:
    """Log and remove the replays that failed or were cancelled. One that succeeds removes itself."""
    ended = runs.select().where(runs.c.name.startswith(PREFIX), runs.c.state.not_in(UNFINISHED))
    for row in connection.execute(ended.order_by(runs.c.id).with_for_update()).all():
        error = row.error or "It was cancelled."
        audit.record(connection, row.actor, Action.VERIFY, row.name.removeprefix(PREFIX), error=error)
        removal.remove_run(connection, row.id)


def predates_schema(connection: Connection, run: RunRecord) -> bool:
    """Whether the database was migrated since a run ended, so that runs may now store more than it did."""
    later = exists().where(
        audit_log.c.subject == "schema",
        audit_log.c.action == Action.UPGRADE,
        audit_log.c.time > run.finished_at,
    )
    return bool(connection.scalar(select(later)))


def revision_of(connection: Connection, key: int) -> int | None:
    """The revision of the estimator that made a set of densities."""
    revision = density_sets.c.parameters["revision"].as_integer()
    found: int | None = connection.scalar(select(revision).where(density_sets.c.id == key))
    return found


def compare(connection: Connection, run: RunRecord, replay: RunRecord, lenient: bool) -> list[Tally]:
    """Compare all their rows. With `lenient`, columns that the run left empty are left out."""
    source = connection.scalar(select(runs.c.id).where(runs.c.name == _computed_as(connection, run)))
    own = [run.id, replay.id, source or run.id]
    pairs: list[tuple[Column[int], int | None, int | None]] = []
    for table in tables_with("run_id"):
        if table.name not in NOT_COMPARED:
            shared = source != run.id and not connection.scalar(
                select(exists().where(table.c.run_id == run.id))
            )
            pairs.append((table.c.run_id, source if shared else run.id, replay.id))
    if run.density_set_id != replay.density_set_id:
        keys = [density_sets.c.id, *(table.c.set_id for table in tables_with("set_id"))]
        pairs += [(key, run.density_set_id, replay.density_set_id) for key in keys]
    tallies = (tally(connection, key, (stored, again), own, lenient) for key, stored, again in pairs)
    return sorted((one for one in tallies if one.stored or one.recomputed), key=lambda one: one.table)


def _computed_as(connection: Connection, run: RunRecord) -> str:
    """A kept branch was computed under its preview's name, which still holds the rows that they share."""
    kept = audit.latest(connection, run.name, Action.KEEP)
    return str(kept.details["preview"]) if kept else run.name
