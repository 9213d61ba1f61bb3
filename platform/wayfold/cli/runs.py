"""Commands that queue runs and show them."""

from inspect import cleandoc
from textwrap import fill
from typing import Annotated

import typer

from wayfold import WayfoldError, connect
from wayfold.cli.options import AsJson, RunName, Settings, Wait, named_values, one_trial
from wayfold.cli.output import (
    print_fields,
    print_json,
    print_table,
    settings,
)
from wayfold.cli.showing import print_dataset, print_outliers, print_run, print_runs
from wayfold.errors import NotFoundError
lazy from wayfold.runs.members import Cluster
lazy from wayfold.runs.methods import METHODS, described, find
lazy from wayfold.runs.ranking import SCORES

app = typer.Typer()
LINE = 100
MethodName = Annotated[
    str,
    typer.Argument(metavar="METHOD", help="Such as ib. `wayfold methods` lists them."),
]
DatasetName = Annotated[str, typer.Argument(metavar="DATASET")]


@app.command()
def run(
    method: MethodName,
    dataset: DatasetName,
    parameters: Settings = None,
    wait: Wait = True,
    as_json: AsJson = False,
) -> None:
    """Run one trial on a worker."""
    (trial,) = connect().submit(method, dataset, one_trial(parameters), wait)
    print_run(trial.checked(), as_json)


@app.command()
def sweep(
    method: MethodName,
    dataset: DatasetName,
    parameters: Annotated[list[str] | None, typer.Option("-p", "--parameter", metavar="NAME=A,B,C")] = None,
    wait: Wait = True,
    as_json: AsJson = False,
) -> None:
    """Run a trial for each combination of the values."""
    choices = {
        name: [one.strip() for one in values.split(",")] for name, values in named_values(parameters).items()
    }
    trials = connect().submit(method, dataset, choices, wait)
    print_json(trials) if as_json else print_runs(trials)
    if failed := [trial for trial in trials if trial.error]:
        typer.echo(
            f"Error: {len(failed)} of the trials failed. {failed[0].name}: {failed[0].error}", err=True
        )
        raise typer.Exit(1)


@app.command()
def cut(
    name: RunName,
    clusters: Annotated[int | None, typer.Option(help="Cut at this many clusters.")] = None,
    retain: Annotated[
        float | None, typer.Option(help="Keep this share of the information, such as 0.95.")
    ] = None,
    parameters: Settings = None,
    wait: Wait = True,
    as_json: AsJson = False,
) -> None:
    """Save another cut of a run.

    With no option, it is chosen from the data. -p is for runs with no merge history.
    """
    rule = {"clusters": clusters, "retain": retain} | named_values(parameters)
    print_run(connect().submit_cut(name, rule, wait), as_json)


@app.command()
def branch(
    name: RunName,
    step: Annotated[int, typer.Option(help="The step at which to force the merge.")],
    merge: Annotated[tuple[int, int], typer.Option(metavar="A B", help="Two nodes alive just before it.")],
    preview: Annotated[
        bool, typer.Option("--preview", help="Leave it out of the ranking until `keep`.")
    ] = False,
    wait: Wait = True,
    as_json: AsJson = False,
) -> None:
    """Force a merge and finish the clustering from there, as a new run."""
    print_run(connect().show(name).branch(step, merge, preview=preview, wait=wait), as_json)


@app.command()
def keep(name: Annotated[str, typer.Argument(metavar="PREVIEW")], as_json: AsJson = False) -> None:
    """Save a preview as a branch."""
    print_run(connect().show(name).keep(), as_json)


@app.command()
def cancel(names: Annotated[list[str], typer.Argument(metavar="RUN")], as_json: AsJson = False) -> None:
    """Stop queued or running runs."""
    db = connect()
    named = [db.show(name) for name in names]
    ended = [one.cancel() for one in ([one for one in named if one.finished_at is None] or named)]
    if as_json:
        print_json(ended if len(names) > 1 else ended[0])
        return
    print(f"Cancelled {', '.join(one.name for one in ended)}.")


