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
    from wayfold.datasets.units import counted

    load = connect().ingest(
        paths, name, **{option: context.params[option] for option in IngestOptions.model_fields}
    )
    if as_json:
        return print_json(load)
    size = f"{counted(load.trajectories, 'trajectory', 'trajectories')}, {counted(load.points, 'point')}"
    print(f"{cell(load.name)}, version {load.version}: {size}")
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
