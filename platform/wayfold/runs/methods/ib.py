"""Information Bottleneck clustering."""

from wayfold.methods.ib.parameters import IBParameters
from wayfold.methods.parameters import CutParameters
from wayfold.runs.method import Method

METHOD = Method(
    "IB",
    "Information Bottleneck",
    IBParameters,
    "wayfold.runs.ib",
    history=True,
    branches=True,
    applies=True,
    cut=CutParameters,
)
