"""Deriving a dataset from another: splitting it into trips, cleaning, resampling and filtering it."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import polars as pl
from sqlalchemy import Connection

from wayfold.datasets import steps, stored
from wayfold.datasets.options import require_valid_name
from wayfold.datasets.recipe import Recipe
from wayfold.datasets.reports import Dropped, Preparation
from wayfold.datasets.steps import Pieces
from wayfold.datasets.stop_places import StopPlaces
from wayfold.datasets.where import matching
from wayfold.errors import WayfoldError
from wayfold.files.times import read_times
from wayfold.progress import Progress, silent
from wayfold.store import audit, datasets, trajectories, versions
from wayfold.store.datasets import Dataset
from wayfold.store.trajectories import Encoded
from wayfold.tracks import Tracks, thresholds
from wayfold.units import counted

SAMPLE_FIXES = 500_000
NOT_MATCHING = "does not match --where"


class Plan:
    """A recipe checked against a dataset, with every threshold that it leaves open chosen from the data."""

    def __init__(self, connection: Connection, parent_name: str, recipe: Recipe) -> None:
        self.parent = parent = datasets.find(connection, parent_name)
        _require_fit(recipe, parent)
        self.period = (
            _seconds("since", recipe.since, parent, -np.inf),
            _seconds("until", recipe.until, parent, np.inf),
        )
        whole = stored.catalogue(connection, parent)
        self.table = whole.filter(matching(whole, recipe.where)) if recipe.where else whole
        if not len(self.table):
            raise WayfoldError(
                f"No trajectory of {parent.name!r} matches --where {recipe.where!r}. See analytics.trajectories."
            )
        self.dropped_points = Counter({NOT_MATCHING: parent.points - int(self.table["points"].sum())})
        self.dropped_trajectories = Counter({NOT_MATCHING: len(whole) - len(self.table)})
        self.chosen = _choose(recipe, self.sample(connection)[1]) if recipe.finds_stops else {}
        self.recipe = recipe.model_copy(update=self.chosen)
        self._numbers_all = bool(
            self.recipe.split_gap
            or recipe.finds_stops
            or (recipe.bbox and whole["name"].str.contains(r"#\d+$").any())
        )

    def sample(self, connection: Connection) -> tuple[pl.DataFrame, Tracks]:
        """Trajectories from all over the dataset; all of them where it is small."""
        rows = self.table
        if rows["points"].sum() > SAMPLE_FIXES:
            rows = rows[np.random.default_rng(0).permutation(len(rows))]
            rows = rows.filter(pl.col("points").cum_sum() - pl.col("points") < SAMPLE_FIXES)
        return rows, trajectories.read_tracks(connection, self.parent, rows["id"].to_numpy())

    def apply(self, rows: pl.DataFrame, tracks: Tracks) -> tuple[Pieces, pl.DataFrame]:
        """The pieces of some trajectories, and a row for each piece. A trajectory's trips are id#1, id#2..."""
        pieces = steps.applied(tracks, self.recipe, self.period)
        self.dropped_points += pieces.dropped_points
        self.dropped_trajectories += pieces.dropped_trajectories
        sources = pieces.sources
        numbers = pl.Series(np.arange(len(sources)) - np.searchsorted(sources, sources) + 1).cast(pl.String)
        table = rows[sources].with_columns(source="name")
        several = pl.Series((np.bincount(sources)[sources] > 1) | self._numbers_all)
        return pieces, table.with_columns(
            name=(table["name"] + "#" + numbers).zip_with(several, table["name"])
        )

    def dropped(self) -> list[Dropped]:
        return [
            Dropped(reason=reason, points=points, trajectories=self.dropped_trajectories[reason])
            for reason, points in self.dropped_points.items()
            if points
        ]


