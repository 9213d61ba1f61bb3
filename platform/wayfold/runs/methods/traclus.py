"""TRACLUS: sub-trajectory clustering."""

from wayfold.methods.traclass.parameters import TraclusParameters
from wayfold.runs.method import Method

METHOD = Method(
    "TRACLUS", "TRACLUS", TraclusParameters, "wayfold.runs.traclus", layers=("representatives", "segments")
)
