"""Queueing a branch or a preview of one, and keeping a preview."""

from pydantic import Field
from sqlalchemy import Connection

from wayfold.errors import WayfoldError
from wayfold.methods.parameters import Parameters
from wayfold.runs import deriving, history, methods, submit
from wayfold.store import audit, results, runs
from wayfold.store.audit import Action
from wayfold.store.runs import Kind, RunRecord
from wayfold.validation import validated


class Forced(Parameters):
    step: int
    merge: tuple[int, int] = Field(description="Two nodes that are alive just before the step")


def branch(
    connection: Connection, actor: str, name: str, step: int, merge: tuple[int, int], preview: bool
) -> RunRecord:
    parent = submit.kept(connection, name)
    methods.require(parent, "branches")
    forced = validated(Forced, {"step": step, "merge": list(merge)})
    history.require_alive(connection, parent, forced.step, forced.merge)
    kind: Kind = "preview" if preview else "branch"
    return deriving.revise(connection, actor, parent, kind, {}, step=forced.step, merge=sorted(forced.merge))


def keep(connection: Connection, actor: str, name: str) -> RunRecord:
    """Save a finished preview as a branch, with nothing to compute."""
    preview = runs.finished(connection, name)
    if preview.kind != "preview" or preview.parent is None:
        raise WayfoldError(
            f"{preview.name} is a {preview.kind}, which is kept already. Only a preview can be kept."
        )
    twin = "branch", preview.parent, preview.finished_at
    for run in runs.family(connection, preview):
        if (run.kind, run.parent, run.finished_at) == twin and not run.deleted:
            return run  # It was kept before.
    same = {
        "method",
        "parameters",
        "seed",
        "suggested_cuts",
        "state",
        "code_version",
        "density_set_id",
        "started_at",
        "finished_at",
    }
    kept = runs.create(
        connection,
        methods.find(preview.method).prefix,
        runs.dataset_of(connection, preview),
        kind="branch",
        parent_id=runs.find(connection, preview.parent).id,
        actor=actor,
        **preview.model_dump(include=same),
    )
    results.adopt(connection, kept.id, preview.id)
    audit.record(connection, actor, Action.KEEP, kept.name, preview=preview.name, parent=preview.parent)
    return runs.find(connection, kept.name)
