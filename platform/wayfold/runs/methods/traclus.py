"""TRACLUS: sub-trajectory clustering."""

from sqlalchemy import Connection

from wayfold.methods.traclass.parameters import TraclusParameters
from wayfold.runs.method import Findings, Method
from wayfold.store.runs import RunRecord
lazy from wayfold.runs.subroutes import warnings


def findings(connection: Connection, run: RunRecord) -> Findings:
    return Findings(f"`wayfold corridors {run.name}` shows what it found.", warnings(run))


METHOD = Method(
    "TRACLUS",
    "TRACLUS",
    TraclusParameters,
    "wayfold.runs.traclus",
    layers=("representatives", "segments"),
    findings=findings,
)
