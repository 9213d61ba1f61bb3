"""The command that saves everything. `restore --from` is with the other sense of `restore`."""

from pathlib import Path
from typing import Annotated

import typer

from wayfold import connect
from wayfold.cli.options import (
    AsJson,
    Overwrite,
)
from wayfold.cli.output import cell, print_json
lazy from wayfold.local.backups import Backup
lazy from wayfold.units import counted

app = typer.Typer()


@app.command()
def backup(
    path: Annotated[
        Path | None, typer.Argument(metavar="PATH", help="A file or a folder; by default this folder.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Save all datasets, runs, tokens and the audit log in one file. `restore --from PATH` brings them back."""
    saved = connect().backup(path, overwrite=overwrite)
    print_json(saved) if as_json else print(
        f"Saved {contents(saved)} to {cell(saved.path)} ({saved.bytes / 1e6:,.1f} MB)."
    )


def contents(saved: Backup) -> str:
    return f"{counted(saved.datasets, 'dataset')} and {counted(saved.runs, 'run')}"
