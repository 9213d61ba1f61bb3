"""Quantities as users type them, such as 20min, 1.5km and 30kn, and as Wayfold prints them."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

# A dataset's times have dates, or count seconds from an unknown start, or there are none.
TimeKind = Literal["absolute", "relative", "absent"]

SECONDS = {
    "": 1,
    "ms": 0.001,
    "s": 1,
    "sec": 1,
    "second": 1,
    "min": 60,
    "minute": 60,
    "h": 3600,
    "hour": 3600,
}
SECONDS |= {"d": 86_400, "day": 86_400}
METRES = {"": 1, "m": 1, "km": 1000, "ft": 0.3048, "mi": 1609.344, "nmi": 1852}
SPEEDS = {"": 1, "m/s": 1, "km/h": 1 / 3.6, "kmh": 1 / 3.6, "kn": 1852 / 3600, "knot": 1852 / 3600}
SPEEDS |= {"kt": 1852 / 3600, "mph": 0.44704}


def _quantity(units: Mapping[str, float], example: str, value: object) -> object:
    if not isinstance(value, str):
        return value.total_seconds() if hasattr(value, "total_seconds") else value
    match = re.fullmatch(r"\s*(\d*\.?\d+(?:e[-+]?\d+)?)\s*([a-z/]*)\s*", value.lower())
    factor = match and (units.get(match[2]) or (len(match[2]) > 3 and units.get(match[2].removesuffix("s"))))
    if not match or not factor:
        raise ValueError(f"give a number and a unit, such as {example}")
    return float(match[1]) * factor


_POSITIVE = Field(gt=0, allow_inf_nan=False)
_IN_SECONDS = BeforeValidator(partial(_quantity, SECONDS, "30s, 20min, 2h or 1d"))
_IN_METRES = BeforeValidator(partial(_quantity, METRES, "200m or 1.5km"))
Duration = Annotated[float, _POSITIVE, _IN_SECONDS]
DurationOrZero = Annotated[float, Field(ge=0, allow_inf_nan=False), _IN_SECONDS]
Length = Annotated[float, _POSITIVE, _IN_METRES]
LengthOrZero = Annotated[float, Field(ge=0, allow_inf_nan=False), _IN_METRES]
Speed = Annotated[float, _POSITIVE, BeforeValidator(partial(_quantity, SPEEDS, "15m/s, 120km/h or 30kn"))]


def duration_in_words(seconds: float) -> str:
    unit = next((unit for unit in ("d", "h", "min") if seconds % SECONDS[unit] == 0), "s")
    return f"{seconds / SECONDS[unit]:g}{unit}"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
