"""Turning a table of features into coordinates in which every feature counts alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from wayfold.arrays import Floats
from wayfold.methods.features.measuring import Table

SKEWED = 1.0
REDUNDANT = 0.95  # Of Spearman's correlation.
FARTHEST = 5.0  # In spreads from the median. One wild fix must not make a cluster of its own.
ROUNDING = 1e-9  # A relative spread this small is no spread.


@dataclass(frozen=True)
class Scale:
    """How one feature becomes coordinates. All its fields are plain values, to be kept as JSON."""

    feature: str
    knee: float | None = None  # If set, a value v first becomes log(1 + v / knee).
    centre: float = 0.0
    spread: float = 1.0

    def __call__(self, values: Floats) -> Floats:
        """(trajectories, 1), or (trajectories, 2) for direction. A missing value goes to the middle."""
        if self.feature == "direction":
            compass: Floats = np.column_stack([np.sin(np.radians(values)), np.cos(np.radians(values))])
            return np.nan_to_num(compass)
        values = np.log1p(values / self.knee) if self.knee else values
        return np.asarray(
            np.nan_to_num((values[:, None] - self.centre) / self.spread).clip(-FARTHEST, FARTHEST)
        )


def varies(values: Floats) -> bool:
    return bool(len(values) and np.ptp(values) > ROUNDING * values.max())


def fit(table: Table, features: Sequence[str] | None = None) -> list[Scale]:
    """Scales for those of `features` that vary and do not merely repeat an earlier one."""
    scales: list[Scale] = []
    ranks: list[Floats] = []
    for feature in table if features is None else features:
        known = table[feature][~np.isnan(table[feature])]
        if not varies(known):
            continue
        if feature == "direction":
            scales.append(Scale(feature))
            continue
        rank = rankdata(np.nan_to_num(table[feature], nan=np.median(known)))
        if all(abs(np.corrcoef(rank, earlier)[0, 1]) <= REDUNDANT for earlier in ranks):
            scales.append(_scale(feature, known))
            ranks.append(rank)
    return scales


def _scale(feature: str, values: Floats) -> Scale:
    knee = None
    if np.mean(((values - values.mean()) / values.std()) ** 3) > SKEWED:
        knee = float(np.median(values[values > 0]))  # So that the unit of the values does not matter.
        values = np.log1p(values / knee)
    low, centre, high = np.quantile(values, [0.25, 0.5, 0.75])
    spread = high - low if high - low > ROUNDING * high else values.std()
    return Scale(feature, knee, float(centre), float(spread))


def scaled(table: Table, scales: Sequence[Scale]) -> Floats:
    """(trajectories, coordinates), all finite. With no scales it is one column of zeros."""
    columns = [scale(table[scale.feature]) for scale in scales]
    return np.hstack(columns) if columns else np.zeros((len(table["points"]), 1))
