"""The bins that densities are estimated on."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from wayfold.arrays import Floats
from wayfold.methods.ib.parameters import DensityParameters
from wayfold.tracks import Tracks
from wayfold.tracks.measure import speeds
from wayfold.tracks.projection import Projection, flatten, scale_error
from wayfold.tracks.resample import evenly, sample

TRIMMED_SHARE = 0.005
FITTING_FIXES = 200_000
FITTING_TRAJECTORIES = 2000
OUTLINE_POINTS = 4
LONELY_SPACINGS = 4.0
MOST_LONELY_SHARE = 0.1


@dataclass(frozen=True)
class Grid:
    """A bin's number is `((row * columns + column) * directions + direction) * speeds + speed`.

    An axis that the attribute does not use has one bin. Directions turn anticlockwise from east.
    """

    columns: int
    rows: int
    directions: int
    speeds: int
    x: tuple[float, float]
    y: tuple[float, float]
    speed: tuple[float, float]
    projection: Projection | None

    @classmethod
    def fit(cls, tracks: Tracks, parameters: DensityParameters) -> Grid:
        """Lay a grid over the bulk of the data. What lies outside falls in the border cells."""
        tracks = tracks.take(sample(len(tracks), FITTING_TRAJECTORIES, 0))
        projection = Projection.centred_on(tracks) if tracks.geographic else None
        tracks = accompanied(tracks)
        stride = len(tracks.x) // FITTING_FIXES + 1
        fixes = tracks.at(slice(None, None, stride), tracks.offsets[:1])
        weights = np.repeat(1 / tracks.sizes, tracks.sizes)[::stride]
        flat = projection.project(fixes) if projection else fixes
        x, y = _bulk(flat.x, weights), _bulk(flat.y, weights)
        span = max(x[1] - x[0], y[1] - y[0]) or 1.0
        speed = _bulk(speeds(tracks)[::stride], weights) if "speed" in parameters.factors else (0.0, 1.0)
        least = span / (parameters.elongation or np.inf)
        x, y = _at_least(_widened(x, span), least), _at_least(_widened(y, span), least)
        return cls(1, 1, 1, 1, x, y, _widened(speed, speed[1] or 1.0), projection).divided(parameters)

    def divided(self, parameters: DensityParameters) -> Grid:
        """The same extent, in the bins that the parameters ask for."""
        columns, rows, directions, speeds = parameters.shape
        return replace(self, columns=columns, rows=rows, directions=directions, speeds=speeds)

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Grid:
        """The inverse of `dataclasses.asdict`."""
        restored: dict[str, Any] = {axis: tuple(fields[axis]) for axis in ("x", "y", "speed")}
        restored["projection"] = (centre := fields["projection"]) and Projection(**centre)
        return cls(**fields | restored)

    @property
    def size(self) -> int:
        return self.rows * self.columns * self.directions * self.speeds

    @property
    def elongation(self) -> float:
        """A cell's length over its width."""
        width, length = sorted(high - low for low, high in (self.x, self.y))
        return length / width

    @property
    def scale_error(self) -> float:
        """The worst relative error that the projection gives a length on the grid."""
        reach = float(np.hypot(np.abs(self.x).max(), np.abs(self.y).max()))
        return scale_error(reach) if self.projection else 0.0


def accompanied(tracks: Tracks) -> Tracks:
    """All but the few trajectories that are far from any two others. A rare route is kept, however remote."""
    if len(tracks) * MOST_LONELY_SHARE < 1:
        return tracks
    outlines = evenly(flatten(tracks)[0], OUTLINE_POINTS).reshape(len(tracks), -1)
    spacing = KDTree(outlines).query(outlines, [3])[0][:, 0]
    limit = max(LONELY_SPACINGS * np.median(spacing), np.quantile(spacing, 1 - MOST_LONELY_SHARE))
    # Where nearly all trajectories are copies, the spacing gives no scale to call the rest far by.
    return tracks.take(np.flatnonzero(spacing <= limit)) if limit > 0 else tracks


def _bulk(values: Floats, weights: Floats) -> tuple[float, float]:
    """The range of all but the most extreme values. Each trajectory has the same say in it."""
    if len(values) >= 20:  # Even in a small dataset, no single fix sets a limit.
        ends = [values.argmin(), values.argmax()]
        values, weights = np.delete(values, ends), np.delete(weights, ends)
    shares = [TRIMMED_SHARE, 1 - TRIMMED_SHARE]
    low, high = np.quantile(values, shares, weights=weights, method="inverted_cdf")
    return float(low), float(high)


def _at_least(limits: tuple[float, float], width: float) -> tuple[float, float]:
    low, high = limits
    margin = max(width - (high - low), 0) / 2
    return low - margin, high + margin


def _widened(limits: tuple[float, float], span: float) -> tuple[float, float]:
    """Give an axis a width where its values differ by rounding errors at most."""
    low, high = limits
    return limits if high - low > 1e-9 * span else (low - span / 2, low + span / 2)
