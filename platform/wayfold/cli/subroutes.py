"""Commands that show what TRACLUS and TraClass found."""

from typing import TYPE_CHECKING, Annotated

import typer

from wayfold import connect
from wayfold.cli.output import AsJson, cell, print_json, print_table

if TYPE_CHECKING:
    from wayfold.client import Run
    from wayfold.store.predictions import Prediction

app = typer.Typer()
LISTED = 20


@app.command()
def corridors(
    name: Annotated[str, typer.Argument(metavar="RUN", help="A name such as TRACLUS-1.")],
    curve: Annotated[bool, typer.Option("--curve", help="Show the entropy curve that chose eps.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the corridors that a TRACLUS run found."""
    from wayfold.runs import subroutes

    with connect().engine.connect() as connection:
        report = subroutes.corridors(connection, name)
    if as_json:
        return print_json(report)
    if curve and not report.curve:
        print("There is no curve, as eps was given.")
    elif curve:
        print_table(
            ["eps", "entropy", "neighbours"],
            [(one.eps, f"{one.entropy:.4f}", one.neighbours) for one in report.curve],
        )
    elif report.corridors:
        rows = [(one.cluster, one.trajectories, one.segments, one.length or None) for one in report.corridors]
        print_table(["corridor", "trajectories", "segments", "length"], rows)
    return _warn(report.warnings)


@app.command()
def classifier(
    name: Annotated[str, typer.Argument(metavar="RUN", help="A name such as TRACLASS-1.")],
    as_json: AsJson = False,
) -> None:
    """Show a TraClass run's scores by class, its confusion matrix and its most important features."""
    from wayfold.runs import subroutes

    with connect().engine.connect() as connection:
        report = subroutes.classifier(connection, name)
    if as_json:
        return print_json(report)
    if report.scores:
        counts = {(one.actual, one.predicted): one.count for one in report.confusion}
        rows = [
            (
                one.label,
                one.precision,
                one.recall,
                one.f1,
                *(counts.get((one.label, given), 0) for given in report.classes),
            )
            for one in report.scores
        ]
        print_table(
            ["class", "precision", "recall", "f1", *(f"as {label}" for label in report.classes)], rows
        )
        print()
    columns = ["name", "label", "importance", "trajectories", "purity"]
    print_table(
        ["feature", "class", *columns[2:]],
        [[getattr(one, c) for c in columns] for one in report.features[:LISTED]],
    )
    if len(report.features) > LISTED:
        print(f"These are the first {LISTED} of {len(report.features):,} features; --json has all.")
    return _warn(report.warnings)


@app.command()
def explain(
    name: Annotated[
        str, typer.Argument(metavar="RUN", help="A run that `wayfold apply` made from TraClass.")
    ],
    trajectory: Annotated[str | None, typer.Argument(metavar="[TRAJECTORY]", help="By default all.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the class of each trajectory, and the regions, routes and numbers that decided it."""
    from wayfold.runs import subroutes

    with connect().engine.connect() as connection:
        found = subroutes.explained(connection, name, trajectory)
    if as_json:
        return print_json(found if trajectory is None else found[0])
    _print_predictions(found)
    if any(one.held_out for one in found):
        print(
            f"\nHeld-out answers come from the folds' models. `wayfold apply {name} DATASET` gives reasons."
        )
    return None


def print_findings(run: "Run") -> None:
    """What follows the summary of a finished TRACLUS or TraClass run."""
    from wayfold.runs import subroutes

    if run.kind == "apply":
        with connect().engine.connect() as connection:
            print()
            _print_predictions(subroutes.explained(connection, run.name, most=LISTED))
        if run.trajectories > LISTED:
            print(f"`wayfold explain {run.name}` lists all {run.trajectories:,}.")
    else:
        print(
            f"\n`wayfold {'corridors' if run.method == 'traclus' else 'classifier'} {run.name}` shows what it found."
        )
    _warn(subroutes.warnings(run))


def _print_predictions(found: "list[Prediction]") -> None:
    columns: dict[str, list[object]] = {
        "trajectory": [one.trajectory for one in found],
        "class": [one.label for one in found],
        "actual": [one.actual for one in found],
        "margin": [round(one.margin, 2) for one in found],
        "why": [_why(one) for one in found],
    }
    shown = {title: column for title, column in columns.items() if any(value is not None for value in column)}
    print_table(list(shown), zip(*shown.values(), strict=True))


def _why(one: "Prediction") -> str:
    if one.held_out:
        return f"held out: {one.held_out.count(one.label)} of {len(one.held_out)} repeats"
    reasons = [reason.reason for reason in one.reasons]
    return "; ".join(reasons if one.matched else ["meets no region or route", *reasons])


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        typer.echo(f"Warning: {cell(warning)}", err=True)
