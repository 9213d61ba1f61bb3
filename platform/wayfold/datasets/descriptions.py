"""Who each trajectory is: its id, its object, its label, and the columns that stay constant along it.

A column is constant along a trajectory if its least and greatest values there are equal, so only those two
are kept as the batches go by.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wayfold.arrays import Ints
from wayfold.datasets import attributes
from wayfold.datasets.units import counted
from wayfold.errors import WayfoldError
from wayfold.files.cells import as_text, trimmed

KEY, NAME, OBJECT, LABEL, ORIGIN = " key", " name", " object", " label", " origin"
# A ship's reported name or draught changes now and then, and is still an attribute of most ships.
MOSTLY = 0.9
# A flag on a few fixes, such as a storm's landfall, says nothing of the whole trajectory.
LEAST_FILLED = 0.25
WAITING_CELLS = 4_000_000


@dataclass(frozen=True)
class Described:
    table: pl.DataFrame  # key, name, object, label and attributes, in order of keys.
    attributes: list[str]
    varying: list[str]
    in_several_files: int
    notes: list[str]


class Descriptions:
    def __init__(self) -> None:
        self._ids = pl.Series(dtype=pl.Categorical(pl.Categories.random()))
        self._extremes: list[pl.DataFrame] = []
        self._filled: Counter[str] = Counter()

    def keys(self, ids: pl.Series) -> NDArray[np.uint32]:
        """A number for each id, which stays the same from batch to batch."""
        self._ids = ids.cast(self._ids.dtype)  # Polars forgets the numbers once no column uses them.
        return self._ids.to_physical().fill_null(0).to_numpy()

    def add(self, frame: pl.DataFrame) -> None:
        """Take in rows that have KEY, NAME and ORIGIN, and any of OBJECT, LABEL and other columns."""
        own = (KEY, NAME, ORIGIN)
        frame = pl.DataFrame(
            [trimmed(c) if c.dtype == pl.String and c.name not in own else _plain(c) for c in frame]
        )
        self._filled.update({column.name: column.count() for column in frame})
        for extreme in _extremes(frame):
            self._extremes.append(pl.DataFrame([c if c.name in own else as_text(c) for c in extreme]))
        settled = sum(len(part) * part.width for part in self._extremes[:2])
        if sum(len(part) * part.width for part in self._extremes[2:]) > max(settled, WAITING_CELLS):
            self._extremes = _extremes(pl.concat(self._extremes, how="diagonal"))

    def conclude(self, sizes: Ints, known_to_vary: Collection[str], qualified_id: str) -> Described:
        """`sizes` gives the fixes of each key. `qualified_id` is the --id that would include the object."""
        low, high = (part.sort(KEY) for part in _extremes(pl.concat(self._extremes, how="diagonal")))
        differs = {name: (low[name] != high[name]).fill_null(False) for name in low.columns}
        constant = {
            name: low[name].set(differs[name], None) for name in low.columns if name not in (KEY, ORIGIN)
        }
        names, notes = constant.pop(NAME), []
        blank = pl.repeat(None, len(low), dtype=pl.String, eager=True)
        if OBJECT in low.columns and differs[OBJECT].any():
            row = differs[OBJECT].arg_true()[0]
            raise WayfoldError(
                f"The trajectory {names[row]!r} belongs to two objects, {low[OBJECT][row]!r} and "
                f"{high[OBJECT][row]!r}. Give --id {qualified_id} to keep them apart, or --object none."
            )
        if LABEL in low.columns and (mixed := int(differs[LABEL].sum())):
            notes.append(
                f"The label changes along {counted(mixed, 'trajectory', 'trajectories')}, so they have none."
            )
        objects, labels = constant.pop(OBJECT, blank).fill_null(names), constant.pop(LABEL, blank)
        points = sizes[low[KEY].to_numpy()]

        def varies(name: str) -> bool:
            having = points[low[name].is_not_null().to_numpy()]
            sparse = self._filled[name] < LEAST_FILLED * having.sum()
            return bool(sparse or differs[name].sum() > (1 - MOSTLY) * np.count_nonzero(having > 1))

        varying = [name for name in constant if name in known_to_vary or varies(name)]
        kept = [column for name, column in constant.items() if name not in varying and column.count()]
        table = pl.DataFrame({"key": low[KEY], "name": names, "object": objects, "label": labels})
        return Described(
            table.with_columns(attributes=attributes.to_json(pl.DataFrame(kept), len(table))),
            [column.name for column in kept],
            sorted({*varying, *known_to_vary}),
            int(differs[ORIGIN].sum()),
            notes,
        )


def _plain(column: pl.Series) -> pl.Series:
    """A column of a type that has a least and a greatest value."""
    ordered = (
        column.dtype.is_numeric() or column.dtype.is_temporal() or column.dtype in (pl.String, pl.Boolean)
    )
    return column if ordered else as_text(column)


def _extremes(frame: pl.DataFrame) -> list[pl.DataFrame]:
    # By position, since Polars takes some names, such as *, for patterns.
    others = [place for place, name in enumerate(frame.columns) if name not in (KEY, NAME)]
    neutral = frame.rename({frame.columns[place]: str(place) for place in others})
    both = neutral.group_by(KEY).agg(
        pl.col(NAME).first(),
        *(pl.col(str(place)).min().alias(f"low {place}") for place in others),
        *(pl.col(str(place)).max().alias(f"high {place}") for place in others),
    )
    return [
        pl.DataFrame([both[KEY], both[NAME], *(both[f"{end} {i}"].alias(frame.columns[i]) for i in others)])
        for end in ("low", "high")
    ]
