"""The distributions of features in the clusters of any run, or in a dataset."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field
from sqlalchemy import Connection

from wayfold.methods.features.distributions import Distribution, distributions
from wayfold.methods.features.measuring import StopRule, measure
from wayfold.records import Record
from wayfold.runs.subsets import Subset
from wayfold.store import features
from wayfold.store.runs import RunRecord, named

MOST_FIXES = 2_000_000
MOST_CLUSTERS = 200


class Group(Record):
    cluster: int = Field(description="-1 is the noise. A dataset is the one cluster 0")
    trajectories: int
    measured: int = Field(description="Fewer than its trajectories where a large cluster was sampled")


class Distributions(Record):
    clusters: list[Group] = Field(description=f"The first {MOST_CLUSTERS} of those asked for, then the noise")
    stop_radius: float | None
    stop_duration: float | None
    features: list[Distribution]


def of(connection: Connection, name: str, chosen: Sequence[int] | None = None) -> Distributions:
    """A run of the method features has its table. For the others it is measured now."""
    subject = named(connection, name)
    whole = Subset.of(connection, subject, chosen)
    labels = np.zeros(len(whole), np.int64) if whole.clusters is None else whole.clusters
    numbers, sizes = (
        array[: MOST_CLUSTERS + (labels.min() < 0)] for array in np.unique(labels, return_counts=True)
    )
    subset = whole[np.flatnonzero(labels <= numbers[-1])]
    if isinstance(subject, RunRecord) and subject.method == "features":
        table = {
            name: values[subset.leaves] for name, values in features.read(connection, subject.id).items()
        }
        rule = StopRule(subject.parameters["stop_radius"], subject.parameters["stop_duration"])
    else:
        subset = subset.sample(max(subset.dataset.holding(MOST_FIXES), len(numbers)), evenly=True)
        tracks = subset.tracks(connection)
        table = measure(tracks, rule := StopRule.suiting(tracks))
    labels = np.zeros(len(subset), np.int64) if subset.clusters is None else subset.clusters
    groups = [
        Group(cluster=number, trajectories=size, measured=measured)
        for number, size, measured in np.column_stack(
            [numbers, sizes, np.bincount(labels + 1)[numbers + 1]]
        ).tolist()
    ]
    timed = subset.dataset.times != "absent"
    return Distributions(
        clusters=sorted(groups, key=lambda group: group.cluster < 0),
        stop_radius=rule.radius if timed else None,
        stop_duration=rule.duration if timed else None,
        features=distributions(table, labels, "m" if subset.dataset.geographic else "unit"),
    )
