"""The positions that a page plays back: those around one group, or those of a whole run."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection

from wayfold.arrays import Floats
from wayfold.errors import NotFoundError
from wayfold.methods.companions.defaults import rules_of
from wayfold.methods.companions.parameters import CompanionParameters
from wayfold.methods.companions.snapshots import MICROSECONDS, microseconds
from wayfold.runs.companions.frames import fixes_by_object
from wayfold.runs.drawing import MOST_FIXES_READ, MOST_TRAJECTORIES
from wayfold.store import companions, runs, trajectories
from wayfold.store.companions import TravelledGroup
from wayfold.store.runs import RunRecord
from wayfold.tracks.measure import on_surface

MOST_FRAMES, MOST_OBJECTS, LEADING_GROUPS = 600, 500, 200
MARGIN = 0.15  # Of a group's time: how much is shown before it forms and after it ends.


@dataclass(frozen=True)
class Playback:
    group: TravelledGroup | None
    names: list[str]
    sampled: bool  # Whether objects that were there at the time are left out.
    absolute: bool  # Whether the times are dates.
    period: tuple[float, float]  # Of the whole dataset.
    start: float
    step: float
    positions: Floats  # (frames, objects, 2), and NaN where an object is absent.


def playback(connection: Connection, run: RunRecord, number: int | None) -> Playback:
    dataset, rules = runs.dataset_of(connection, run), rules_of(CompanionParameters.among(run.parameters))
    start, end = period = companions.period(connection, dataset)
    group = None if number is None else companions.find(connection, run.name, number)
    if group:
        margin = MARGIN * group.seconds
        start, end, shown = max(group.start_t - margin, start), min(group.end_t + margin, end), [group]
    elif number is None:
        shown = companions.listing(connection, run.name, None, "size", LEADING_GROUPS, 0).groups
    else:
        raise NotFoundError(
            f"{run.name} has no group {number}. `wayfold companions {run.name}` lists its groups."
        )

    members = list(dict.fromkeys(name for one in shown for name in one.members))
    gap = rules.max_gap / MICROSECONDS
    keys, objects, points = companions.bystanders(
        connection, dataset, run.id, number, members, start - gap, end + gap, MOST_TRAJECTORIES
    )
    places = {name: place for place, name in enumerate(dict.fromkeys(objects))}
    wanted = np.array([places[name] < MOST_OBJECTS for name in objects])
    own = np.isin(objects, group.members if group else [])
    rows = np.flatnonzero(wanted & (own | (np.cumsum(points * wanted) - points < MOST_FIXES_READ)))
    names, fixes = fixes_by_object(
        [objects[row] for row in rows.tolist()],
        int(points[rows].sum()),
        lambda some: trajectories.read_tracks(connection, dataset, keys[rows[some]]),
        dataset.geographic,
    )

    first, last = -(-int(microseconds(start)) // rules.interval), int(microseconds(end)) // rules.interval
    stride = max(last - first, 0) // MOST_FRAMES + 1
    times = np.arange(first, max(first, last) + 1, stride) * rules.interval
    x, y = on_surface(
        np.moveaxis(fixes.at(np.arange(len(fixes)), times, rules.max_gap), 2, 0), dataset.geographic
    )
    step = stride * rules.interval / MICROSECONDS
    return Playback(
        group,
        names.to_list(),
        len(rows) < len(keys),
        dataset.times == "absolute",
        period,
        times[0] / MICROSECONDS,
        step,
        np.stack([x, y], axis=2),
    )
