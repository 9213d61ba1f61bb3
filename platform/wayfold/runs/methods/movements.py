"""Frequent routes by time slice, for the most likely movements."""

from sqlalchemy import Connection

from wayfold.methods.movements.parameters import MovementParameters
from wayfold.runs.method import Findings, Method
from wayfold.store.datasets import Dataset
lazy from wayfold.store import movements

DECIDE_THE_SLICES = ("cell", "min_sup", "max_gap", "slice_minutes", "timezone")


def _followed(connection: Connection, dataset: Dataset, parameters: MovementParameters) -> str | None:
    """The latest run before an append that was asked for the same slices, or that chose them so."""
    wanted = parameters.model_dump(include=set(DECIDE_THE_SLICES))
    for name, asked, settled in movements.earlier(connection, dataset) if parameters.incremental else ():
        if all(value in (asked[key], settled[key]) for key, value in wanted.items()):
            return str(name)
    return None


METHOD = Method(
    "MOVE",
    "Most likely movements",
    MovementParameters,
    "wayfold.runs.movements.perform",
    clusters=False,
    layers=("routes",),
    follows=_followed,
    findings=lambda connection, run: Findings(
        f"`wayfold likely {run.name} --from W,S,E,N --to W,S,E,N` gives the likely movements between two places."
    ),
)
