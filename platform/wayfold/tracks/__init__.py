"""Trajectories as flat arrays, and the geometry that every method shares."""

from wayfold.tracks.ragged import Tracks

__all__ = ["Tracks"]
