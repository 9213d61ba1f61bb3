"""Commands that show what TRACLUS and TraClass found."""

from typing import Annotated

import typer

from wayfold import connect
from wayfold.cli.options import AsJson
from wayfold.cli.output import print_columns, print_json, print_table, print_warnings
lazy from wayfold.runs import subroutes
lazy from wayfold.runs.methods.traclass import tabled

app = typer.Typer()
LISTED = 20


@app.command()
def corridors(
    name: Annotated[str, typer.Argument(metavar="RUN", help="A name such as TRACLUS-1.")],
    curve: Annotated[bool, typer.Option("--curve", help="Show the entropy curve that chose eps.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the corridors that a TRACLUS run found."""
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
    return print_warnings(report.warnings)


@app.command()
def classifier(
    name: Annotated[str, typer.Argument(metavar="RUN", help="A name such as TRACLASS-1.")],
    as_json: AsJson = False,
) -> None:
    """Show a TraClass run's scores by class, its confusion matrix and its most important features."""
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
        if (answers := sum(counts.values())) > sum(report.predicted.values()):
            print(f"The counts add up the repeats of the cross-validation: {answers:,} answers.")
        print()
    columns = ["name", "label", "importance", "trajectories", "purity"]
    print_table(
        ["feature", "class", *columns[2:]],
        [[getattr(one, c) for c in columns] for one in report.features[:LISTED]],
    )
    if len(report.features) > LISTED:
        print(f"These are the first {LISTED} of {len(report.features):,} features; --json has all.")
    return print_warnings(report.warnings)


@app.command()
def explain(
    name: Annotated[
        str, typer.Argument(metavar="RUN", help="A run that `wayfold apply` made from TraClass.")
    ],
    trajectory: Annotated[str | None, typer.Argument(metavar="TRAJECTORY", help="By default all.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the class of each trajectory, and the regions, routes and numbers that decided it."""
    with connect().engine.connect() as connection:
        found = subroutes.explained(connection, name, trajectory)
    if as_json:
        return print_json(found if trajectory is None else found[0])
    print_columns(tabled(found))
    if any(one.held_out for one in found):
        print(
            f"\nHeld-out answers come from the folds' models. `wayfold apply {name} DATASET` gives reasons."
        )
    return None
