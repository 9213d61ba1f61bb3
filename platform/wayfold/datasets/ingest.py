"""Loading files, frames and tables as a dataset, in one transaction."""

from contextlib import ExitStack
from typing import Any

from sqlalchemy import Connection, Engine

from wayfold.datasets.inputs import Inputs
from wayfold.datasets.loading import read
from wayfold.datasets.options import IngestOptions, require_valid_name
from wayfold.datasets.reports import Load
from wayfold.progress import Progress, silent
from wayfold.store import audit, versions
from wayfold.store.datasets import find

__all__ = ["IngestOptions", "Load", "ingest", "ingest_within"]

NAMED_FILES = 20


def ingest(
    engine: Engine,
    sources: Any,
    name: str,
    options: IngestOptions | None = None,
    actor: str = "",
    progress: Progress = silent,
) -> Load:
    """Load a path, a frame or a database's address, or a list of them. All of it is stored, or none."""
    with engine.begin() as connection:
        return ingest_within(connection, sources, name, options or IngestOptions.checked(), actor, progress)


def ingest_within(
    connection: Connection, sources: Any, name: str, options: IngestOptions, actor: str, progress: Progress
) -> Load:
    """`ingest` in the caller's transaction."""
    require_valid_name(name)
    progress("Opening")
    with ExitStack() as stack, connection.begin_nested() as savepoint:
        inputs = Inputs(sources, name, options, stack)
        draft = versions.following(connection, name) if options.append else versions.first(connection, name)
        earlier = versions.source_of(connection, draft.previous) if draft.previous else {}
        if zone := not options.timezone and earlier.get("options", {}).get("timezone"):
            options = options.model_copy(update={"timezone": zone})
        loading = stack.enter_context(read(inputs, inputs.rows(), options, draft.reject, earlier, progress))
        loading.store(draft, name, progress)
        ledger = loading.intake.ledger
        counts = {"rows_read": ledger.read, "rows_rejected": ledger.counts.total()}
        if ledger.read == ledger.counts.total():
            savepoint.rollback()
            loading.notes.append("The dataset already holds all of these points, so it has no new version.")
        else:
            source = {
                "files": inputs.names[:NAMED_FILES],
                "options": options.model_dump(exclude_defaults=True),
                "roles": loading.layout.roles(),
                "varying": loading.described.varying,
                **counts,
            }
            draft.finish(loading.geographic, loading.times, source, actor)
            action = audit.Action.APPEND if options.append else audit.Action.INGEST
            audit.record(
                connection, actor, action, name, version=draft.version, files=source["files"], **counts
            )
    return Load(
        **find(connection, name).model_dump(include=set(Load.model_fields)),
        **counts,
        files=len(inputs.names),
        points_added=ledger.read - ledger.counts.total(),
        rejections=ledger.summary(),
        columns=loading.roles(),
        attributes=loading.described.attributes,
        notes=loading.notes,
    )
