"""Travelling companions."""

from wayfold.methods.companions.parameters import CompanionParameters
from wayfold.runs.method import Findings, Method

METHOD = Method(
    "COMP",
    "Travelling companions",
    CompanionParameters,
    "wayfold.runs.companions.trial",
    clusters=False,
    layers=("companions",),
    findings=lambda connection, run: Findings(f"`wayfold companions {run.name}` lists the groups."),
)
