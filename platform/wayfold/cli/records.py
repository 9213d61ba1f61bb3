"""Commands on all that is stored: SQL, the audit log, and deleting."""

import json
import sys
from pathlib import Path
from typing import Annotated
lazy from zipfile import is_zipfile

import typer

from wayfold import connect
from wayfold.cli.backups import contents
from wayfold.cli.options import (
    AsJson,
)
from wayfold.cli.output import cell, print_json, print_table
from wayfold.errors import NotFoundError, WayfoldError
lazy from wayfold.files.csv_writer import write_csv

app = typer.Typer()
Names = Annotated[list[str], typer.Argument(metavar="NAME", help="Runs or datasets.")]
MOST_ROWS_ON_A_TERMINAL = 1000


@app.command()
def sql(
    query: Annotated[str, typer.Argument(help="One statement, or - to read it from standard input.")],
    timeout: Annotated[
        float, typer.Option(min=0.001, max=1e6, help="Stop it after this many seconds.")
    ] = 600,
    as_json: AsJson = False,
) -> None:
    """Query the analytics views, read-only. When piped, it prints CSV with a header."""
    for_reading = sys.stdout.isatty() and not as_json
    answer = connect().ask(
        sys.stdin.read() if query == "-" else query, timeout, MOST_ROWS_ON_A_TERMINAL if for_reading else None
    )
    if as_json:
        print_json(answer.records())
    elif for_reading:
        rows = [
            [f"{value:.10g}" if isinstance(value, float) else value for value in row]
            for row in answer.frame.rows()
        ]
        print_table(answer.frame.columns, rows)
        if answer.truncated:
            print(
                f"These are the first {len(rows):,} rows. Pipe the command, or send it to a file, for all of them."
            )
    else:
        write_csv(answer.frame, sys.stdout.buffer)


@app.command()
def audit(
    subject: Annotated[str | None, typer.Argument(metavar="NAME", help="Only this run or dataset.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9)] = 50,
    as_json: AsJson = False,
) -> None:
    """Show who changed what, newest first."""
    entries = connect().audit(subject, limit=limit)
    rows = [
        (one.time, one.actor, one.action, one.subject, json.dumps(one.details) if one.details else "")
        for one in entries
    ]
    print_json(entries) if as_json else print_table(["time", "actor", "action", "subject", "details"], rows)


@app.command()
def delete(names: Names, as_json: AsJson = False) -> None:
    """Hide runs or datasets. `restore` brings them back."""
    _print_done("deleted", connect().delete(*names), as_json)


@app.command()
def restore(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="NAME", help="Deleted runs or datasets.")
    ] = None,
    source: Annotated[
        Path | None,
        typer.Option("--from", metavar="PATH", help="A backup, to load into a new home or database."),
    ] = None,
    upgrade: Annotated[
        bool,
        typer.Option(help="Migrate an older backup. Turn it off to go back to the Wayfold that made it."),
    ] = True,
    as_json: AsJson = False,
) -> None:
    """Bring back deleted runs or datasets or, with --from, everything in a backup."""
    if source and not names:
        saved = connect().restore_backup(source, upgrade=upgrade)
        print_json(saved) if as_json else print(
            f"Restored {contents(saved)}, as of {cell(saved.created_at)}."
        )
        return
    if source or not names:
        raise WayfoldError(
            "Give either the names of deleted runs or datasets, or --from and a backup's path."
        )
    try:
        _print_done("restored", connect().restore(*names), as_json)
    except NotFoundError as error:
        hint = " To load a backup, give --from before its path." if is_zipfile(names[0]) else ""
        raise NotFoundError(f"{error}{hint}") from None


@app.command()
def purge(names: Names, as_json: AsJson = False) -> None:
    """Remove deleted runs or datasets for good, and free their space."""
    _print_done("purged", connect().purge(*names), as_json)


def _print_done(verb: str, names: list[str], as_json: bool) -> None:
    print_json({verb: names}) if as_json else print(f"{verb.capitalize()} {', '.join(names)}.")
