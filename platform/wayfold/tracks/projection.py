"""A flat map centred on the data, for the methods that work on a grid."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyproj

from wayfold.arrays import Floats
from wayfold.tracks.measure import MEAN_RADIUS, earth_centred
from wayfold.tracks.ragged import Tracks

CENTRING_FIXES = 100_000


@dataclass(frozen=True)
class Projection:
    """Lambert's azimuthal equal-area projection, in metres. It has no seam short of the antipode."""

    lon: float
    lat: float

    @classmethod
    def centred_on(cls, tracks: Tracks) -> Projection:
        stride = len(tracks.x) // CENTRING_FIXES + 1
        x, y, z = np.median(earth_centred(tracks.x[::stride], tracks.y[::stride]), axis=1)
        lon, lat = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]).round(2)
        return cls(float(lon), float(lat))

    @cached_property
    def _map(self) -> pyproj.Proj:
        return pyproj.Proj(proj="laea", lon_0=self.lon, lat_0=self.lat, ellps="WGS84")

    def project(self, tracks: Tracks) -> Tracks:
        x, y = self._map(tracks.x, tracks.y)
        # The antipode maps to the whole rim; any point of the rim will do.
        x, y = np.nan_to_num(x, posinf=2 * MEAN_RADIUS), np.nan_to_num(y, posinf=0)
        return replace(tracks, x=x, y=y, geographic=False)

    def degrees(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Longitude and latitude of projected points; infinite beyond the rim."""
        return self._map(x, y, inverse=True)


def scale_error(radius: float) -> float:
    """The worst relative error of a length within `radius` metres of the centre of the map."""
    sine = min(radius / (2 * MEAN_RADIUS), 0.9999)
    return float(1 / np.sqrt(1 - sine**2) - 1)


def flatten(tracks: Tracks) -> tuple[Tracks, Projection | None]:
    """The tracks on a plane, and the projection that put them there if they needed one."""
    if not tracks.geographic:
        return tracks, None
    projection = Projection.centred_on(tracks)
    return projection.project(tracks), projection
