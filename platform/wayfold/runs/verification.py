"""Checking that a run is what its data and its parameters give.

A replay is queued and computed like any run. Where another would become `done`, it compares its rows with the
original's, logs the verdict and removes itself, all in the transaction that wrote them.
"""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, Literal

from pydantic import Field
from sqlalchemy import Connection

from wayfold.errors import NotFoundError
from wayfold.records import Record
from wayfold.store import audit, removal, replays, runs
from wayfold.store.audit import Action
from wayfold.store.runs import RunRecord
from wayfold.store.tallies import is_close
from wayfold.version import code_version
lazy from wayfold.methods.ib.densities import REVISION
lazy from wayfold.queueing.attempt import Attempt
lazy from wayfold.store import densities

MEASURED = ("seconds_", "peak_")  # Metrics of the machine, not of the result.


class Check(Record):
    """The latest recomputation of one run."""

    run: str
    state: Literal["unchecked", "queued", "running", "done", "failed"]
    stage: str | None = None
    time: datetime | None = None
    error: str | None = None
    matches: bool | None = None
    rows: int = Field(0, description="The stored rows that were compared")
    rounded: int = Field(0, description="Those that differ only by rounding, as on another kind of processor")
    differences: list[str] = Field([], description="A line for each table, metric and parameter that differs")
    not_compared: list[str] = Field([], description="What Wayfold has added or changed since the run")
    code_version: str | None = Field(None, description="Of the code that recomputed it")
    same_code: bool | None = Field(None, description="Whether that code also made the run")


class Verification(Record):
    name: str
    state: Literal["unchecked", "running", "done", "failed"]
    matches: bool | None = Field(description="Whether the run and all that it builds on came out the same")
    checks: list[Check] = Field(description="For the run, then for each run that it builds on")


def lineage(connection: Connection, name: str, alone: bool) -> list[RunRecord]:
    """A run and those that it builds on, deleted or not, as far as their datasets are in use."""
    line = [runs.finished(connection, name)]
    while not alone and line[-1].parent:
        parent = runs.find(connection, line[-1].parent, even_deleted=True)
        try:
            runs.dataset_of(connection, parent)
        except NotFoundError:
            break
        line.append(parent)
    return line


def submit(connection: Connection, actor: str, name: str, alone: bool) -> list[RunRecord]:
    replays.clear_ended(connection)
    line = lineage(connection, name, alone)
    for run in reversed(line):
        replays.create(connection, run, actor)
    return replays.of(connection, [run.name for run in line])


def standing(connection: Connection, name: str, alone: bool = False) -> Verification:
    replays.clear_ended(connection)
    names = [run.name for run in lineage(connection, name, alone)]
    underway = {one.name.removeprefix(replays.PREFIX): one for one in replays.of(connection, names)}
    checks = [_check(connection, one, underway.get(one)) for one in names]
    states = {"running" if check.state == "queued" else check.state for check in checks}
    state = next(one for one in ("running", "failed", "unchecked", "done") if one in states)
    verdicts = {check.matches for check in checks}
    matches = False if False in verdicts else None if None in verdicts else True
    return Verification.model_validate(
        {"name": names[0], "state": state, "matches": matches, "checks": checks}
    )


def begin(attempt: Attempt, replay: RunRecord) -> RunRecord:
    """Make a replay's attempt end in a verdict instead of a result, and return the replay to compute."""
    with attempt.engine.begin() as connection:
        run = runs.find(connection, replay.name.removeprefix(replays.PREFIX), even_deleted=True)
        if (
            run.kind == "trial"
            and run.density_set_id
            and not _estimates_alike(connection, run.density_set_id)
        ):
            densities.attach(connection, replay.id, run.density_set_id, run.parameters)
            (replay,) = runs.by_keys(connection, [replay.id])

    def conclude(connection: Connection) -> bool:
        if not replays.hold(connection, replay):
            return False
        (again,) = runs.by_keys(connection, [replay.id])
        audit.record(connection, replay.actor, Action.VERIFY, run.name, **_verdict(connection, run, again))
        removal.remove_run(connection, replay.id)
        return True

    attempt.conclude = conclude
    return replay


def _estimates_alike(connection: Connection, key: int) -> bool:
    """Whether this code's estimator made a set. If another did, all that can be checked is what follows from it."""
    return replays.revision_of(connection, key) == REVISION


def _check(connection: Connection, name: str, replay: RunRecord | None) -> Check:
    if replay:
        return Check(run=name, state="queued" if replay.state == "queued" else "running", stage=replay.stage)
    entry = audit.latest(connection, name, Action.VERIFY)
    if entry is None:
        return Check(run=name, state="unchecked")
    return Check(
        run=name, state="failed" if "error" in entry.details else "done", time=entry.time, **entry.details
    )


def _verdict(connection: Connection, run: RunRecord, again: RunRecord) -> dict[str, Any]:
    older = replays.predates_schema(connection, run)
    tallies = replays.compare(connection, run, again, older)
    not_compared = [tally.table for tally in tallies if older and not tally.stored]
    differences = [
        f"{tally.table}: {tally.different:,} of {max(tally.stored, tally.recomputed):,} rows differ"
        for tally in tallies
        if tally.different and tally.table not in not_compared
    ]
    if run.kind == "trial" and run.density_set_id and run.density_set_id == again.density_set_id:
        not_compared.append("densities")
    stored, recomputed = _values(run), _values(again)
    if older:
        not_compared += sorted(recomputed.keys() - stored.keys())
        recomputed = {name: value for name, value in recomputed.items() if name in stored}
    differences += _changes(stored, recomputed)
    notes = {
        "rounded": sum(tally.rounded for tally in tallies),
        "differences": differences,
        "not_compared": not_compared,
    }
    return {
        "matches": not differences,
        "rows": sum(tally.stored for tally in tallies),
        **{name: note for name, note in notes.items() if note},
        "code_version": code_version(),
        "same_code": run.code_version == code_version(),
    }


def _values(run: RunRecord) -> dict[str, Any]:
    return {
        **{f"parameter {name}": value for name, value in run.parameters.items()},
        **{f"metric {name}": value for name, value in run.metrics.items() if not name.startswith(MEASURED)},
        "suggested cuts": [cut.model_dump() for cut in run.suggested_cuts],
    }


def _changes(stored: Mapping[str, Any], recomputed: Mapping[str, Any]) -> Iterator[str]:
    for name in sorted({*stored, *recomputed}):
        before, after = stored.get(name), recomputed.get(name)
        if not is_close(before, after):
            yield f"{name}: {before} is stored, and {after} was recomputed"
