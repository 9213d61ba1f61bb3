"""Between the stored rows, which name objects, and the search, which numbers them."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import polars as pl

from wayfold.arrays import Ints
from wayfold.methods.companions.groups import Groups
from wayfold.methods.companions.rules import Rules
from wayfold.methods.companions.snapshots import MICROSECONDS, Fixes
from wayfold.progress import Progress, silent
from wayfold.tracks import Tracks

FIXES_AT_ONCE = 1_000_000


def numbered(objects: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct ids in order, and each one's place among those."""
    names = objects.unique().sort()
    return names, objects.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int64)


def fixes_by_object(
    objects: Sequence[str],
    points: int,
    read: Callable[[Ints], Tracks],
    geographic: bool,
    progress: Progress = silent,
) -> tuple[pl.Series, Fixes]:
    """The objects' ids, and their fixes. `read` gives some of the trajectories, which have `points` in all."""
    names, numbers = numbered(pl.Series(objects, dtype=pl.String))
    rows, step = np.argsort(numbers, kind="stable"), max(FIXES_AT_ONCE * len(names) // points, 1)

    def parts() -> Iterator[Fixes]:
        for first in range(0, len(names), step):
            progress("loading", first / len(names))
            start, stop = np.searchsorted(numbers, [first, first + step], sorter=rows)
            yield Fixes.of(read(rows[start:stop]), numbers[rows[start:stop]] - first)

    return names, Fixes.joined(parts(), points, geographic)


def as_frame(groups: Groups, names: pl.Series, rules: Rules) -> pl.DataFrame:
    """The columns that the groups of runs and of monitors share."""
    listed = pl.DataFrame({"group": groups.owners, "members": names.gather(groups.members)})
    return pl.DataFrame(
        {
            "members": listed.set_sorted("group").group_by("group", maintain_order=True).all()["members"],
            "start_t": groups.first * rules.interval / MICROSECONDS,
            "end_t": groups.last * rules.interval / MICROSECONDS,
            "snapshots": groups.snapshots,
            "seconds": groups.snapshots * rules.interval / MICROSECONDS,
        }
    )
