"""The numeric features of a classifier: those of `methods.features`, and where a trajectory lies."""

from dataclasses import dataclass

import numpy as np

from wayfold.arrays import Floats
from wayfold.methods.features import scaling
from wayfold.methods.features.measuring import StopRule, Table, measure
from wayfold.methods.features.scaling import Scale
from wayfold.tracks import Tracks

PLACES = ("start", "start", "end", "end", "centre", "centre", "range")  # The feature of each column.


@dataclass(frozen=True)
class Numbers:
    rule: StopRule
    scales: list[Scale]
    means: Floats  # Of the places, as are the spreads.
    spreads: Floats

    @classmethod
    def fit(cls, tracks: Tracks, flat: Tracks, unit: float) -> Numbers:
        """`flat` is the same tracks on the model's plane."""
        rule, places = StopRule.suiting(tracks), _places(flat, unit)[0]
        spreads = np.where(places.std(axis=0) > 1e-9 * np.abs(places).max(axis=0), places.std(axis=0), np.inf)
        return cls(rule, scaling.fit(measure(tracks, rule)), places.mean(axis=0), spreads)

    @property
    def columns(self) -> list[str]:
        """The feature that each column belongs to."""
        return [scale.feature for scale in self.scales for _ in scale(np.ones(1))[0]] + list(PLACES)

    def of(self, tracks: Tracks, flat: Tracks, unit: float) -> tuple[Floats, Table]:
        """The columns, which together are about as long as a unit vector, and the values as measured."""
        table, (places, ranges) = measure(tracks, self.rule), _places(flat, unit)
        columns = np.hstack(
            [*(scale(table[scale.feature]) for scale in self.scales), (places - self.means) / self.spreads]
        )
        return columns / np.sqrt(columns.shape[1]), table | {"range": ranges}


def _places(flat: Tracks, unit: float) -> tuple[Floats, Floats]:
    """The columns of `PLACES`, and the range itself: the root mean square distance of fixes from their centre."""
    fixes, starts = np.column_stack([flat.x, flat.y]), flat.offsets[:-1]
    centres = np.add.reduceat(fixes, starts) / flat.sizes[:, None]
    squares = ((fixes - np.repeat(centres, flat.sizes, axis=0)) ** 2).sum(axis=1)
    ranges = np.sqrt(np.add.reduceat(squares, starts) / flat.sizes)
    return np.column_stack(
        [fixes[starts], fixes[flat.offsets[1:] - 1], centres, np.log1p(ranges / unit)]
    ), ranges
