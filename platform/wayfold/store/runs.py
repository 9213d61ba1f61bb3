"""Creating and finding runs."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import Field
from sqlalchemy import Connection, Double, Select, cast, func, select, text
from sqlalchemy.dialects.postgresql import insert

from wayfold.errors import NotFoundError, WayfoldError
from wayfold.records import Record
from wayfold.store.datasets import Dataset, Within
from wayfold.store.datasets import find as find_dataset
from wayfold.store.locks import Lock
from wayfold.store.queue import Queue, Work
from wayfold.store.tables.datasets import dataset_versions, datasets
from wayfold.store.tables.runs import metrics, run_counters, runs

Kind = Literal["trial", "cut", "branch", "preview", "apply"]
RUNS = Queue(runs, Lock.RUN)


class SuggestedCut(Record):
    clusters: int
    strength: float = Field(description="How far the losses jump there, beyond their trend")
    stands_out: bool


class RunRecord(Work):
    method: str
    kind: Kind
    dataset: str
    dataset_version: int
    content_hash: str
    trajectories: int
    parent: str | None
    within: Within | None = Field(description="The clusters of another run that it ran on, if not on all")
    parameters: dict[str, Any]
    seed: int
    estimate: str | None = Field(description="What a long trial was expected to take, in words")
    metrics: dict[str, float]
    suggested_cuts: list[SuggestedCut] = Field(description="The few best cuts, coarse to fine")
    seconds: float | None
    deleted: bool
    density_set_id: int | None = Field(description="Runs with the same number share their densities")


def _select() -> Select[Any]:
    parent = runs.alias("parent")
    scores = select(func.json_object_agg(metrics.c.name, metrics.c.value)).where(
        metrics.c.run_id == runs.c.id
    )
    return (
        select(
            *(column for column in runs.c if column.name in RunRecord.model_fields),
            datasets.c.name.label("dataset"),
            dataset_versions.c.content_hash,
            func.coalesce(runs.c.within["trajectories"].as_integer(), dataset_versions.c.trajectories).label(
                "trajectories"
            ),
            parent.c.name.label("parent"),
            func.coalesce(scores.scalar_subquery(), text("'{}'")).label("metrics"),
            cast(func.extract("epoch", runs.c.finished_at - runs.c.started_at), Double).label("seconds"),
            runs.c.deleted_at.is_not(None).label("deleted"),
            datasets.c.deleted_at.is_not(None).label("dataset_deleted"),
        )
        .select_from(
            runs.join(dataset_versions).join(datasets).outerjoin(parent, parent.c.id == runs.c.parent_id)
        )
        .order_by(runs.c.id)
    )


RECORDS = _select()


def _records(connection: Connection, query: Select[Any]) -> list[RunRecord]:
    result = connection.execute(query)
    names = list(result.keys())
    return [RunRecord.model_validate(dict(zip(names, row, strict=True))) for row in result]


def by_keys(connection: Connection, keys: Sequence[int]) -> list[RunRecord]:
    return _records(connection, RECORDS.where(runs.c.id.in_(keys)))


def find(connection: Connection, name: str, even_deleted: bool = False) -> RunRecord:
    row = connection.execute(RECORDS.where(runs.c.name == name.upper())).first()
    if row is None:
        raise NotFoundError(f"There is no run named {name!r}. `wayfold runs` lists them.")
    if row.dataset_deleted and not even_deleted:
        raise NotFoundError(
            f"{row.name} is a run on {row.dataset!r}, which was deleted. Restore that dataset first."
        )
    if row.deleted and not even_deleted:
        raise NotFoundError(f"{row.name} was deleted. `wayfold restore {row.name}` brings it back.")
    return RunRecord.model_validate(row)


def finished(connection: Connection, name: str) -> RunRecord:
    run = find(connection, name)
    if run.state != "done":
        advice = "Wait until it is done." if run.finished_at is None else (run.error or "Run it again.")
        raise WayfoldError(f"{run.name} has no result: its state is {run.state}. {advice}")
    return run


def named(connection: Connection, name: str) -> Dataset | RunRecord:
    """The dataset of that name, or else the finished run."""
    try:
        return find_dataset(connection, name)
    except NotFoundError:
        if not re.fullmatch(r"[A-Za-z]+-\d+", name):
            raise
    return finished(connection, name)


def dataset_of(connection: Connection, run: RunRecord) -> Dataset:
    """The trajectories that a run saw."""
    return find_dataset(connection, run.dataset, run.dataset_version).only(run.within)


def listing(connection: Connection, dataset: Dataset | None = None, deleted: bool = False) -> list[RunRecord]:
    """The runs in use, or the deleted ones, oldest first and without previews."""
    query = RECORDS.where(runs.c.kind != "preview", datasets.c.deleted_at.is_(None))
    query = query.where(runs.c.deleted_at.is_not(None) if deleted else runs.c.deleted_at.is_(None))
    return _records(connection, query.where(runs.c.dataset_id == dataset.id) if dataset else query)


def family(connection: Connection, run: RunRecord) -> list[RunRecord]:
    """The trial that a run descends from and all its descendants, deleted ones too, but no previews."""
    keys = text("""
        WITH RECURSIVE up AS (
            SELECT id, parent_id FROM runs WHERE id = :key
            UNION SELECT r.id, r.parent_id FROM runs r JOIN up ON r.id = up.parent_id
        ), down AS (
            SELECT id FROM up
            UNION SELECT r.id FROM runs r JOIN down ON r.parent_id = down.id WHERE r.kind <> 'preview'
        )
        SELECT id FROM down
    """)
    return by_keys(connection, connection.scalars(keys, {"key": run.id}).all())


def live(connection: Connection, run: RunRecord) -> dict[str, Any]:
    """What a running run has reported of its results so far."""
    return connection.scalar(select(runs.c.live).where(runs.c.id == run.id)) or {}


def create(connection: Connection, prefix: str, dataset: Dataset, **values: Any) -> RunRecord:
    """Add a run under the next name with the prefix. A name is never used twice."""
    count = insert(run_counters).values(prefix=prefix, last=1)
    count = count.on_conflict_do_update(index_elements=["prefix"], set_={"last": run_counters.c.last + 1})
    name = f"{prefix}-{connection.scalar(count.returning(run_counters.c.last))}"
    seen = {"dataset_id": dataset.id, "dataset_version": dataset.version}
    within = dataset.within and dataset.within.model_dump()
    connection.execute(runs.insert().values(name=name, within=within, **seen, **values))
    return find(connection, name, even_deleted=True)


def suggest(connection: Connection, run: RunRecord, cuts: Sequence[SuggestedCut]) -> None:
    connection.execute(
        runs.update().where(runs.c.id == run.id).values(suggested_cuts=[dict(cut) for cut in cuts])
    )


def settle(connection: Connection, run: RunRecord, chosen: Mapping[str, Any]) -> None:
    """Record the values that were chosen from the data among a run's parameters."""
    merged = runs.c.parameters.concat(dict(chosen))
    connection.execute(runs.update().where(runs.c.id == run.id).values(parameters=merged))


def cancel(connection: Connection, run: RunRecord, actor: str) -> bool:
    return RUNS.cancel(connection, runs.c.id == run.id, actor)
