"""Taking new data through the steps that made a dataset: the options of its load, then each recipe."""

from typing import Any

from sqlalchemy import Connection

from wayfold.datasets.ingest import ingest_within
from wayfold.datasets.options import IngestOptions, require_valid_name
from wayfold.datasets.prepare import prepare
from wayfold.datasets.recipe import Recipe
from wayfold.progress import Progress
from wayfold.store import datasets, versions
from wayfold.store.datasets import Dataset
from wayfold.units import counted

PERIOD = {"since", "until"}  # It would leave nothing of newer data.


def repeat(
    connection: Connection, model: str, data: Any, name: str, actor: str, progress: Progress
) -> tuple[Dataset, list[str]]:
    """The new dataset, and what was done to make it. The steps before the last are NAME-raw, NAME-step1..."""
    require_valid_name(name)
    options, recipes = versions.lineage(connection, datasets.find(connection, model))
    notes = ["The recipe's --since and --until were left out."] * any(PERIOD & set(one) for one in recipes)
    steps = [kept for one in recipes if (kept := {key: one[key] for key in one if key not in PERIOD})]
    names = [f"{name}-step{number}" if number else f"{name}-raw" for number in range(len(steps))] + [name]
    if isinstance(data, Dataset):
        names[0] = data.name
    else:
        versions.require_free(connection, name)
        load = ingest_within(connection, data, names[0], IngestOptions.checked(**options), actor, progress)
        notes += [
            f"Loaded {names[0]}: {load.rows_read:,} rows, {load.rows_rejected:,} rejected.",
            *load.notes,
        ]
    for step, parent, child in zip(steps, names, names[1:], strict=False):
        made = prepare(connection, parent, child, Recipe.checked(**step), actor, progress)
        notes.append(f"Prepared {child}: {counted(made.trajectories, 'trajectory', 'trajectories')}.")
    return datasets.find(connection, names[-1]), notes
