"""Commands that queue runs and show them."""

from collections.abc import Sequence
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wayfold import WayfoldError, connect
from wayfold.cli.output import AsJson, print_fields, print_json, print_table, settings
from wayfold.cli.subroutes import print_findings

if TYPE_CHECKING:
    from wayfold.client import Run

app = typer.Typer()
LISTED_CHARACTERS = 100
STRETCHED = "The data spans so much of the Earth that its edges are stretched. Try one region at a time."
MethodName = Annotated[
    str,
    typer.Argument(metavar="METHOD", help="Such as ib. `wayfold methods` lists them, with their parameters."),
]
DatasetName = Annotated[str, typer.Argument(metavar="DATASET")]
RunName = Annotated[str, typer.Argument(metavar="RUN", help="A name such as IB-3.")]
Settings = Annotated[list[str] | None, typer.Option("-p", "--parameter", metavar="NAME=VALUE")]
Wait = Annotated[
    bool, typer.Option("--wait/--no-wait", help="Wait for the result, or return once it is queued.")
]


@app.command()
def run(
    method: MethodName,
    dataset: DatasetName,
    parameters: Settings = None,
    wait: Wait = True,
    as_json: AsJson = False,
) -> None:
    """Run one trial on a worker."""
    (trial,) = connect().submit(method, dataset, one_each(parameters), wait)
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
        name: [one.strip() for one in values.split(",")] for name, values in _pairs(parameters).items()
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
    """Save another cut of a run. With no option, it is chosen from the data. -p is for runs with no merge history."""
    rule = {"clusters": clusters, "retain": retain} | _pairs(parameters)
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
def cancel(names: Annotated[list[str], typer.Argument(metavar="RUN...")], as_json: AsJson = False) -> None:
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
    dataset: Annotated[str | None, typer.Option(help="Only the runs on this dataset.")] = None,
    sort: Annotated[
        str | None, typer.Option(help="Rank by a score or a parameter, such as silhouette.")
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
    name: RunName,
    step: Annotated[int | None, typer.Option(help="Show this step's merge and its candidates.")] = None,
    trajectory: Annotated[
        str | None, typer.Option(help="Show the steps that this trajectory took part in.")
    ] = None,
    clusters: Annotated[
        bool, typer.Option("--clusters", help="Show each cluster's size and typical member.")
    ] = False,
    family: Annotated[
        bool, typer.Option("--family", help="Show the run's trial and all that came from it.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show a run, or one part of it."""
    if (step is not None) + (trajectory is not None) + clusters + family > 1:
        raise WayfoldError("Give only one of --step, --trajectory, --clusters and --family.")
    found = connect().show(name)
    if step is not None:
        merge = found.step(step)
        if as_json:
            print_json(merge)
            return
        print(
            f"Step {step} {'is forced to merge' if merge.manual else 'merges'} {settings(dict(merge.merge))}\n"
        )
        print_table(
            ["rank", *dict(merge.merge)],
            [(i, *dict(one).values()) for i, one in enumerate(merge.candidates, 1)],
        )
    elif trajectory is not None:
        member = found.trajectory(trajectory)
        print_json(member) if as_json else print_fields(member.model_dump(exclude={"pieces", "density"}))
    elif clusters:
        from wayfold.runs.members import Cluster

        listed = found.clusters()
        rows = [list(dict(one).values()) for one in listed.clusters]
        print_json(listed) if as_json else print_table(list(Cluster.model_fields), rows)
    elif family:
        print_json(found.family()) if as_json else print_runs(found.family())
    else:
        print_run(found, as_json)


@app.command()
def compare(first: RunName, second: RunName, as_json: AsJson = False) -> None:
    """Show how two runs on one dataset differ."""
    from wayfold.runs.ranking import SCORES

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
def methods(as_json: AsJson = False) -> None:
    """List the methods and their parameters."""
    from wayfold.runs.methods import METHODS, described

    if as_json:
        print_json(described())
        return
    for name, method in METHODS.items():
        print(f"{name}: {method.parameters.__doc__}\n")
        print_table(["parameter", "default", "values", "meaning"], method.parameters.table())
        print()


def print_runs(listed: Sequence["Run"]) -> None:
    scores = [
        name
        for name in ("clusters", "accuracy", "silhouette", "retained")
        if any(name in one.metrics for one in listed)
    ]
    rows = [
        (
            one.name,
            _kind(one),
            one.dataset,
            "deleted" if one.deleted else one.state,
            *map(one.metrics.get, scores),
            one.seconds and round(one.seconds, 2),
            shorten(settings(_notable(one)), LISTED_CHARACTERS, placeholder=" ..."),
        )
        for one in listed
    ]
    print_table(["run", "kind", "dataset", "state", *scores, "seconds", "parameters"], rows)


def _notable(one: "Run") -> dict[str, Any]:
    """A run's parameters in the method's order, those that are not at their defaults first."""
    from wayfold.runs.methods import METHODS

    fields = METHODS[one.method].parameters.model_fields
    ordered = {name: one.parameters.get(name) for name in fields} | one.parameters
    return dict(
        sorted(ordered.items(), key=lambda pair: pair[0] in fields and fields[pair[0]].default == pair[1])
    )


def print_run(one: "Run", as_json: bool) -> None:
    if as_json:
        print_json(one)
        return
    from wayfold.runs.ranking import SCORES

    stages = {
        name.removeprefix("seconds_"): round(value, 2)
        for name, value in one.metrics.items()
        if name.startswith("seconds_")
    }
    unlisted = ("clusters", *SCORES, "information", "moved", "scale_error", "leaves", "retained_by_leaves")
    others = {
        name: value
        for name, value in one.metrics.items()
        if name not in unlisted and not name.startswith("seconds_") and (value or name != "noise")
    }
    print_fields(
        {
            "run": f"{one.name}, {'an' if one.kind == 'apply' else 'a'} {_kind(one)}",
            "state": f"{one.state}, {one.stage} {one.progress or 0:.0%}" if one.stage else one.state,
            "error": one.error,
            "dataset": f"{one.dataset}, version {one.dataset_version}, {one.trajectories:,} trajectories",
            "parameters": settings(one.parameters),
            **{name: one.metrics.get(name) for name in ("clusters", *SCORES)},
            **{name.replace("_", " "): value for name, value in others.items()},
            "summarised": _summary(one),
            "warning": STRETCHED if one.metrics.get("scale_error", 0) > 0.1 else None,
            "best cuts": _best_cuts(one),
            "seconds": one.seconds and f"{one.seconds:.2f}" + (f" ({settings(stages)})" if stages else ""),
        }
    )
    if one.state == "done" and one.method in ("traclus", "traclass") and not one.deleted:
        print_findings(one)


def _summary(one: "Run") -> str | None:
    if "leaves" not in one.metrics:
        return None
    kept = one.metrics["retained_by_leaves"]
    return f"into {one.metrics['leaves']:,.0f} leaves, which keep {kept:.1%} of the information"


def _best_cuts(one: "Run") -> str:
    counts = ", ".join(
        f"{cut.clusters}{' (stands out)' if cut.stands_out else ''}" for cut in one.suggested_cuts
    )
    return counts + (
        "; none stands out" if counts and not any(cut.stands_out for cut in one.suggested_cuts) else ""
    )


def _kind(one: "Run") -> str:
    if one.parent and one.kind == "trial":
        return (
            f"trial within {one.within.path} of {one.parent}" if one.within else f"follow-up of {one.parent}"
        )
    return f"{one.kind} of {one.parent}" if one.parent else one.kind


def one_each(options: list[str] | None) -> dict[str, list[str]]:
    if several := next((one for one in options or () if "," in one), None):
        raise WayfoldError(f"-p {several} lists several values. `wayfold sweep` runs a trial for each.")
    return {name: [value] for name, value in _pairs(options).items()}


def _pairs(options: list[str] | None) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for option in options or ():
        name, equals, value = (part.strip() for part in option.partition("="))
        if not equals:
            raise WayfoldError(f"-p {option} has no value. Write it as -p NAME=VALUE, such as -p bins=32.")
        if name in pairs:
            raise WayfoldError(
                f"-p {name} is given twice. To try several values, use `wayfold sweep` with {name}=A,B."
            )
        pairs[name] = value
    return pairs
