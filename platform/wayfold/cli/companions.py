"""Commands that list a run's companions, and that watch streams for them."""

import re
import sys
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any

import typer

from wayfold import WayfoldError, connect
from wayfold.cli.options import (
    AsJson,
    Columns,
    Crs,
    Decimal,
    Encoding,
    Geometry,
    Overwrite,
    RunName,
    Settings,
    Target,
    Text,
    TimeFormat,
    Timezone,
    X,
    Y,
    option,
    single_values,
    target_of,
)
from wayfold.cli.output import cell, print_fields, print_json, print_table, settings
lazy from wayfold.client.monitor import Monitor
lazy from wayfold.client.monitors import FEED_OPTIONS
lazy from wayfold.datasets.options import IngestOptions
lazy from wayfold.datasets.piping import batches
lazy from wayfold.runs.companions.receipts import Receipt
lazy from wayfold.store.companions import Group
lazy from wayfold.store.monitors import MonitorRecord
lazy from wayfold.units import counted, duration_in_words

app = typer.Typer()
monitor = typer.Typer(
    help="Watch a live stream of fixes for groups that travel together.", no_args_is_help=True
)
app.add_typer(monitor, name="monitor")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The monitor's name.")]
Object = Annotated[str | None, typer.Option(metavar="ID", help="Only the groups that this object is in.")]
Limit = Annotated[int, typer.Option(min=1, max=10**9, help="The most groups to list.")]
NAMED_MEMBERS = 12


@app.command()
def companions(
    run: RunName,
    object: Object = None,
    sort: Annotated[str, typer.Option(metavar="size|duration|length|start")] = "size",
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    """List the groups that `wayfold run companions` found."""
    found = connect().companions(run, object, sort, limit)  # type: ignore[arg-type]
    print_json(found) if as_json else _print_groups(found.groups, found.total, "number", "length")


@monitor.command()
def start(name: Name, parameters: Settings = None, as_json: AsJson = False) -> None:
    """Start a monitor. It needs eps and interval, as in -p eps=50m -p interval=10s.

    It also takes min_size, min_duration, max_gap, min_travel and min_pts, as a run does, and lateness.
    """
    started = connect().start_monitor(name, **single_values(parameters))
    _print_monitor(started, as_json)


@monitor.command()
def feed(
    context: typer.Context,
    name: Name,
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PATH", help="Each is one batch. By default, CSV or JSON Lines on standard input."
        ),
    ] = None,
    object: Annotated[
        Text, typer.Option("--object", "--id", metavar="COLUMN", help="The ship, animal or vehicle.")
    ] = None,
    time: Annotated[Text, typer.Option(metavar="A,B", help="The time, or a date and a clock.")] = None,
    x: X = None,
    y: Y = None,
    geometry: Geometry = None,
    columns: Columns = None,
    crs: Crs = None,
    timezone: Timezone = None,
    time_format: TimeFormat = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Give a monitor fixes, in order of time. A batch with a bad row is refused, and the rest carries on."""
    watching = connect().monitor(name)
    watching.feed(b"")  # It refuses if it has been stopped, before any input is used up.
    options = {key: context.params[key] for key in FEED_OPTIONS}
    totals = {"batches": 0, "repeated_batches": 0, "refused_batches": 0, "fixes": 0, "late": 0, "ended": 0}
    refusal, said = None, set[str]()
    for answer in _answers(watching, paths or ["-"], options):
        if isinstance(answer, str):
            typer.echo(f"Error: {cell(answer)}", err=True)
            refusal, totals["refused_batches"] = refusal or answer, totals["refused_batches"] + 1
            continue
        for note in (one for one in answer.notes if one not in said):
            said.add(note)
            typer.echo(f"Note: {cell(note)}", err=True)
        totals["repeated_batches" if answer.repeated else "batches"] += 1
        for count in () if answer.repeated else ("fixes", "late", "ended"):
            totals[count] += getattr(answer, count)
    if totals["late"]:
        typer.echo(
            f"Note: {totals['late']:,} fixes came too late and were dropped. Send fixes in order of time, name a file "
            "instead of piping it, or start a monitor with a longer lateness.",
            err=True,
        )
    now = connect().monitor(name)
    if as_json:
        print_json(totals | {"monitor": now} | ({"error": refusal} if refusal else {}))
    else:
        print_fields(
            {key.replace("_", " "): value for key, value in totals.items()} | {"together": now.together}
        )
    if refusal:
        raise typer.Exit(1)


def _answers(watching: Monitor, paths: Sequence[str], options: dict[str, Any]) -> Iterator[Receipt | str]:
    """A receipt for each batch, or why it was refused."""
    checked = IngestOptions.checked(**options)
    for path in paths:
        piped = path == "-"
        for data, skipped in batches(sys.stdin.fileno(), checked) if piped else [(path, 0)]:
            try:
                yield watching.feed(data, **options | ({"encoding": None} if piped else {}))
            except WayfoldError as error:
                watching.feed(b"")  # If it has been stopped meanwhile, so is the feed.
                yield _in_the_input(str(error), skipped) if piped else str(error)


def _in_the_input(message: str, skipped: int) -> str:
    """A message about a batch, with its lines counted from the start of standard input."""
    return re.sub(
        r"\bbatch\.(?:csv|json)(?:, line (\d+))?",
        lambda found: "standard input" + (f", line {int(found[1]) + skipped}" if found[1] else ""),
        message,
    )


@monitor.command()
def stop(name: Name, as_json: AsJson = False) -> None:
    """End a monitor's stream, and with it the groups that are still together. Its groups stay."""
    _print_monitor(connect().stop_monitor(name), as_json)


