"""The command that writes datasets and results to files."""

from pathlib import Path
from typing import Annotated

import typer

from wayfold import WayfoldError, connect
from wayfold.cli.options import (
    AsJson,
    Overwrite,
    Target,
    target_of,
)
from wayfold.cli.output import cell, print_json

app = typer.Typer()


@app.command()
def export(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A dataset, or a finished run such as IB-3.")],
    path: Target = None,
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
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Write a dataset, or what a run found, as CSV, GeoJSON, GeoPackage, GeoParquet, MF-JSON or a report."""
    if path and output:
        raise WayfoldError("Give the path once: after the name, or with --output.")
    target = target_of(path or output, as_json)
    written = connect().export(name, target, format, layer=layer, overwrite=overwrite)
    if as_json:
        print_json(written)
    elif target:
        parts = (
            f"{written.trajectories:,} {one}" if one == "trajectories" else f"the {one}"
            for one in written.layers
        )
        print(f"Wrote {' and '.join(parts)} of {cell(name)} to {cell(target)}")
