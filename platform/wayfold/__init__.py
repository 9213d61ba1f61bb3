"""Wayfold finds the patterns in movement data and keeps every step that led to them."""

from pathlib import Path

from wayfold.errors import WayfoldError
lazy from wayfold.client import Client

__all__ = ["WayfoldError", "connect"]


def connect(home: str | Path | None = None) -> Client:
    """A client for the servers that the environment names, or else for a home's private ones."""
    return Client(home)
