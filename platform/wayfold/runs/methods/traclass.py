"""TraClass: classification by regions and sub-routes."""

from typing import Any

from sqlalchemy import Connection

from wayfold.errors import WayfoldError
from wayfold.methods.traclass.parameters import TraclassParameters
from wayfold.runs.method import Findings, Method
from wayfold.store.datasets import Dataset
from wayfold.store.runs import RunRecord
from wayfold.units import counted
lazy from wayfold.runs.subroutes import explained, warnings
lazy from wayfold.store.classifiers import class_sizes
lazy from wayfold.store.predictions import Prediction

MOST_CLASSES = 200
LISTED = 20


def check(connection: Connection, dataset: Dataset, asked: TraclassParameters) -> None:
    sizes = class_sizes(connection, dataset)
    subject = dataset.in_words
    if not sizes:
        raise WayfoldError(
            f"{subject} has no labels to learn. Load it with --label COLUMN, or find its corridors with traclus."
        )
    if len(sizes) == 1:
        raise WayfoldError(
            f"{subject} has only the class {next(iter(sizes))!r}, and a classifier needs two or more. "
            "Add trajectories of another class, or load it with another --label."
        )
    if len(sizes) > MOST_CLASSES:
        raise WayfoldError(
            f"{subject} has {len(sizes):,} classes, and TraClass takes up to {MOST_CLASSES}. "
            "Check that --label named a column of classes, not of ids or measurements."
        )
    label, (trajectories, objects) = min(sizes.items(), key=lambda item: item[1][1])
    if objects < asked.folds:
        size = counted(trajectories, "trajectory", "trajectories")
        if objects < trajectories:
            size += f" of only {counted(objects, 'object')}, and folds never part an object's trajectories"
        fixes = [f"Use -p folds={objects}"] * (objects > 1)
        fixes.append("add more of that class" if fixes else "Add more of that class")
        if objects < trajectories:
            fixes.append("load it without --object if the same objects will be classified later")
        raise WayfoldError(
            f"{subject} has too little of the class {label!r} for {asked.folds} folds: {size}. "
            f"{', '.join(fixes)}, or leave the class out with `wayfold prepare --where`."
        )


def findings(connection: Connection, run: RunRecord) -> Findings:
    if run.kind != "apply":
        return Findings(f"`wayfold classifier {run.name}` shows what it found.", warnings(run))
    advice = f"`wayfold explain {run.name}` lists all {run.trajectories:,}." * (run.trajectories > LISTED)
    return Findings(advice, warnings(run), tabled(explained(connection, run.name, most=LISTED)))


def tabled(found: list[Prediction]) -> dict[str, list[Any]]:
    return {
        "trajectory": [one.trajectory for one in found],
        "class": [one.label for one in found],
        "actual": [one.actual for one in found],
        "margin": [round(one.margin, 2) for one in found],
        "why": [_why(one) for one in found],
    }


def _why(one: Prediction) -> str:
    if one.held_out:
        return f"held out: {one.held_out.count(one.label)} of {len(one.held_out)} repeats"
    reasons = [", ".join(filter(None, [why.reason, why.note])) for why in one.reasons]
    return "; ".join(reasons if one.matched else ["meets no region or route", *reasons])


METHOD = Method(
    "TRACLASS",
    "TraClass",
    TraclassParameters,
    "wayfold.runs.traclass",
    clusters=False,
    applies=True,
    layers=("predictions", "regions", "representatives", "segments"),
    check=check,
    findings=findings,
)
