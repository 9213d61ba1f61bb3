"""Some of a run's clusters, as a user chooses them. -1 is the noise."""

import itertools
import re
from collections.abc import Collection, Container, Iterable, Sequence

from sqlalchemy import Connection

from wayfold.errors import WayfoldError
from wayfold.runs import methods
from wayfold.store import clusters, runs
from wayfold.store.datasets import Dataset, Within
from wayfold.store.runs import RunRecord


def cluster_numbers(listed: str) -> list[int]:
    """The clusters in a list such as `0,2,noise`."""
    words = [word.strip() for word in listed.split(",")]
    if wrong := [word for word in words if not re.fullmatch(r"noise|-1|[0-9]{1,9}", word)]:
        raise WayfoldError(f"{wrong[0]!r} is not a cluster. Give its number, or `noise`.")
    return [-1 if word == "noise" else int(word) for word in words]


def listed(chosen: int | Iterable[int]) -> list[int]:
    return [int(one) for one in chosen] if isinstance(chosen, Iterable) else [int(chosen)]


def require_filled(run: RunRecord, chosen: Collection[int], filled: Container[int]) -> None:
    advice = f"`wayfold clusters {run.name}` lists them."
    if not chosen:
        raise WayfoldError(f"Choose one or more of the clusters of {run.name}. {advice}")
    if empty := sorted({number for number in chosen if number not in filled}):
        raise WayfoldError(f"{run.name} has nothing in cluster {_in_short(empty)}. {advice}")


def members(connection: Connection, run: RunRecord, chosen: Iterable[int]) -> Dataset:
    """The dataset that stands for the members of some clusters."""
    methods.require(run, "clusters")
    numbers = sorted(set(chosen))
    counts = clusters.census(connection, run.id, numbers)
    require_filled(run, numbers, counts)
    trajectories, points, labelled = map(sum, zip(*counts.values(), strict=True))
    within = Within(
        run=run.name,
        run_id=run.id,
        clusters=tuple(numbers),
        path=(f"{run.within.path}." if run.within else "") + _in_short(numbers),
        trajectories=trajectories,
        points=points,
        labelled=labelled,
    )
    return runs.dataset_of(connection, run).only(within)


def _in_short(numbers: Sequence[int]) -> str:
    """Ascending clusters as text, such as noise+0-5+7+8."""
    words, rest = ["noise"] * (-1 in numbers), [number for number in numbers if number != -1]
    for _, group in itertools.groupby(enumerate(rest), lambda pair: pair[1] - pair[0]):
        span = [str(number) for _, number in group]
        words += span if len(span) < 3 else [f"{span[0]}-{span[-1]}"]
    return "+".join(words)