@monitor.command()
def show(
    name: Name,
    ended: Annotated[
        bool, typer.Option("--ended", help="List the groups that have ended, the latest first.")
    ] = False,
    object: Object = None,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    """Show a monitor's counts, and the groups that are together now."""
    found = connect().monitor(name)
    ended |= found.state == "stopped"
    listed = found.groups(ended=ended, object=object, limit=limit)
    if as_json:
        return print_json(dict(found) | dict(listed))
    _print_monitor(found, as_json)
    print("\nEnded:" if ended else "\nTogether now:")
    return _print_groups(listed.groups, listed.total, *(["number"] if ended else []))


@monitor.command()
def export(
    name: Name,
    path: Target = None,
    format: Annotated[Text, option("NAME", "csv, geojson, gpkg or parquet.")] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Write a monitor's groups, ended or still together, each at its last position."""
    target = target_of(path, as_json)
    written = connect().monitor(name).export(target, format, overwrite=overwrite)
    if as_json:
        print_json(written)
    elif target:
        print(f"Wrote {counted(written.groups, 'group')} of {cell(name)} to {cell(target)}")


@monitor.command("list")
def list_monitors(as_json: AsJson = False) -> None:
    """List the monitors."""
    found = connect().monitors()
    columns = ["name", "state", "fixes", "late", "together", "ended", "fed_at"]
    rows = [[getattr(one, column) for column in columns] for one in found]
    if as_json:
        print_json(found)
    else:
        print_table(columns, rows) if found else print("No monitors. Start one with `wayfold monitor start`.")


@monitor.command()
def purge(name: Name, as_json: AsJson = False) -> None:
    """Remove a stopped monitor and its groups for good."""
    removed = connect().purge_monitor(name)
    print_json({"purged": [removed.name]}) if as_json else print(f"Purged {removed.name}.")


def _print_monitor(one: MonitorRecord, as_json: bool) -> None:
    if as_json:
        return print_json(one)
    sealed: Any = one.sealed_t
    if one.times == "absolute":
        sealed = datetime.fromtimestamp(sealed, UTC)
    fields = {"monitor": f"{one.name}, {one.state}", "parameters": settings(one.parameters)}
    counts = {
        "fixes": f"{one.fixes:,}, of which {one.late:,} late and {one.duplicates:,} duplicates",
        "batches": f"{one.batches:,}, and {one.repeated_batches:,} repeats",
        "searched up to": sealed,
        "objects now": one.objects,
        "groups": f"{one.together:,} together, {one.ended:,} ended",
    }
    return print_fields(fields | (counts if one.batches else {}))


def _print_groups(groups: Sequence[Group], total: int, *more: str) -> None:
    rows = [
        (
            *(getattr(one, column) for column in more[:1]),
            len(one.members),
            one.start_time or f"{one.start_t:.15g}",
            one.end_time or f"{one.end_t:.15g}",
            duration_in_words(one.seconds),
            *(getattr(one, column) for column in more[1:]),
            ", ".join(one.members[:NAMED_MEMBERS]) + ", ..." * (len(one.members) > NAMED_MEMBERS),
        )
        for one in groups
    ]
    print_table(
        [*more[:1], "size", "start", "end", "duration", *more[1:], "members"], rows
    ) if rows else print("No groups.")
    if total > len(groups):
        print(f"These are {len(groups):,} of {total:,}. --limit gives more.")
