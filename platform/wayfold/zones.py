"""The name of a time zone, as a field of a Pydantic model."""

from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator


def _known(zone: str) -> str:
    try:
        if zone == "localtime":  # It differs from one worker's machine to the next.
            raise KeyError(zone)
        return ZoneInfo(zone).key
    except KeyError, ValueError, OSError:
        raise ValueError("give a zone's name, such as Europe/Oslo, America/New_York or UTC") from None


Zone = Annotated[str, AfterValidator(_known)]