def prepare(
    connection: Connection, parent: str, name: str, recipe: Recipe, actor: str, progress: Progress = silent
) -> Preparation:
    """Store the derived dataset in the caller's transaction."""
    require_valid_name(name)
    versions.require_free(connection, name)
    progress("Choosing thresholds" if recipe.finds_stops else "Opening")
    plan = Plan(connection, parent, recipe)
    draft, stops = versions.first(connection, name), StopPlaces(plan.parent.geographic)

    def work(rows: slice, tracks: Tracks) -> Encoded | None:
        pieces, table = plan.apply(plan.table[rows], tracks)
        stops.add(pieces, plan.table[rows], table["name"])
        return stored.encoded(pieces.tracks, table) if len(table) else None

    def results() -> Iterator[Future[Encoded | None]]:
        """Each range is worked on while the connection stores the one before and reads the one after."""
        waiting = []
        for rows, tracks in stored.parts(connection, plan.parent, plan.table):
            waiting.append(pool.submit(work, rows, tracks))
            if len(waiting) > 1:
                yield waiting.pop(0)
            progress("Preparing", rows.start / len(plan.table))
        yield from waiting

    with ThreadPoolExecutor(1) as pool:
        for result in results():
            if encoded := result.result():
                draft.add(encoded)
    if not draft.trajectories:
        causes = "; ".join(f"{one.reason}: {counted(one.points, 'point')}" for one in plan.dropped())
        raise WayfoldError(f"Nothing of {parent!r} would be left ({causes}). Loosen the options.")
    places = 0
    if radius := plan.recipe.stop_radius:
        progress("Finding places")
        places = stops.store(draft, 2 * radius)
    settled = plan.recipe.model_dump(exclude_defaults=True)
    source = {"parent_version": plan.parent.version, "dropped": [one.model_dump() for one in plan.dropped()]}
    draft.finish(
        plan.parent.geographic, plan.parent.times, source, actor, parent_id=plan.parent.id, recipe=settled
    )
    audit.record(connection, actor, audit.Action.PREPARE, name, parent=parent, recipe=settled)
    return Preparation(
        **datasets.find(connection, name).model_dump(include=set(Preparation.model_fields)),
        parent_trajectories=plan.parent.trajectories,
        parent_points=plan.parent.points,
        recipe=settled,
        chosen=list(plan.chosen),
        dropped=plan.dropped(),
        stops=stops.count,
        places=places,
    )


def _choose(recipe: Recipe, sample: Tracks) -> dict[str, float]:
    usual = thresholds.choose(sample)
    radius = recipe.stop_radius or usual.stop_radius
    offered = {"stop_radius": radius, "stop_duration": usual.stop_duration}
    if recipe.trips:  # What is left between two stops of a drifting receiver is no trip.
        offered = {"split_gap": usual.gap, **offered, "min_points": 2, "min_length": 3 * radius}
    return {name: value for name, value in offered.items() if getattr(recipe, name) is None}


def _require_fit(recipe: Recipe, parent: Dataset) -> None:
    if parent.times == "absent" and recipe.needing_times:
        raise WayfoldError(
            f"{recipe.needing_times[0]} needs times, and {parent.name!r} has none. "
            "Load it again with --time, or with --interval if its points are evenly spaced."
        )
    if (
        recipe.bbox
        and recipe.bbox[0] > recipe.bbox[2]
        and not (parent.geographic and recipe.bbox[0] > 0 > recipe.bbox[2])
    ):
        raise WayfoldError("--bbox has its west beyond its east. Give west,south,east,north.")


def _seconds(option: str, text: str | None, parent: Dataset, default: float) -> float:
    if text is None:
        return default
    absolute = parent.times == "absolute"
    times = read_times(pl.Series([text]), None if absolute else "s", None)
    doubtful = times.month_first is not None and times.month_first[0] != times.seconds[0]
    if np.isnan(times.seconds[0]) or doubtful or times.absolute != absolute:
        example = (
            "a time such as 2025-03-01 or 2025-03-01T08:00+01:00"
            if absolute
            else "seconds, as its times are relative"
        )
        raise WayfoldError(f"--{option} {text!r} is not a time in {parent.name!r}. Give {example}.")
    return float(times.seconds[0])
