"""Commands that load, prepare and list datasets."""

from collections.abc import Iterable
from typing import Annotated, Any

import typer

from wayfold import connect
from wayfold.cli.output import AsJson, cell, print_fields, print_json, print_table, settings

app = typer.Typer()
NewName = Annotated[str, typer.Option("--name", metavar="NAME", help="The dataset's name.")]
Text = str | None


def _option(metavar: str, purpose: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=purpose)


def _size(trajectories: int, points: int) -> str:
    from wayfold.units import counted

    return f"{counted(trajectories, 'trajectory', 'trajectories')}, {counted(points, 'point')}"


def _print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"Note: {cell(note)}")


@app.command()
def ingest(
    context: typer.Context,
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Files, folders, archives or a postgresql:// address."),
    ],
    name: NewName,
    id: Annotated[
        Text, _option("A,B", "The columns that tell trajectories apart; `file` is the file's name.", "--id")
    ] = None,
    object: Annotated[Text, _option("COLUMN", "The ship, animal or vehicle.")] = None,
    time: Annotated[Text, _option("A,B", "The time, or a date and a clock; `none` loads no times.")] = None,
    x: Annotated[Text, _option("COLUMN", "The longitude, or x.")] = None,
    y: Annotated[Text, _option("COLUMN", "The latitude, or y.")] = None,
    geometry: Annotated[Text, _option("COLUMN", "WKT, WKB or JSON lists of coordinates.")] = None,
    label: Annotated[Text, _option("COLUMN", "The true class, against which runs are scored.")] = None,
    columns: Annotated[Text, _option("A,B,C", "Names for all the columns of a file with no header.")] = None,
    crs: Annotated[Text, _option("EPSG:n|planar", "The coordinate system.")] = None,
    timezone: Annotated[
        Text, _option("ZONE", "The zone of times that carry none, such as Europe/Oslo.")
    ] = None,
    time_format: Annotated[
        Text,
        _option("FORMAT", "Such as '%d/%m/%Y %H:%M', or what numbers count: s, ms, us, ns, spreadsheet."),
    ] = None,
    interval: Annotated[
        Text, _option("15s", "The time between points that have no times of their own.")
    ] = None,
    decimal: Annotated[Text, _option("point|comma", "The decimal mark, where 1,234 leaves it open.")] = None,
    encoding: Annotated[Text, _option("NAME", "For text that is not UTF-8, such as cp1252.")] = None,
    layer: Annotated[
        Text, _option("NAME", "The sheet, layer or database table to read.", "--layer", "--sheet", "--table")
    ] = None,
    query: Annotated[Text, _option("SELECT", "The query to read from a database.")] = None,
    append: Annotated[
        bool, typer.Option("--append", help="Add to the dataset, as its next version.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Load trajectories as a dataset. Columns with the usual names need no options."""
    from wayfold.datasets.options import IngestOptions

    load = connect().ingest(
        paths, name, **{option: context.params[option] for option in IngestOptions.model_fields}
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
    name: NewName,
    trips: Annotated[
        bool, typer.Option("--trips", help="Split at gaps and stops, by thresholds from the data.")
    ] = False,
    split_gap: Annotated[
        Text, _option("20min", "Split where more than this passes between two fixes.")
    ] = None,
    split_stops: Annotated[
        bool, typer.Option("--split-stops", help="Split where the object stays put.")
    ] = False,
    stop_radius: Annotated[Text, _option("100m", "How far an object may move during a stop.")] = None,
    stop_duration: Annotated[Text, _option("5min", "How long a stop lasts at least.")] = None,
    max_speed: Annotated[
        Text, _option("SPEED", "Drop fixes that imply more: m/s, or as 120km/h or 30kn.")
    ] = None,
    min_points: Annotated[int | None, _option("N", "Drop trajectories with fewer points.")] = None,
    min_length: Annotated[Text, _option("1km", "Drop trajectories that travel less far.")] = None,
    min_duration: Annotated[Text, _option("2min", "Drop trajectories that last less long.")] = None,
    resample: Annotated[Text, _option("30s", "Replace the fixes with ones this far apart in time.")] = None,
    bbox: Annotated[Text, _option("W,S,E,N", "Keep the fixes in this box.")] = None,
    since: Annotated[Text, _option("TIME", "Keep the fixes at or after this time.")] = None,
    until: Annotated[Text, _option("TIME", "Keep the fixes before this time.")] = None,
    where: Annotated[Text, _option("CONDITION", "Such as \"label = 'elk' and length > 5000\".")] = None,
    as_json: AsJson = False,
) -> None:
    """Derive a dataset: split into trips, drop spikes and short trajectories, resample or filter."""
    from wayfold.datasets.recipe import Recipe
    from wayfold.units import counted, duration_in_words

    made = connect().prepare(
        dataset, name, **{option: context.params[option] for option in Recipe.model_fields}
    )
    if as_json:
        return print_json(made)
    print(f"{cell(made.name)}: {_size(made.trajectories, made.points)}")
    chosen = []
    for option in made.chosen:
        value, unit = made.recipe[option], "m" * (made.geographic and option != "min_points")
        words = duration_in_words(value) if option in ("split_gap", "stop_duration") else f"{value:g}{unit}"
        chosen.append(f"--{option.replace('_', '-')} {words}")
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
