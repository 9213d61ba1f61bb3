"""A recipe's steps on a range of trajectories, with an account of every fix that they drop."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from wayfold.arrays import Bools, Floats, Ints
from wayfold.datasets.recipe import Recipe
from wayfold.errors import WayfoldError
from wayfold.files import limits
from wayfold.tracks import Tracks, splitting
from wayfold.tracks.measure import lengths, step_seconds
from wayfold.tracks.ordering import along_travel
from wayfold.tracks.spikes import plausible
from wayfold.tracks.stops import Stops, find_stops

MOST_RESAMPLED = 2 * limits.TRAJECTORY_POINTS


@dataclass(frozen=True)
class FoundStops:
    sources: Ints
    start_t: Floats
    end_t: Floats
    points: Ints
    centres: Floats


@dataclass
class Pieces:
    """What is left of some trajectories so far. `sources` gives the trajectory that each piece came from."""

    tracks: Tracks
    sources: Ints
    dropped_points: Counter[str] = field(default_factory=Counter)
    dropped_trajectories: Counter[str] = field(default_factory=Counter)
    stops: FoundStops | None = None
    ends: Ints = field(
        default_factory=lambda: np.zeros((2, 0), np.int64)
    )  # The stop before and after, or -1.

    def drop_fixes(self, reason: str, kept: Bools, opens: Bools | None = None) -> None:
        tracks, owners = splitting.cut(
            self.tracks, kept, np.zeros(len(kept), bool) if opens is None else opens
        )
        self.dropped_points[reason] += len(kept) - len(tracks.x)
        self.dropped_trajectories[reason] += len(self.tracks) - len(np.unique(owners))
        self.tracks, self.sources = tracks, self.sources[owners]

    def drop_pieces(self, reason: str, kept: Bools) -> None:
        if not kept.all():
            self.ends = self.ends[:, kept] if self.stops else self.ends
            self.drop_fixes(reason, np.repeat(kept, self.tracks.sizes))


def applied(tracks: Tracks, recipe: Recipe, period: tuple[float, float]) -> Pieces:
    """Every threshold of the recipe is already settled."""
    pieces = Pieces(tracks, np.arange(len(tracks)))
    if recipe.since or recipe.until:
        pieces.drop_fixes(
            "outside the period", (tracks.measures >= period[0]) & (tracks.measures < period[1])
        )
    if recipe.max_speed:  # Before the box, so that a spike out of it does not split a trajectory.
        pieces.drop_fixes("speed spike", plausible(pieces.tracks, recipe.max_speed))
    if recipe.bbox:
        west, south, east, north = recipe.bbox
        inside = splitting.within(pieces.tracks, (west, south, east, north))
        pieces.drop_fixes("outside the box", inside, opens=~inside)
    if recipe.split_gap or recipe.finds_stops:
        _split(pieces, recipe)
    _drop_sparse(pieces, recipe)
    if recipe.min_length and len(pieces.tracks):
        unit = " m" if tracks.geographic else ""
        pieces.drop_pieces(
            f"shorter than {recipe.min_length:g}{unit}", lengths(pieces.tracks) >= recipe.min_length
        )
    if recipe.min_duration:
        long_enough = splitting.durations(pieces.tracks) >= recipe.min_duration
        pieces.drop_pieces(f"briefer than {recipe.min_duration:g} s", long_enough)
    if recipe.resample:
        if (count := splitting.resampled_sizes(pieces.tracks, recipe.resample)).sum() > MOST_RESAMPLED or (
            count.max(initial=0) > limits.TRAJECTORY_POINTS
        ):
            raise WayfoldError(
                f"--resample {recipe.resample:g}s would turn {len(pieces.tracks.x):,} points into {count.sum():,.0f}. "
                "Give a longer interval, or add --split-gap so that gaps are not filled."
            )
        pieces.tracks = splitting.resampled(pieces.tracks, recipe.resample)
        _drop_sparse(pieces, recipe)
    elif tracks.t is not None:
        pieces.tracks = along_travel(pieces.tracks)
    return pieces


def _drop_sparse(pieces: Pieces, recipe: Recipe) -> None:
    if recipe.min_points:
        pieces.drop_pieces(
            f"fewer than {recipe.min_points:,} points", pieces.tracks.sizes >= recipe.min_points
        )


def _split(pieces: Pieces, recipe: Recipe) -> None:
    """A trip runs from the last fix of one stop to the first fix of the next."""
    tracks = pieces.tracks
    opens = splitting.starts(tracks) | (step_seconds(tracks) > (recipe.split_gap or np.inf))
    kept = np.ones(len(opens), bool)
    if recipe.stop_radius and recipe.stop_duration:
        stops = find_stops(tracks, opens, recipe.stop_radius, recipe.stop_duration)
        t, sources = (
            tracks.measures,
            pieces.sources[np.searchsorted(tracks.offsets, stops.first, side="right") - 1],
        )
        pieces.stops = FoundStops(
            sources, t[stops.first], t[stops.last], stops.last - stops.first + 1, stops.centres
        )
        kept = _outside(stops, opens)
        opens[stops.last] = True
        stop_at = np.full(len(opens), -1)
        stop_at[stops.first] = stop_at[stops.last] = np.arange(len(stops.first))
    pieces.drop_fixes("inside a stop", kept, opens)
    if pieces.stops:
        offsets = pieces.tracks.offsets
        pieces.ends = stop_at[kept][np.stack([offsets[:-1], offsets[1:] - 1])]


def _outside(stops: Stops, opens: Bools) -> Bools:
    """All fixes but those of stops, except for one at which a trip arrives or leaves."""
    edges = np.zeros(len(opens) + 1, np.int64)
    edges[stops.first] += 1
    edges[stops.last + 1] -= 1
    kept: Bools = np.cumsum(edges[:-1]) == 0
    kept[stops.first] = ~opens[stops.first]
    kept[stops.last] = ~np.append(opens, True)[stops.last + 1]
    return kept
