"""Bringing a load's coordinates into one system: WGS 84 degrees, or the data's own plane."""

import re
from functools import lru_cache

import numpy as np
lazy import pyproj
lazy from pyproj import Transformer

from wayfold.arrays import Bools, Floats
from wayfold.errors import WayfoldError
from wayfold.files.rows import DEGREES, PLANAR

AIS_NO_LONGITUDE, AIS_NO_LATITUDE = 181, 91
LARGEST_PLANAR = 1e15
# In a PROJ string, in WKT, and in PROJJSON, where only a file's name is a parameter that is not a number.
NAMES_A_FILE = re.compile(
    r'(?i)grids\s*=\s*(?!@null\b)|(init|file|model)\s*=|PARAMETERFILE|"value":\s*"(?!@?null")'
)


def _require_self_contained(crs: str) -> None:
    if NAMES_A_FILE.search(crs):
        raise ValueError("it refers to another file")


@lru_cache(32)
def _to_degrees(crs: str) -> Transformer | None:
    """None for a local system, which has no place on the Earth."""
    _require_self_contained(crs)
    try:
        system = pyproj.CRS.from_user_input(crs)
        _require_self_contained(system.to_json())
        if system.is_engineering or system.name.lower().startswith("undefined"):
            return None
        return pyproj.Transformer.from_crs(system, DEGREES, always_xy=True)
    except pyproj.exceptions.ProjError:
        raise ValueError("PROJ does not know it") from None


class Coordinates:
    """Converts batch after batch, and remembers what only the whole load can tell."""

    def __init__(self) -> None:
        self.notes: dict[str, None] = {}
        self._files: dict[bool, str] = {}
        self._positions = self._beyond_90 = self._wrapped = self._swapped = 0
        self._swapped_example = ""
        self._unlike_degrees = self._undeclared = False

    @property
    def geographic(self) -> bool:
        return True in self._files

    def convert(
        self, x: Floats, y: Floats, crs: str | None, ais: bool, file: str
    ) -> tuple[Floats, Floats, Bools]:
        """The coordinates as they are stored, and which are possible."""
        try:
            transformer = _to_degrees(crs) if crs and crs not in (PLANAR, DEGREES) else None
        except ValueError as error:
            raise WayfoldError(
                f"The coordinate system of {file}, {str(crs)[:60]}, cannot be used: {error}. "
                "Give its EPSG code with --crs, or --crs planar."
            ) from None
        geographic = bool(transformer) or crs == DEGREES
        self._files.setdefault(geographic, file)
        if len(self._files) > 1:
            raise WayfoldError(
                f"{self._files[True]} is geographic, but {self._files[False]} is planar. Load them as two "
                "datasets, or give --crs if they share a coordinate system."
            )
        if not geographic:
            self._undeclared |= crs is None
            self._unlike_degrees |= bool((np.abs(x) > 180).any() or (np.abs(y) > 90).any())
            return x + 0.0, y + 0.0, (np.abs(x) < LARGEST_PLANAR) & (np.abs(y) < LARGEST_PLANAR)
        if transformer and transformer.name != "noop":
            source = transformer.source_crs
            if source and source.is_projected:
                self.notes[f"Coordinates were converted from {source.name} to longitude and latitude."] = None
                _refuse_degrees(x, y, source.name, file)
            x, y = transformer.transform(x, y)
        return self._in_range(x, y, ais, file)

    def _in_range(self, lon: Floats, lat: Floats, ais: bool, file: str) -> tuple[Floats, Floats, Bools]:
        east, north = np.abs(lon), np.abs(lat)
        possible = (east <= 360) & (north <= 90)
        if ais:
            possible &= lon != AIS_NO_LONGITUDE
        self._positions += len(lon)
        self._beyond_90 += int(np.count_nonzero(possible & (east > 90)))
        if not possible.all():
            swapped = np.flatnonzero((east <= 90) & (north > 90) & (north <= 180) & (lat != AIS_NO_LATITUDE))
            self._swapped += len(swapped)
            if len(swapped) and not self._swapped_example:
                self._swapped_example = (
                    f"{file} has longitude {lon[swapped[0]]:g} and latitude {lat[swapped[0]]:g}"
                )
        around = possible & (east > 180)
        if around.any():
            self._wrapped += int(np.count_nonzero(around))
            lon = np.where(around, np.round(lon - np.copysign(360, lon), 12), lon)
        return lon + 0.0, lat + 0.0, possible  # Adding zero makes -0 and 0 the same bytes.

    def conclude(self) -> None:
        if self._swapped > self._beyond_90 and self._swapped > max(self._positions / 20, self._positions > 1):
            raise WayfoldError(
                f"Longitude and latitude look swapped: {self._swapped_example}, and a latitude cannot pass 90. "
                "Name the column that holds the longitudes with --x, and the latitudes with --y."
            )
        if self._wrapped:
            self.notes[f"Longitudes beyond 180 were brought into -180 to 180 in {self._wrapped:,} rows."] = (
                None
            )
        if False in self._files:
            cause = "The coordinates have no CRS, so they" if self._undeclared else "The coordinates"
            advice = "For a projection, give --crs EPSG:n."
            if not self._unlike_degrees:
                advice = "If they are longitudes and latitudes, load them again with --crs EPSG:4326."
            self.notes[f"{cause} are planar, in their own unit. {advice * self._undeclared}".strip()] = None


def _refuse_degrees(x: Floats, y: Floats, system: str, file: str) -> None:
    known = np.isfinite(x) & np.isfinite(y) & ((x != 0) | (y != 0))
    if (
        known.any()
        and np.abs(x[known]).max() <= 180
        and np.abs(y[known]).max() <= 90
        and np.ptp(x[known]) < 5
    ):
        raise WayfoldError(
            f"The coordinates in {file} look like degrees, such as {x[known][0]:g}, {y[known][0]:g}, but "
            f"{system} is a projection. Give --crs EPSG:4326."
        )
