"""The command that recomputes a run."""

from typing import Annotated

import typer

from wayfold import connect
from wayfold.cli.options import (
    AsJson,
    RunName,
    Wait,
)
from wayfold.cli.output import cell, print_json
lazy from wayfold.runs.verification import Check

app = typer.Typer()


@app.command()
def verify(
    name: RunName,
    alone: Annotated[bool, typer.Option("--alone", help="Trust the runs that it builds on.")] = False,
    wait: Wait = True,
    as_json: AsJson = False,
) -> None:
    """Compute a run again, with those that it builds on, and compare. It exits with 1 unless all match."""
    found = connect().verify(name, alone=alone, wait=wait)
    if as_json:
        print_json(found)
    else:
        for check in found.checks:
            print(cell("\n  ".join(_lines(check))))
    if wait and not found.matches:
        raise typer.Exit(1)


def _lines(check: Check) -> list[str]:
    if check.state == "failed":
        return [f"{check.run} was not verified. {check.error}"]
    if check.state != "done":
        return [f"{check.run} is being recomputed. `wayfold audit {check.run}` will show the verdict."]
    if check.matches:
        lines = [f"{check.run} matches: its metrics and {check.rows:,} rows came out the same."]
    else:
        lines = [f"{check.run} does NOT match.", *check.differences]
        if not check.same_code:
            lines.append(f"Other code made it than this, {check.code_version}, which may be the cause.")
    if check.rounded:
        lines.append(f"{check.rounded:,} rows differ only by rounding, under one part in a million.")
    if check.not_compared:
        lines.append(
            f"Not compared, as Wayfold has added or changed them since: {', '.join(check.not_compared)}."
        )
    return lines
