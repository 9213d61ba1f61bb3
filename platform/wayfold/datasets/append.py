"""Joining a load's fixes to the trajectories that the dataset already holds."""

import numpy as np
import polars as pl

from wayfold.datasets import attributes, stored
from wayfold.datasets import ledger as reasons
from wayfold.datasets.assembly import STORED, Part, assembled, in_row_order, in_time_order
from wayfold.datasets.spill import Fixes, by_key, joined, taken
from wayfold.errors import WayfoldError
from wayfold.store import trajectories
from wayfold.store.datasets import Dataset
from wayfold.store.versions import Draft
from wayfold.tracks import Tracks
from wayfold.units import TimeKind


def matches(
    draft: Draft, last: Dataset, table: pl.DataFrame, geographic: bool, times: TimeKind
) -> pl.DataFrame:
    """The catalogue's rows for those of the load's trajectories that are stored, with their keys in the load."""
    planes = {True: "geographic", False: "planar"}
    if geographic != last.geographic or times != last.times:
        raise WayfoldError(
            f"{last.name!r} is {planes[last.geographic]} and its times are {last.times}, but the new data is "
            f"{planes[geographic]} and its times are {times}. Give the --crs and --time of the first load, "
            "or load it under another name."
        )
    new = table.select("key", "name", new_object="object", new_label="label", new_attributes="attributes")
    found = stored.catalogue(draft.connection, last).join(new, on="name").sort("key")
    named = (pl.col("object") != pl.col("name")) & (pl.col("new_object") != pl.col("name"))
    for row in found.filter(named & (pl.col("object") != pl.col("new_object"))).head(1).iter_rows(named=True):
        raise WayfoldError(
            f"The trajectory {row['name']!r} belongs to {row['object']!r} in {last.name!r}, but to "
            f"{row['new_object']!r} in the new data. Give --id with the object's column too, to keep them apart."
        )
    return found


def extended(
    draft: Draft,
    last: Dataset,
    parts: list[Fixes],
    table: pl.DataFrame,
    old_rows: pl.DataFrame,
    local_ids: bool,
) -> tuple[Part, pl.DataFrame]:
    """Assemble a range together with its stored fixes, and supersede the trajectories that grow.

    Also gives the table of the load's trajectories, with what was known of those before.
    """
    timed = last.times != "absent"
    old = trajectories.read_tracks(draft.connection, last, old_rows["id"].to_numpy())
    count = len(old.x)
    before: Fixes = {"key": old_rows["key"].to_numpy()[old.owners], "t": old.measures, "x": old.x, "y": old.y}
    before |= {
        "file": np.full(count, STORED, np.uint32),
        "line": np.zeros(count, np.int64),
        "dated": np.ones(count, bool),
    }
    if timed:
        fixes, rejected = in_time_order([before, *parts])
    else:
        new = in_row_order(parts)
        known = _known(old, old_rows, new, local_ids)
        fixes, rejected = by_key(joined([before, taken(new, ~known)])), [(reasons.STORED, taken(new, known))]
    part = assembled(fixes, rejected, last.geographic, timed)
    growing = np.flatnonzero(np.isin(old_rows["key"].to_numpy(), part.keys[part.grown]))
    if not len(growing):
        return part, table
    rows = old_rows[growing]
    names, objects, labels = (rows[name].to_list() for name in ("name", "object", "label"))
    draft.supersede(rows["id"].to_numpy(), old.take(growing), names, objects, labels)
    joint = rows.select(
        "key",
        "name",
        object=pl.when(pl.col("new_object") == pl.col("name")).then("object").otherwise("new_object"),
        label=pl.coalesce("new_label", "label"),
        attributes=attributes.merged(rows["attributes"].to_list(), rows["new_attributes"].to_list()),
    )
    return part, pl.concat([table.join(joint, on="key", how="anti"), joint]).sort("key")


def _known(old: Tracks, old_rows: pl.DataFrame, new: Fixes, local_ids: bool) -> np.ndarray:
    """Without times, fixes are known if the stored trajectory holds them in a row, or they begin with it."""
    known = np.zeros(len(new["key"]), bool)
    keys = old_rows["key"].to_numpy()
    starts, stops = np.searchsorted(new["key"], keys), np.searchsorted(new["key"], keys, side="right")
    for row, (start, stop) in enumerate(zip(starts, stops, strict=True)):
        one = old.between(row, row + 1)
        had = np.column_stack([one.x, one.y]).tobytes()
        has = np.column_stack([new["x"][start:stop], new["y"][start:stop]]).tobytes()
        if has in had:
            known[start:stop] = True
        elif has.startswith(had):
            known[start : start + len(one.x)] = True
        elif local_ids:
            raise WayfoldError(
                f"The new file numbers its own trajectories, and its {old_rows['name'][row]!r} is not the stored "
                "one. Rename the file or, for a .tra or .mat file, give --id file,trajectory."
            )
    return known
