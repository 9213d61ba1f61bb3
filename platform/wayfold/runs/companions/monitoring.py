"""Monitors of streams. A monitor is no process: whoever has a batch takes up its state, and stores it again.

A batch, the groups that it ends and the new state commit together, so what is acknowledged survives any crash.
"""

import re
import time
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from sqlalchemy import Connection

from wayfold.arrays import Floats, Ints
from wayfold.errors import WayfoldError
from wayfold.files.fixes import FixBatch
from wayfold.files.times import iso_text
from wayfold.methods.companions.defaults import completed, rules_of
from wayfold.methods.companions.parameters import MonitorParameters
from wayfold.methods.companions.paths import centres
from wayfold.methods.companions.snapshots import MICROSECONDS, microseconds
from wayfold.methods.companions.stream import Placed, Stream
from wayfold.runs.companions.frames import as_frame, numbered
from wayfold.runs.companions.receipts import Receipt
from wayfold.store import audit, companions, monitors
from wayfold.store.audit import Action
from wayfold.store.monitors import MonitorRecord
from wayfold.store.tables.companions import ended_groups
from wayfold.tracks import Tracks
from wayfold.tracks.measure import in_space, on_surface
from wayfold.units import duration_in_words
from wayfold.validation import validated

CLOCK_ERROR = 300  # The seconds by which a sender's clock may be ahead.


def start(connection: Connection, actor: str, name: str, values: Mapping[str, Any]) -> MonitorRecord:
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise WayfoldError(
            f"{name[:200]!r} cannot name a monitor. Give up to 100 letters, digits, dots, dashes and underscores."
        )
    if values.get("mode", "cluster") != "cluster":
        raise WayfoldError(
            "A monitor works only in cluster mode, because strict mode needs all of a group's past positions. "
            "Leave out mode, or load the fixes and use `wayfold run companions`."
        )
    given = {key: value for key, value in values.items() if key != "mode"}
    parameters = completed(validated(MonitorParameters, given)).model_dump()
    validated(MonitorParameters, parameters)  # The values that were implied count towards the limits too.
    monitor = monitors.create(connection, actor, name, parameters)
    audit.record(connection, actor, Action.START, name, parameters=parameters)
    return monitor


def feed(connection: Connection, name: str, batch: FixBatch | None) -> Receipt:
    monitor = monitors.find(connection, name, lock=True)
    if monitor.state == "stopped":
        raise WayfoldError(
            f"The monitor {name!r} has been stopped. Start another with `wayfold monitor start`."
        )
    if batch is None:
        return Receipt(fixes=0, monitor=monitor)
    if not monitors.is_new(connection, monitor, batch.digest()):
        monitor = monitors.update(
            connection, monitor, "fed_at", repeated_batches=monitor.repeated_batches + 1
        )
        return Receipt(fixes=len(batch.t), repeated=True, monitor=monitor)
    _require_same_kind(monitor, batch)
    stream, known = _resumed(connection, monitor, batch.geographic)
    _require_no_leap(monitor, batch, stream)

    names, numbers = numbered(pl.concat([known, batch.objects]))
    stream.renumber(numbers[: len(known)])
    points = in_space(Tracks(batch.x, batch.y, np.array([0, len(batch.x)]), geographic=batch.geographic))
    intake = stream.feed(numbers[len(known) :], microseconds(batch.t), points)
    ended, together = _store_ended(connection, monitor, stream, names, intake.ended), stream.active()

    held = np.bincount(stream.owners, minlength=len(names)) > 0
    listed = _described(together, names, stream).write_json()
    stream.renumber(np.cumsum(held) - 1)
    ids = np.frombuffer(names.filter(held).str.join("\0").item().encode(), np.uint8)
    monitors.write_state(connection, monitor, stream.state() | {"names": ids}, listed)
    after = monitors.update(
        connection,
        monitor,
        "fed_at",
        geographic=batch.geographic,
        times=batch.times,
        newest_t=stream.clock / MICROSECONDS,
        sealed_t=stream.sealed * stream.rules.interval / MICROSECONDS,
        batches=monitor.batches + 1,
        fixes=monitor.fixes + len(batch.t),
        late=monitor.late + intake.late,
        duplicates=monitor.duplicates + intake.duplicates,
        objects=len(stream.positions()),
        together=len(together.groups),
        ended=monitor.ended + ended,
    )
    notes = [] if monitor.batches else list(batch.notes)
    if intake.begun and not (after.objects or after.ended):
        notes.append(
            f"No object has a position in the latest snapshot. If fixes come more than "
            f"{duration_in_words(monitor.parameters['max_gap'])} apart, start a monitor with a longer max_gap."
        )
    return Receipt(fixes=len(batch.t), late=intake.late, ended=ended, notes=notes, monitor=after)


