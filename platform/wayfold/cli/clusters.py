"""Commands that use a run's clusters: list them, name them, cluster them again and apply them to new data."""

from pathlib import Path
from typing import Annotated

import typer

from wayfold import connect
from wayfold.cli.options import (
    AsJson,
    RunName,
    Settings,
    Wait,
    name_after,
    one_trial,
)
from wayfold.cli.output import cell, print_columns, print_json
from wayfold.cli.showing import print_run
lazy from wayfold.client import Client, Run
lazy from wayfold.runs.choosing import cluster_numbers

app = typer.Typer()
NewData = Annotated[list[str], typer.Argument(metavar="DATASET|PATH")]
NewName = Annotated[
    str | None,
    typer.Option(
        "--name",
        metavar="NAME",
        help="For the new dataset; by default the file's. Given with a dataset, that is prepared first.",
    ),
]


@app.command()
def clusters(name: RunName, as_json: AsJson = False) -> None:
    """List a run's clusters, with their typical length, speed and hour, width and opposite twin."""
    db = connect()
    run = db.show(name)
    found = run.profiles()
    if as_json:
        return print_json(found)
    if not found:
        return print("It has no clusters: every trajectory is noise.")
    unit = "m" if next(one for one in db.datasets() if one.name == run.dataset).geographic else "unit"
    units = {
        "length": f" ({unit})",
        "width": f" ({unit})",
        "duration": " (s)",
        "speed": f" ({unit}/s)",
        "peak_hour": " (UTC)",
    }
    keys = found[0].model_dump(exclude={"line", "hours", "path"})
    return print_columns(
        {key.replace("_", " ") + units.get(key, ""): [getattr(one, key) for one in found] for key in keys}
    )


@app.command()
def name(
    run: RunName,
    cluster: Annotated[int, typer.Argument(metavar="CLUSTER")],
    text: Annotated[str, typer.Argument(metavar="NAME", help='"" removes the name.')],
    as_json: AsJson = False,
) -> None:
    """Name a cluster. The name carries to `apply`."""
    found = connect().show(run)
    found.name_cluster(cluster, text)
    if as_json:
        return print_json({"run": found.name, "cluster": cluster, "name": text.strip() or None})
    return print(
        f"Cluster {cluster} of {found.name} " + (f"is named {cell(text)}." if text else "has no name.")
    )


@app.command()
def recluster(
    name: RunName,
    chosen: Annotated[list[str], typer.Argument(metavar="CLUSTER", help="Numbers, or `noise`.")],
    method: Annotated[str | None, typer.Option(metavar="NAME", help="By default the run's own.")] = None,
    parameters: Settings = None,
    wait: Wait = True,
    as_json: AsJson = False,
) -> None:
    """Run a method on the members of some clusters, as a child run."""
    numbers, db = cluster_numbers(",".join(chosen)), connect()
    (trial,) = db.submit_within(name, numbers, method or db.show(name).method, one_trial(parameters), wait)
    print_run(trial.checked(), as_json)


@app.command()
def apply(
    run: RunName, data: NewData, name: NewName = None, wait: Wait = True, as_json: AsJson = False
) -> None:
    """Assign or classify new trajectories with a stored run. Files are loaded and prepared as the run's data was."""
    db = connect()
    print_run(db.apply(run, _dataset(db, db.model_of(run), data, name), wait=wait), as_json)


@app.command()
def repeat(
    run: RunName, data: NewData, name: NewName = None, wait: Wait = True, as_json: AsJson = False
) -> None:
    """Run the same trial afresh on new data. Files are loaded and prepared as the run's data was."""
    db = connect()
    found = db.show(run)
    print_run(found.repeat(_dataset(db, found, data, name), wait=wait), as_json)


def _dataset(db: Client, run: Run, data: list[str], name: str | None) -> str:
    loaded = next((one for one in db.datasets() if [one.name] == data), None)
    if name is None and (loaded or not Path(data[0]).exists()):
        return " ".join(data)
    return db.load_like(run.dataset, loaded or data, name or name_after(data[0])).name
