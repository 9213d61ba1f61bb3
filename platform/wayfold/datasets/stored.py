"""Reading a stored dataset as a table of trajectories, and their fixes a range at a time."""

from collections.abc import Iterator

import polars as pl
from sqlalchemy import Connection

from wayfold.datasets.spill import ranges
from wayfold.store import trajectories
from wayfold.store.datasets import Dataset
from wayfold.tracks import Tracks

PART_FIXES = 400_000
SCHEMA = {
    **dict.fromkeys(["id", "points"], pl.Int64),
    **dict.fromkeys(["name", "object", "label", "attributes"], pl.String),
    **dict.fromkeys(["length", "start_t", "end_t"], pl.Float64),
}


def catalogue(connection: Connection, dataset: Dataset) -> pl.DataFrame:
    return pl.DataFrame(trajectories.catalogue(connection, dataset), schema_overrides=SCHEMA)


def parts(connection: Connection, dataset: Dataset, table: pl.DataFrame) -> Iterator[tuple[slice, Tracks]]:
    """Ranges of a catalogue's rows, each with its fixes."""
    for start, stop in ranges(table["points"].to_numpy(), PART_FIXES):
        yield (
            slice(start, stop),
            trajectories.read_tracks(connection, dataset, table["id"][start:stop].to_numpy()),
        )


def encoded(tracks: Tracks, table: pl.DataFrame) -> trajectories.Encoded:
    """Trajectories with the name, object, label, attributes and perhaps source in each row of a table."""
    columns = [name for name in ("name", "object", "label", "attributes", "source") if name in table.columns]
    return trajectories.encode(tracks, *(table[name].to_list() for name in columns))
