"""Deleting, restoring and purging runs and datasets."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, Table, exists, func, select

from wayfold.errors import NotFoundError, WayfoldError
from wayfold.store import audit
from wayfold.store.audit import Action
from wayfold.store.runs import RUNS, find
from wayfold.store.tables import tables_with
from wayfold.store.tables.datasets import datasets
from wayfold.store.tables.runs import density_sets, history_spans, runs


def delete(connection: Connection, actor: str, name: str) -> str:
    table, row = _find(connection, name)
    if row.deleted_at is None:
        RUNS.cancel(connection, (runs.c.id if table is runs else runs.c.dataset_id) == row.id, actor)
        connection.execute(table.update().where(table.c.id == row.id).values(deleted_at=func.now()))
        audit.record(connection, actor, Action.DELETE, row.name)
    return str(row.name)


def restore(connection: Connection, actor: str, name: str) -> str:
    table, row = _find(connection, name)
    if row.deleted_at is not None:
        connection.execute(table.update().where(table.c.id == row.id).values(deleted_at=None))
        audit.record(connection, actor, Action.RESTORE, row.name)
    if table is runs:
        find(connection, row.name)  # It refuses a run that its deleted dataset still hides.
    return str(row.name)


def purge(connection: Connection, actor: str, names: Iterable[str]) -> list[str]:
    """Remove all that is named, or nothing. Dependants are newer than what they depend on, so they go first."""
    found = {
        (table is runs, row.id): (table, row) for table, row in (_find(connection, name) for name in names)
    }
    for _, (table, row) in sorted(found.items(), reverse=True):
        audit.record(connection, actor, Action.PURGE, row.name)  # The database looks for this entry.
        if table is runs:
            _purge_run(connection, actor, row)
        else:
            _purge_dataset(connection, row)
    return [row.name for _, row in found.values()]


def _find(connection: Connection, name: str) -> tuple[Table, Row[Any]]:
    for table, stored in ((datasets, name), (runs, name.upper())):
        if row := connection.execute(table.select().where(table.c.name == stored).with_for_update()).first():
            return table, row
    raise NotFoundError(
        f"There is no run or dataset named {name!r}. `wayfold runs` and `wayfold datasets` list them."
    )


def _purge_run(connection: Connection, actor: str, run: Row[Any]) -> None:
    borrowers = select(history_spans.c.run_id).where(history_spans.c.source_id == run.id)
    related = (runs.c.parent_id == run.id) | runs.c.id.in_(borrowers)
    others = connection.execute(runs.select().where(related, runs.c.id != run.id).order_by(runs.c.id)).all()
    hidden = run.deleted_at or connection.scalar(
        select(datasets.c.deleted_at).where(datasets.c.id == run.dataset_id)
    )
    _require_free(run.name, bool(hidden), [other.name for other in others if other.kind != "preview"])
    for preview in reversed(others):  # Nobody kept these, and they mean nothing without their parent.
        audit.record(connection, actor, Action.PURGE, preview.name, parent=run.name)
        remove_run(connection, preview.id)
    remove_run(connection, run.id)


def remove_run(connection: Connection, key: int) -> None:
    """Remove a run, and its densities unless another shares them.

    The database refuses to take rows from a finished run that remains, so all go in one statement.
    """
    results = [table.delete().where(table.c.run_id == key).cte() for table in tables_with("run_id")]
    gone = runs.delete().where(runs.c.id == key).add_cte(*results).returning(runs.c.density_set_id)
    its_set = connection.scalar(gone)
    unused = select(density_sets.c.id).where(
        density_sets.c.id == its_set, ~exists().where(runs.c.density_set_id == its_set)
    )
    # A set that is locked is being taken up by another run.
    _remove_sets(connection, connection.scalars(unused.with_for_update(skip_locked=True)).all())


def _remove_sets(connection: Connection, keys: Sequence[int]) -> None:
    for key in keys:
        _clear(connection, "set_id", key)
        connection.execute(density_sets.delete().where(density_sets.c.id == key))


def _purge_dataset(connection: Connection, dataset: Row[Any]) -> None:
    used_by = (
        select(runs.c.name)
        .where(runs.c.dataset_id == dataset.id, runs.c.kind != "preview")
        .order_by(runs.c.id)
    )
    derived = select(datasets.c.name).where(datasets.c.parent_id == dataset.id)
    _require_free(
        dataset.name, bool(dataset.deleted_at), [*connection.scalars(used_by), *connection.scalars(derived)]
    )
    sets = select(density_sets.c.id).where(density_sets.c.dataset_id == dataset.id)
    _remove_sets(connection, connection.scalars(sets).all())
    _clear(connection, "dataset_id", dataset.id)
    connection.execute(datasets.delete().where(datasets.c.id == dataset.id))


def _require_free(name: str, deleted: bool, dependants: list[str]) -> None:
    if dependants:
        raise WayfoldError(
            f"{name} cannot be purged while these depend on it: {' '.join(dependants)}. Purge them with it."
        )
    if not deleted:
        raise WayfoldError(
            f"{name} is in use. A purge cannot be undone, so delete it first with `wayfold delete`."
        )


def _clear(connection: Connection, column: str, key: int) -> None:
    for table in tables_with(column):
        connection.execute(table.delete().where(table.c[column] == key))
