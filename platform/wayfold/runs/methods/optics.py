"""Density-based clustering over a distance between trajectories."""

from wayfold.methods.density.parameters import OpticsCut, OpticsParameters
from wayfold.runs.method import Method

METHOD = Method(
    "OPTICS",
    "OPTICS",
    OpticsParameters,
    "wayfold.runs.optics",
    applies=True,
    cut=OpticsCut,
    layers=("prototypes",),
)