@app.command()
def runs(
    dataset: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only the runs on this dataset.")
    ] = None,
    sort: Annotated[
        str | None, typer.Option(metavar="NAME", help="Rank by a score or a parameter, such as silhouette.")
    ] = None,
    deleted: Annotated[bool, typer.Option("--deleted", help="List the deleted runs instead.")] = False,
    as_json: AsJson = False,
) -> None:
    """List or rank the runs."""
    found = connect().runs(dataset, sort=sort, deleted=deleted)
    if as_json:
        print_json(found)
        return
    print_runs(found) if found else print(
        "No runs." + ("" if deleted else " Start one with `wayfold run ib DATASET`.")
    )


@app.command()
def show(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A run such as IB-3, or a dataset.")],
    step: Annotated[int | None, typer.Option(help="Show this step's merge and its candidates.")] = None,
    trajectory: Annotated[
        str | None, typer.Option(metavar="ID", help="Show the steps that this trajectory took part in.")
    ] = None,
    clusters: Annotated[
        bool, typer.Option("--clusters", help="Show each cluster's size and typical member.")
    ] = False,
    outliers: Annotated[
        bool, typer.Option("--outliers", help="Show the trajectories that fit the clusters worst.")
    ] = False,
    family: Annotated[
        bool, typer.Option("--family", help="Show the run's trial and all that came from it.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show a run, one part of it, or a dataset."""
    if (parts := (step is not None) + (trajectory is not None) + clusters + outliers + family) > 1:
        raise WayfoldError("Give only one of --step, --trajectory, --clusters, --outliers and --family.")
    db = connect()
    try:
        found = db.show(name)
    except NotFoundError:
        if parts or not (dataset := next((one for one in db.datasets() if one.name == name), None)):
            raise
        print_json(dataset) if as_json else print_dataset(dataset, db.runs(name))
        return
    if step is not None:
        merge = found.step(step)
        if as_json:
            print_json(merge)
            return
        print(
            f"Step {step} {'is forced to merge' if merge.manual else 'merges'} {settings(dict(merge.merge))}"
        )
        if merge.candidates:
            print()
            ranked = [(rank, *dict(one).values()) for rank, one in enumerate(merge.candidates, 1)]
            print_table(["rank", *dict(merge.merge)], ranked)
    elif trajectory is not None:
        member = found.trajectory(trajectory)
        print_json(member) if as_json else print_fields(member.model_dump(exclude={"pieces", "density"}))
    elif clusters:
        listed = found.clusters()
        rows = [list(dict(one).values()) for one in listed.clusters]
        print_json(listed) if as_json else print_table(list(Cluster.model_fields), rows)
    elif outliers:
        print_json(found.outliers()) if as_json else print_outliers(found.outliers())
    elif family:
        print_json(found.family()) if as_json else print_runs(found.family())
    else:
        print_run(found, as_json)


@app.command()
def compare(first: RunName, second: RunName, as_json: AsJson = False) -> None:
    """Show how two runs on one dataset differ."""
    found = connect().compare(first, second)
    if as_json:
        print_json(found)
        return
    pairs = found.parameters | {
        name: found.metrics[name] for name in ("clusters", *SCORES) if name in found.metrics
    }
    print_table(["", found.first, found.second], [(name, *pair) for name, pair in pairs.items()])
    print(f"\nAgreement {found.agreement:.1%}, ARI {found.ari:.3f}, NMI {found.nmi:.3f}.")
    print(f"{len(found.moved):,} of {found.trajectories:,} trajectories moved; --json names them.")
    if moves := sorted(
        (one for one in found.contingency if not one.matched), key=lambda one: -one.trajectories
    ):
        columns = [f"cluster in {found.first}", f"cluster in {found.second}", "moved"]
        print_table(columns, [(one.first, one.second, one.trajectories) for one in moves[:20]])


@app.command()
def methods(
    name: Annotated[str | None, typer.Argument(metavar="METHOD", help="Show this one's parameters.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the methods, or one method's parameters."""
    if as_json:
        print_json(find(name).describe() if name else described())
    elif name:
        parameters = find(name).parameters
        print(cleandoc(parameters.__doc__ or ""))
        for key, default, values, meaning in parameters.table():
            print(f"\n{key}: {values}".removesuffix(": ") + (f"; by default {default}" if default else ""))
            print(fill(meaning, LINE, initial_indent="    ", subsequent_indent="    "))
    else:
        gists = [
            (key, (one.parameters.__doc__ or one.title).partition("\n")[0]) for key, one in METHODS.items()
        ]
        print_table(["method", "what it does"], gists)
        print("\n`wayfold methods METHOD` shows its parameters.")
