"""A run of the method on a dataset."""

import numpy as np

from wayfold.methods.companions.defaults import chosen, rules_of
from wayfold.methods.companions.parameters import CompanionParameters
from wayfold.methods.companions.paths import MOST_VERTICES, paths
from wayfold.methods.companions.search import search
from wayfold.methods.companions.snapshots import Fixes
from wayfold.queueing.attempt import Attempt
from wayfold.runs.companions.frames import FIXES_AT_ONCE, as_frame, fixes_by_object
from wayfold.runs.subject import Subject
from wayfold.store import companions, ewkb
from wayfold.store.runs import RunRecord
from wayfold.store.tables.companions import companion_groups
from wayfold.tracks.convoys import convoys
from wayfold.tracks.measure import lengths


def perform(attempt: Attempt, run: RunRecord) -> None:
    subject = Subject.load(attempt, run)
    dataset = subject.dataset
    names, fixes = fixes_by_object(
        subject.roster.objects, dataset.points, subject.tracks, dataset.geographic, attempt.progress
    )
    attempt.progress("choosing")
    parameters = chosen(fixes, CompanionParameters.among(run.parameters))
    rules = rules_of(parameters)
    found = search(fixes, rules, attempt.progress)
    groups = found.groups
    metrics = {
        "groups": len(groups),
        "largest_group": int(groups.sizes.max(initial=0)),
        "objects": len(names),
        "objects_in_groups": int(np.count_nonzero(np.bincount(groups.members))),
        "parked_groups_left_out": found.parked,
        "snapshots": found.snapshots,
    }
    # Paths can outweigh the data, so they are made and stored a part at a time.
    parts = np.cumsum(np.minimum(groups.snapshots, MOST_VERTICES)) // FIXES_AT_ONCE
    with subject.finishing(metrics, parameters.model_dump()) as connection:
        for part in np.unique(parts):
            rows = np.flatnonzero(parts == part)
            attempt.progress("storing", rows[0] / len(groups))
            some = groups.take(rows)
            lines = paths(fixes, some, rules)
            more = {
                "number": rows + 1,
                "open": found.open[rows],
                "length": lengths(lines),
                **ewkb.columns(lines),
            }
            companions.write(connection, companion_groups, as_frame(some, names, rules), more, run_id=run.id)


def warm_up() -> None:
    """Compile the default engine, or load it from the cache."""
    fixes = Fixes.of(convoys().tracks)
    search(fixes, rules_of(chosen(fixes, CompanionParameters(eps=50))))
