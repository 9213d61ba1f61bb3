"""The command that writes datasets and results to files."""

from pathlib import Path
from typing import Annotated

import typer

from wayfold import WayfoldError, connect
from wayfold.cli.output import AsJson, cell, print_json

app = typer.Typer()


@app.command()
def export(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A dataset, or a finished run such as IB-3.")],
    path: Annotated[
        Path | None,
        typer.Argument(metavar="[PATH]", help="Its suffix gives the format. Without it, standard output."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="PATH", help="The same as PATH.")
    ] = None,
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="csv, geojson, gpkg, parquet or mfjson.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", "--force", help="Replace a file that exists.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write a dataset, or a run's clusters, as CSV, GeoJSON, GeoPackage, GeoParquet or MF-JSON."""
    if path and output:
        raise WayfoldError("Give the path once: after the name, or with --output.")
    target = None if str(path or output) == "-" else path or output
    if as_json and not target:
        raise WayfoldError("--json and the data cannot both go to standard output. Give a path.")
    written = connect().export(name, target, format, overwrite=overwrite)
    if as_json:
        print_json(written)
    elif target:
        print(f"Wrote {written.trajectories:,} trajectories of {cell(name)} to {cell(target)}")
