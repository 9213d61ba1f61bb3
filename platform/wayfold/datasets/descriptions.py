"""Who each trajectory is: its id, its object, its label, and the columns that stay constant along it.

For each trajectory and column, only the first value is kept, and whether another has been seen since.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wayfold.arrays import Bools, Ints
from wayfold.datasets import attributes
from wayfold.datasets.numbering import Keys
from wayfold.errors import WayfoldError
from wayfold.files.cells import as_text
from wayfold.units import counted

OBJECT, LABEL = " object", " label"
# A ship's reported name or draught changes now and then, and is still an attribute of most ships.
MOSTLY = 0.9
# A flag on a few fixes, such as a storm's landfall, says nothing of the whole trajectory.
LEAST_FILLED = 0.25


@dataclass(frozen=True)
class Described:
    table: pl.DataFrame  # key, name, object, label and attributes, in order of keys.
    attributes: list[str]
    varying: list[str]
    in_several_files: int
    notes: list[str]


class _Firsts:
    """One column's first value for each key. Values are compared by a hash, which is never 0."""

    def __init__(self) -> None:
        self.hashes: NDArray[np.uint64] = np.zeros(0, np.uint64)
        self.differs: Bools = np.zeros(0, bool)
        self.filled = 0
        self._found = [pl.DataFrame(schema={"key": pl.UInt32, "text": pl.String})]

    def reserve(self, count: int) -> None:
        if count > len(self.hashes):
            more = (0, 2 * count - len(self.hashes))
            self.hashes, self.differs = np.pad(self.hashes, more), np.pad(self.differs, more)

    def compare(self, keys: Keys, hashes: NDArray[Any], texts: pl.Series | None = None) -> None:
        new = np.flatnonzero(self.hashes[keys] == 0)
        if len(new):
            new = new[np.unique(keys[new], return_index=True)[1]]
            self.hashes[keys[new]] = hashes[new]
            if texts is not None:
                self._found.append(pl.DataFrame({"key": keys[new], "text": texts.gather(new)}))
        self.differs[keys[self.hashes[keys] != hashes]] = True

    def add(self, keys: Keys, opens: Bools, column: pl.Series, fixes: Ints | None) -> None:
        """`opens` marks the rows whose key differs from that of the row before."""
        self.filled += column.count() if fixes is None else int(fixes[column.is_not_null().to_numpy()].sum())
        if column.dtype.is_nested() or not column.count():
            return
        changed = opens | column.ne_missing(column.shift()).to_numpy()
        rows = np.flatnonzero(changed & column.is_not_null().to_numpy())
        # Making text is the slow part, and two values settle most trajectories of a column that varies.
        early = opens[rows] | np.roll(opens[rows], 1)
        for chosen in (rows[early], rows[~early]):
            chosen = chosen[~self.differs[keys[chosen]]]
            texts = as_text(column.gather(chosen))
            known, texts = texts.is_not_null().to_numpy(), texts.drop_nulls()
            self.compare(keys[chosen[known]], texts.hash().to_numpy() | 1, texts)

    def texts(self) -> pl.DataFrame:
        return pl.concat(self._found)

    def constant(self, keys: pl.Series) -> pl.Series:
        """The value of each key, or null where it has none or several."""
        found = keys.to_frame().join(self.texts(), on="key", how="left", maintain_order="left")
        return found["text"].set(pl.Series(self.differs[keys.to_numpy()]), None)


class Descriptions:
    def __init__(self) -> None:
        self._files = _Firsts()  # With each key's id as its text.
        self._columns: dict[str, _Firsts] = defaultdict(_Firsts)

    def add(
        self, keys: Keys, ids: pl.Series, files: Keys, columns: Mapping[str, pl.Series], fixes: Ints | None
    ) -> None:
        """Take in rows that hold one fix each, or as many as `fixes` says. `columns` may hold OBJECT and LABEL."""
        opens = np.concatenate([[True], keys[1:] != keys[:-1]])
        for firsts in (self._files, *(self._columns[name] for name in columns)):
            firsts.reserve(int(keys.max()) + 1)
        self._files.compare(keys, files + np.uint64(1), ids)
        for name, column in columns.items():
            self._columns[name].add(keys, opens, column, fixes)

    def conclude(self, sizes: Ints, known_to_vary: Collection[str], qualified_id: str) -> Described:
        """`sizes` gives the fixes of each key. `qualified_id` is the --id that would include the object."""
        table = self._files.texts().sort("key").rename({"text": "name"})
        objects, labels = (self._columns.pop(role, _Firsts()) for role in (OBJECT, LABEL))
        for firsts in (objects, labels, *self._columns.values()):
            firsts.reserve(len(sizes))
        if objects.differs.any():
            name = table.filter(objects.differs[table["key"].to_numpy()])["name"].min()
            raise WayfoldError(
                f"The trajectory {name!r} belongs to more than one object. "
                f"Give --id {qualified_id} to keep them apart, or --object none."
            )
        mixed = counted(int(labels.differs.sum()), "trajectory", "trajectories")
        notes = (
            [f"The label changes along {mixed}, which were left without one."] if labels.differs.any() else []
        )
        varying = {
            *known_to_vary,
            *(name for name, firsts in self._columns.items() if _varies(firsts, sizes)),
        }
        values = [
            one.constant(table["key"]).alias(name)
            for name, one in self._columns.items()
            if name not in varying
        ]
        kept = [column for column in values if column.count()]
        table = table.with_columns(
            object=objects.constant(table["key"]).fill_null(table["name"]),
            label=labels.constant(table["key"]),
            attributes=attributes.to_json(pl.DataFrame(kept), len(table)),
        )
        return Described(
            table, [column.name for column in kept], sorted(varying), int(self._files.differs.sum()), notes
        )


def _varies(firsts: _Firsts, sizes: Ints) -> bool:
    having = sizes[np.flatnonzero(firsts.hashes)]
    sparse = firsts.filled < LEAST_FILLED * having.sum()
    return bool(sparse or firsts.differs.sum() > (1 - MOSTLY) * np.count_nonzero(having > 1))
