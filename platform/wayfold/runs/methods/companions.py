"""Travelling companions."""

from wayfold.methods.companions.parameters import CompanionParameters
from wayfold.runs.method import Method

METHOD = Method(
    "COMP",
    "Travelling companions",
    CompanionParameters,
    "wayfold.runs.companions.trial",
    clusters=False,
    layers=("companions",),
)
