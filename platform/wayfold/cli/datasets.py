"""Commands that load, prepare and list datasets."""

from collections.abc import Iterable
from typing import Annotated

import typer

from wayfold import WayfoldError, connect
from wayfold.cli.options import (
    AsJson,
    Columns,
    Crs,
    Decimal,
    Encoding,
    Geometry,
    Text,
    TimeFormat,
    Timezone,
    X,
    Y,
    name_after,
    option,
)
from wayfold.cli.output import cell, print_fields, print_json, print_table, settings
lazy from wayfold.datasets.options import IngestOptions
lazy from wayfold.datasets.recipe import Recipe
lazy from wayfold.units import counted, duration_in_words

app = typer.Typer()


def _size(trajectories: int, points: int) -> str:
    return f"{counted(trajectories, 'trajectory', 'trajectories')}, {counted(points, 'point')}"


def _print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"Note: {cell(note)}")


@app.command()
def ingest(
    context: typer.Context,
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH", help="Files, folders, archives or a postgresql:// address."),
    ],
    name: Annotated[
        Text, option("NAME", "The dataset's name; by default that of the one file or folder.", "--name")
    ] = None,
    id: Annotated[
        Text, option("A,B", "The columns that tell trajectories apart; `file` is the file's name.", "--id")
    ] = None,
    object: Annotated[Text, option("COLUMN", "The ship, animal or vehicle.")] = None,
    time: Annotated[Text, option("A,B", "The time, or a date and a clock; `none` loads no times.")] = None,
    x: X = None,
    y: Y = None,
    geometry: Geometry = None,
    label: Annotated[Text, option("COLUMN", "The true class, against which runs are scored.")] = None,
    columns: Columns = None,
    crs: Crs = None,
    timezone: Timezone = None,
    time_format: TimeFormat = None,
    interval: Annotated[
        Text, option("15s", "The time between points that have no times of their own.")
    ] = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    layer: Annotated[
        Text, option("NAME", "The sheet, layer or database table to read.", "--layer", "--sheet", "--table")
    ] = None,
    query: Annotated[Text, option("SELECT", "The query to read from a database.")] = None,
    append: Annotated[
        bool, typer.Option("--append", help="Add to the dataset, as its next version.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Load trajectories as a dataset. Columns with the usual names need no options."""
    if name is None and (append or len(paths) > 1):
        raise WayfoldError(
            f"Give --name, for the dataset {'to append to' if append else 'that these files make'}."
        )
    load = connect().ingest(
        paths,
        name_after(paths[0]) if name is None else name,
        **{key: context.params[key] for key in IngestOptions.model_fields},
    )
    if as_json:
        return print_json(load)
    print(f"{cell(load.name)}, version {load.version}: {_size(load.trajectories, load.points)}")
    print_fields(
        {
            "columns": settings(load.columns),
            "attributes": ", ".join(load.attributes),
            "extent": "x {0:.8g} to {2:.8g}, y {1:.8g} to {3:.8g}".format(*load.extent),
            "rows": f"{load.rows_read:,} read = {load.points_added:,} kept + {load.rows_rejected:,} rejected",
        }
    )
    for rejection in load.rejections:
        print(f"  {rejection.rows:>{len(f'{load.rows_rejected:,}')},}  {cell(rejection.in_words())}")
    if load.rejections and load.points_added:
        print("  analytics.rejected_rows lists every one.")
    return _print_notes(load.notes)


@app.command()
def prepare(
    context: typer.Context,
    dataset: Annotated[str, typer.Argument(metavar="DATASET")],
    name: Annotated[str, option("NAME", "The new dataset's name.", "--name")],
    trips: Annotated[
        bool, typer.Option("--trips", help="Split at gaps and stops, by thresholds from the data.")
    ] = False,
    split_gap: Annotated[
        Text, option("20min", "Split where more than this passes between two fixes.")
    ] = None,
    split_stops: Annotated[
        bool, typer.Option("--split-stops", help="Split where the object stays put.")
    ] = False,
    stop_radius: Annotated[Text, option("100m", "How far an object may move during a stop.")] = None,
    stop_duration: Annotated[Text, option("5min", "How long a stop lasts at least.")] = None,
    max_speed: Annotated[
        Text, option("SPEED", "Drop fixes that imply more: m/s, or as 120km/h or 30kn.")
    ] = None,
    min_points: Annotated[int | None, option("N", "Drop trajectories with fewer points.")] = None,
    min_length: Annotated[Text, option("1km", "Drop trajectories that travel less far.")] = None,
    min_duration: Annotated[Text, option("2min", "Drop trajectories that last less long.")] = None,
    resample: Annotated[Text, option("30s", "Replace the fixes with ones this far apart in time.")] = None,
    bbox: Annotated[Text, option("W,S,E,N", "Keep the fixes in this box.")] = None,
    since: Annotated[Text, option("TIME", "Keep the fixes at or after this time.")] = None,
    until: Annotated[Text, option("TIME", "Keep the fixes before this time.")] = None,
    where: Annotated[Text, option("CONDITION", "Such as \"label = 'elk' and length > 5000\".")] = None,
    as_json: AsJson = False,
) -> None:
    """Derive a dataset: split into trips, drop spikes and short trajectories, resample or filter."""
    made = connect().prepare(dataset, name, **{key: context.params[key] for key in Recipe.model_fields})
    if as_json:
        return print_json(made)
    print(f"{cell(made.name)}: {_size(made.trajectories, made.points)}")
    chosen = []
    for key in made.chosen:
        value, unit = made.recipe[key], "m" * (made.geographic and key != "min_points")
        words = duration_in_words(value) if key in ("split_gap", "stop_duration") else f"{value:g}{unit}"
        chosen.append(f"--{key.replace('_', '-')} {words}")
    print_fields(
        {
            "from": f"{made.parent}: {_size(made.parent_trajectories, made.parent_points)}",
            "chosen": " ".join(chosen),
            "stops": f"{made.stops:,} at {counted(made.places, 'place')}"
            if "stop_radius" in made.recipe
            else None,
            "dropped": counted(sum(one.points for one in made.dropped), "point"),
        }
    )
    for one in made.dropped:
        whole = f", with {counted(one.trajectories, 'whole trajectory', 'whole trajectories')}" * bool(
            one.trajectories
        )
        print(f"  {one.points:>{len(f'{made.parent_points:,}')},}  {one.reason}{whole}")
    return _print_notes(["See analytics.stops, places, trips and origin_destination."] * bool(made.stops))


@app.command()
def datasets(
    deleted: Annotated[bool, typer.Option("--deleted", help="List the deleted ones instead.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the datasets."""
    found = connect().datasets(deleted)
    if as_json:
        print_json(found)
    elif not found:
        print(
            "No dataset is deleted."
            if deleted
            else "No datasets yet. Load one with `wayfold ingest FILE --name NAME`."
        )
    else:
        print_table(
            ["name", "version", "trajectories", "points", "labelled", "space", "times", "parent"],
            (
                (
                    d.name,
                    d.version,
                    d.trajectories,
                    d.points,
                    d.labelled,
                    "geographic" if d.geographic else "planar",
                    d.times,
                    d.parent,
                )
                for d in found
            ),
        )
