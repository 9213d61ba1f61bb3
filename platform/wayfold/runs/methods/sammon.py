"""Sammon's projection, tessellated into clusters."""

from wayfold.methods.sammon.parameters import SammonParameters, TessellationParameters
from wayfold.runs.method import Method

METHOD = Method(
    "SAMMON",
    "Sammon projection",
    SammonParameters,
    "wayfold.runs.sammon",
    applies=True,
    cut=TessellationParameters,
    layers=("projection",),
)
