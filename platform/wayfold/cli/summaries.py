"""Commands that summarise a dataset or the clusters of any run: features, flows and the space-time cube."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from wayfold import WayfoldError, connect
from wayfold.cli.options import (
    AsJson,
    Overwrite,
    Settings,
    Wait,
    single_values,
)
from wayfold.cli.output import cell, print_json, print_table
from wayfold.cli.showing import print_run
lazy from wayfold.files.csv_writer import write_csv
lazy from wayfold.methods.cube.parameters import CYCLES
lazy from wayfold.runs.choosing import cluster_numbers

app = typer.Typer()
Name = Annotated[str, typer.Argument(metavar="NAME", help="A dataset, or a clustering run such as IB-3.")]
Chosen = Annotated[
    list[str] | None,
    typer.Option("--cluster", "--clusters", metavar="A,B", help="Numbers, or `noise`. By default all."),
]
Zone = Annotated[str | None, typer.Option(metavar="ZONE", help="Such as Europe/Lisbon. By default UTC.")]
MOST_FLOWS_SHOWN = 10
MOST_FIXES_SHOWN = 40


@app.command()
def features(name: Name, chosen: Chosen = None, as_json: AsJson = False) -> None:
    """Show the median of each feature in each cluster. --json adds quartiles and histograms."""
    found = connect().distributions(name, _numbers(chosen))
    if as_json:
        return print_json(found)
    medians = [{own.cluster: own.quartiles[2] for own in one.clusters} for one in found.features]
    rows = [
        ["noise" if group.cluster < 0 else group.cluster, group.trajectories]
        + [column.get(group.cluster) for column in medians]
        for group in found.clusters
    ]
    print_table(["cluster", "trajectories", *(one.feature for one in found.features)], rows)
    if any(group.measured < group.trajectories for group in found.clusters):
        typer.echo(
            "The large clusters were sampled. `wayfold run features` measures every trajectory.", err=True
        )
    return None


@app.command()
def flows(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A dataset, a clustering run, or a flow map.")],
    chosen: Chosen = None,
    radius: Annotated[str | None, typer.Option(metavar="LENGTH", help="Of a cell, such as 500m.")] = None,
    by: Annotated[str | None, typer.Option(metavar="BIN", help="hour, weekday or month.")] = None,
    timezone: Zone = None,
    parameters: Settings = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="PATH", help="Write the moves. A .gpkg gets the cells too."),
    ] = None,
    overwrite: Overwrite = False,
    wait: Wait = True,
    as_json: AsJson = False,
) -> None:
    """Summarise trajectories as moves between cells, and store that as a run."""
    if output and not wait:
        raise WayfoldError("--output needs the result. Leave out --no-wait, or use `wayfold export` later.")
    values = single_values(parameters)
    db = connect()
    run = db.flows(
        name, _numbers(chosen), wait=wait, **values | _given(radius=radius, by=by, timezone=timezone)
    )
    if output:
        try:
            db.export(run.name, output, overwrite=overwrite)
        except WayfoldError as error:
            raise WayfoldError(
                f"{error} The map is stored: `wayfold flows {run.name} -o PATH` writes it."
            ) from None
    print_run(run, as_json)
    if not as_json and run.state == "done" and run.metrics["moves"]:
        busiest = sorted(db.flow_map(run).moves, key=lambda one: -one.moves)[:MOST_FLOWS_SHOWN]
        rows = [one.model_dump(exclude_none=True) for one in busiest]
        print("\nThe busiest flows:")
        print_table(list(rows[0]), [list(row.values()) for row in rows])
    if output and not as_json:
        print(f"\nWrote {cell(output)}")


@app.command()
def cube(
    name: Name,
    chosen: Chosen = None,
    time: Annotated[
        str,
        typer.Option(
            metavar="KIND",
            help="recorded; within the year, season, month, week, day or hour; or aligned at the start, end or both.",
        ),
    ] = "recorded",
    timezone: Zone = None,
    wrap: Annotated[bool, typer.Option("--wrap", help="Split a trajectory where its cycle ends.")] = False,
    as_json: AsJson = False,
) -> None:
    """List each fix with its time transformed, as z. When piped, it prints CSV with a header."""
    batches = connect().cube_batches(
        name, _numbers(chosen), **_given(time=time, timezone=timezone, wrap=wrap)
    )
    for number, batch in enumerate(batches):
        if not number and time in CYCLES:
            typer.echo(f"z is seconds since the start of the {time} in {timezone or 'UTC'}.", err=True)
        if as_json:
            sys.stdout.write(("," if number else "[") + batch.write_json()[1:-1])
        elif sys.stdout.isatty():
            print_table(batch.columns, batch.head(MOST_FIXES_SHOWN).cast({"x": str, "y": str}).rows())
            print("These are the first rows. Pipe the command, or send it to a file, for all of them.")
            return
        else:
            write_csv(batch, sys.stdout.buffer, header=not number)
    if as_json:
        print("]")


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _numbers(chosen: list[str] | None) -> list[int] | None:
    return cluster_numbers(",".join(chosen)) if chosen else None
