"""TraClass: classification by regions and sub-routes."""

from sqlalchemy import Connection

from wayfold.errors import WayfoldError
from wayfold.methods.traclass.parameters import TraclassParameters
from wayfold.runs.method import Method
from wayfold.store.datasets import Dataset
from wayfold.units import counted

MOST_CLASSES = 200


def check(connection: Connection, dataset: Dataset, asked: TraclassParameters) -> None:
    from wayfold.store.classifiers import class_sizes

    sizes = class_sizes(connection, dataset)
    subject = f"That part of {dataset.within.run}" if dataset.within else f"The dataset {dataset.name!r}"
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


METHOD = Method(
    "TRACLASS",
    "TraClass",
    TraclassParameters,
    "wayfold.runs.traclass",
    clusters=False,
    applies=True,
    layers=("predictions", "regions", "representatives", "segments"),
    check=check,
)
