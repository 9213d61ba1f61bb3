"""Information Bottleneck clustering."""

import math

from sqlalchemy import Connection

from wayfold import settings
from wayfold.errors import WayfoldError
from wayfold.methods.ib.parameters import IBParameters
from wayfold.methods.parameters import CutParameters
from wayfold.runs.method import Method
from wayfold.store.datasets import Dataset
lazy from wayfold.methods.ib import footprint
lazy from wayfold.store import samples

LONG_SECONDS = 30
SAMPLE, SAMPLE_FIXES = 200, 500_000


def check(connection: Connection, dataset: Dataset, parameters: IBParameters) -> str | None:
    """Refuse a trial that cannot fit, and say what a long one will take."""
    bins = math.prod(parameters.shape)
    load = footprint.Workload(dataset.trajectories, dataset.points, bins, bins)
    best = load.choices(parameters.leaves)[0]
    if load.seconds(best) < LONG_SECONDS and load.gigabytes(best) < settings.usable_memory():
        return None  # Even if every trajectory were to fill the grid.

    count = min(SAMPLE_FIXES * dataset.trajectories // dataset.points + 1, SAMPLE)
    values = footprint.likely_values(samples.tracks(connection, dataset, count), parameters)
    load = footprint.Workload(dataset.trajectories, dataset.points, values, bins)
    leaves = load.leaves(parameters.leaves)
    if problem := parameters.model_copy(update={"leaves": leaves}).objection(dataset.trajectories, True):
        raise WayfoldError(f"{dataset.in_words} {problem}")
    seconds, limit = load.seconds(leaves), settings.number(settings.TIME_LIMIT)
    if limit and seconds > 4 * limit:  # More workers or cores may make up for less than that.
        raise WayfoldError(
            f"This trial would take about {_in_words(seconds)} on two cores, and {settings.TIME_LIMIT} is "
            f"{limit:g} seconds. Raise that, or choose fewer bins or fewer leaves."
        )
    if seconds < LONG_SECONDS:
        return None
    how = f", summarised into {leaves:,} leaves" if leaves else ""
    return f"About {_in_words(seconds)} on two cores and {load.gigabytes(leaves):.2g} GB of memory{how}."


def _in_words(seconds: float) -> str:
    if seconds < 95:
        return f"{max(round(seconds, -1), 10):.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 5400 else f"{seconds / 3600:.1f} hours"


METHOD = Method(
    "IB",
    "Information Bottleneck",
    IBParameters,
    "wayfold.runs.ib",
    history=True,
    branches=True,
    applies=True,
    cut=CutParameters,
    check=check,
)
