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
        str | None, typer.Option(metavar="NAME", help="csv, geojson, gpkg, parquet, mfjson or html.")
    ] = None,
    layer: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="One of a run's layers, such as clusters. A GeoPackage has all."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", "--force", help="Replace a file that exists.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write a dataset, or what a run found, as CSV, GeoJSON, GeoPackage, GeoParquet, MF-JSON or a report."""
    if path and output:
        raise WayfoldError("Give the path once: after the name, or with --output.")
    target = None if str(path or output) == "-" else path or output
    if as_json and not target:
        raise WayfoldError("--json and the data cannot both go to standard output. Give a path.")
    written = connect().export(name, target, format, layer=layer, overwrite=overwrite)
    if as_json:
        print_json(written)
    elif target:
        parts = (
            f"{written.trajectories:,} {one}" if one == "trajectories" else f"the {one}"
            for one in written.layers
        )
        print(f"Wrote {' and '.join(parts)} of {cell(name)} to {cell(target)}")
