"""Wayfold finds the patterns in movement data and keeps every step that led to them."""

from pathlib import Path
from typing import TYPE_CHECKING

from wayfold.errors import WayfoldError

if TYPE_CHECKING:
    from wayfold.client import Client

__all__ = ["WayfoldError", "connect"]


def connect(home: str | Path | None = None) -> "Client":
    """A client for the servers that the environment names, or else for a home's private ones."""
    from wayfold.client import Client

    return Client(home)