def stop(connection: Connection, actor: str, name: str) -> MonitorRecord:
    """Search the snapshots that were waiting for more fixes, and end the groups that are left."""
    monitor = monitors.find(connection, name, lock=True)
    if monitor.state == "stopped":
        return monitor
    final: dict[str, Any] = {"objects": 0, "together": 0}
    if monitor.batches:
        stream, names = _resumed(connection, monitor, bool(monitor.geographic))
        final["ended"] = monitor.ended + _store_ended(connection, monitor, stream, names, stream.finish())
        final["sealed_t"] = (stream.clock - stream.clock % stream.rules.interval) / MICROSECONDS
    monitors.drop_state(connection, monitor)
    monitor = monitors.update(connection, monitor, "stopped_at", **final)
    audit.record(
        connection, actor, Action.STOP, name, **monitor.model_dump(include={"fixes", "late", "ended"})
    )
    return monitor


def purge(connection: Connection, actor: str, name: str) -> MonitorRecord:
    monitor = monitors.find(connection, name, lock=True)
    if monitor.state == "running":
        raise WayfoldError(
            f"{name} is running. A purge cannot be undone, so stop it first with `wayfold monitor stop`."
        )
    monitors.remove(connection, monitor)
    audit.record(connection, actor, Action.PURGE, name)
    return monitor


def positions(connection: Connection, monitor: MonitorRecord) -> Floats:
    """(objects, 2) positions in the latest sealed snapshot."""
    stream, _ = _resumed(connection, monitor, bool(monitor.geographic))
    return np.column_stack(on_surface(stream.positions().T, stream.geographic))


def _resumed(connection: Connection, monitor: MonitorRecord, geographic: bool) -> tuple[Stream, pl.Series]:
    parameters, state = MonitorParameters.among(monitor.parameters), monitors.read_state(connection, monitor)
    names = state["names"].tobytes().decode().split("\0") if state else []
    stream = Stream(rules_of(parameters), int(microseconds(parameters.lateness)), geographic, state)
    return stream, pl.Series(names, dtype=pl.String)


def _described(placed: Placed, names: pl.Series, stream: Stream) -> pl.DataFrame:
    x, y = centres(placed.groups, placed.points, stream.geographic)
    return as_frame(placed.groups, names, stream.rules).with_columns(x=x, y=y)


def _store_ended(
    connection: Connection, monitor: MonitorRecord, stream: Stream, names: pl.Series, ended: Placed
) -> int:
    if count := len(ended.groups):
        numbers: Ints = monitor.ended + 1 + np.arange(count)
        more = {"number": numbers, "open": ended.groups.last == stream.clock // stream.rules.interval}
        companions.write(
            connection, ended_groups, _described(ended, names, stream), more, monitor_id=monitor.id
        )
    return count


def _require_same_kind(monitor: MonitorRecord, batch: FixBatch) -> None:
    if monitor.batches and monitor.geographic != batch.geographic:
        kinds = ["planar x and y", "longitudes and latitudes"]
        raise WayfoldError(
            f"{batch.source} has {kinds[batch.geographic]}, but the monitor's first batch had "
            f"{kinds[not batch.geographic]}. Name the columns alike, or give --crs."
        )
    if monitor.batches and monitor.times != batch.times:
        raise WayfoldError(
            f"{batch.source}, line {batch.lines[0]}: the time is {batch.times}, but the monitor's are {monitor.times}. "
            "Correct the times, or start another monitor."
        )


def _require_no_leap(monitor: MonitorRecord, batch: FixBatch, stream: Stream) -> None:
    """One fix from a wrong clock would seal the snapshots up to it, and make every true fix late."""
    present = time.time() + CLOCK_ERROR
    ahead = batch.t > present
    if batch.times == "relative" or not ahead.any():
        return
    reached = max(batch.t[~ahead].max(initial=-np.inf), monitor.newest_t or -np.inf)
    row = np.flatnonzero(ahead)[batch.t[ahead].argmin()]
    # A stream that is dated in the future throughout is a simulation.
    if (
        -np.inf < reached <= present
        and batch.t[row] - reached > (stream.rules.max_gap + stream.lateness) / MICROSECONDS
    ):
        raise WayfoldError(
            f"{batch.source}, line {batch.lines[row]}: {iso_text(batch.t[[row]])[0]} is in the future, and would make "
            "the other objects' fixes late. The whole batch was refused. Correct that clock, or give --timezone."
        )
