"""The second pass of a load: the waiting fixes become ordered trajectories, a range of them at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from wayfold.arrays import Bools, Ints
from wayfold.datasets import ledger as reasons
from wayfold.datasets.spill import Fixes, Spill, by_key, joined, taken
from wayfold.tracks import Tracks
from wayfold.tracks.ordering import along_travel, simultaneous
from wayfold.units import TimeKind

STORED = np.iinfo(np.uint32).max  # As a fix's file: it comes from the dataset's last version.
COLUMNS = ("key", "t", "x", "y", "file", "line")


@dataclass(frozen=True)
class Part:
    """Some finished trajectories, and what was rejected on the way."""

    keys: Ints
    tracks: Tracks
    rejected: list[tuple[str, Fixes]]
    clashes: Fixes  # The fixes that share their instant with another position.
    grown: Bools  # Which trajectories have a fix that was not stored before.


def gathered(spill: Spill, start: int, stop: int, times: TimeKind, month_first: bool) -> Iterator[Fixes]:
    """A range's fixes from each batch, with `t` as the whole load has settled it."""
    for fixes in spill.slices(start, stop):
        chosen = fixes["other_t"] if month_first and "other_t" in fixes else fixes["t"]
        t = fixes.get("order", np.zeros(len(chosen))) if times == "absent" else chosen
        dated = ~np.isnan(fixes["t"]) | ~np.isnan(fixes.get("other_t", chosen))
        yield {**{name: fixes[name] for name in COLUMNS}, "t": t, "dated": dated}


def in_row_order(parts: list[Fixes]) -> Fixes:
    """Fixes with no times, by trajectory. `t` holds their sequence numbers, if they have any."""
    fixes = by_key(joined(parts))
    return taken(fixes, np.lexsort((fixes["t"], fixes["key"]))) if fixes["t"].any() else fixes


def in_time_order(parts: list[Fixes]) -> tuple[Fixes, list[tuple[str, Fixes]]]:
    """Fixes by trajectory and time, and the rejected: those with no time, and all but the first of equals."""
    fixes, rejected = by_key(joined(parts)), []
    untimed = np.isnan(fixes["t"])
    if untimed.any():
        rejected.append((reasons.NO_TIME, taken(fixes, untimed & ~fixes["dated"])))
        rejected.append((reasons.BAD_TIME, taken(fixes, untimed & fixes["dated"])))
        fixes = taken(fixes, ~untimed)
    if not ((np.diff(fixes["t"]) <= 0) & (np.diff(fixes["key"]) == 0)).any():
        return fixes, rejected
    identity = ("key", "t", "x", "y")
    table = pl.DataFrame({name: fixes[name] for name in identity}).with_row_index()
    fixes = taken(fixes, table.sort([*identity, "index"])["index"].to_numpy())
    repeats = np.concatenate([[False], np.all([np.diff(fixes[name]) == 0 for name in identity], axis=0)])
    first = np.maximum.accumulate(np.where(repeats, 0, np.arange(len(repeats))))
    stored = fixes["file"][first] == STORED
    rejected.append((reasons.REPEAT, taken(fixes, repeats & ~stored)))
    rejected.append((reasons.STORED, taken(fixes, repeats & stored)))
    return taken(fixes, ~repeats), rejected


def assembled(fixes: Fixes, rejected: list[tuple[str, Fixes]], geographic: bool, timed: bool) -> Part:
    starts = np.flatnonzero(np.diff(fixes["key"].astype(np.int64), prepend=-1))
    offsets = np.append(starts, len(fixes["key"]))
    tracks = Tracks(fixes["x"], fixes["y"], offsets, fixes["t"] + 0.0 if timed else None, geographic)
    grown = np.logical_or.reduceat(fixes["file"] != STORED, starts) if len(starts) else np.zeros(0, bool)
    later = simultaneous(tracks) if timed else np.zeros(0, np.int64)
    clashes = np.where(fixes["file"][later] == STORED, later - 1, later)
    clashes = clashes[fixes["file"][clashes] != STORED]
    tracks = along_travel(tracks) if len(later) else tracks
    return Part(fixes["key"][starts].astype(np.int64), tracks, rejected, taken(fixes, clashes), grown)
