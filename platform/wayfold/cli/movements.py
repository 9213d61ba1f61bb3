"""Commands that question a run of `movements`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from wayfold import WayfoldError, connect
from wayfold.cli.options import AsJson
from wayfold.cli.output import print_json, print_table
lazy from wayfold.datasets.export import export_layer
lazy from wayfold.files.targets import format_of
lazy from wayfold.methods.movements.questions import Answer, Likely
lazy from wayfold.runs.movements.ways import Ways

app = typer.Typer()
PLACE = "A box, a point X,Y or a polygon as well-known text."
Model = Annotated[str, typer.Argument(metavar="RUN", help="A run of movements, such as MOVE-1.")]
Days = Annotated[str | None, typer.Option(metavar="mon-fri", help="Such as mon, sat,sun or mon-fri.")]
Hours = Annotated[
    str | None, typer.Option(metavar="8-10", help="Such as 8-10 or 22-2, in the run's time zone.")
]
Overlap = Annotated[
    float, typer.Option(help="The share of its steps that a result may have in common with a better one.")
]
Since = Annotated[str | None, typer.Option(metavar="DATE", help="The first date, such as 2025-03-01.")]
Until = Annotated[str | None, typer.Option(metavar="DATE", help="The date after the last.")]


@app.command()
def likely(
    name: Model,
    origin: Annotated[str, typer.Option("--from", metavar="W,S,E,N", help=PLACE)],
    destination: Annotated[str, typer.Option("--to", metavar="W,S,E,N", help=PLACE)],
    days: Days = None,
    hours: Hours = None,
    since: Since = None,
    until: Until = None,
    k: Annotated[int, typer.Option("-k", help="The most movements to give.")] = 5,
    max_overlap: Overlap = 0.8,
    ends: Annotated[
        str, typer.Option(metavar="stop|pass", help="Whether trips end in the destination or just reach it.")
    ] = "stop",
    alternatives: Annotated[
        str, typer.Option(metavar="detours|blocking", help="How the movements after the first are found.")
    ] = "detours",
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Also write the paths, as .gpkg, .geojson, .parquet or .csv."),
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace that file if it exists.")] = False,
    as_json: AsJson = False,
) -> None:
    """The most likely movements from one place to another. --json adds their paths."""
    period = {"days": days, "hours": hours, "since": since, "until": until}
    options = {"k": k, "max_overlap": max_overlap, "ends": ends, "alternatives": alternatives}
    answer = connect().likely(name, origin, destination, **period, **options)
    if output:
        _export(answer, output.expanduser(), overwrite)
    rows = [
        [
            rank,
            *(f"{100 * share:.3g}%" for share in (one.share_of_listed, one.share)),
            one.log_likelihood,
            one.support,
            *_course(one.path, one.length),
        ]
        for rank, one in enumerate(answer.movements, 1)
    ]
    _print(answer, ["rank", "of these", "of all", "log likelihood", "support"], rows, as_json)
    if answer.movements and not as_json:
        print(
            f"{answer.direct_trips:,} of them went from the one place to the other. "
            "A share of all counts only trips through exactly the same cells."
        )


@app.command()
def patterns(
    name: Model,
    through: Annotated[str | None, typer.Option(metavar="W,S,E,N", help=PLACE)] = None,
    start: Annotated[str | None, typer.Option("--from", metavar="W,S,E,N", help=PLACE)] = None,
    end: Annotated[str | None, typer.Option("--to", metavar="W,S,E,N", help=PLACE)] = None,
    days: Days = None,
    hours: Hours = None,
    since: Since = None,
    until: Until = None,
    k: Annotated[int, typer.Option("-k", help="The most routes to give.")] = 10,
    max_overlap: Overlap = 0.8,
    as_json: AsJson = False,
) -> None:
    """The frequent routes that pass through a place, start at it or end at it."""
    places = [one for one in (("through", through), ("from", start), ("to", end)) if one[1] is not None]
    if len(places) != 1:
        raise WayfoldError("Give one of --through, --from and --to. `wayfold likely` takes two places.")
    ((relation, place),) = places
    answer = connect().patterns(
        name,
        place,
        relation=relation,
        k=k,
        max_overlap=max_overlap,
        days=days,
        hours=hours,
        since=since,
        until=until,
    )
    rows = [
        [one.support, one.free_demand, one.free_supply, *_course(one.path, one.length)]
        for one in answer.patterns
    ]
    _print(answer, ["support", "free demand", "free supply"], rows, as_json)


def _export(answer: Likely, path: Path, overwrite: bool) -> None:
    if not answer.movements:
        raise WayfoldError(f"There is nothing to write to {path}. {answer.reason}")
    export_layer(Ways(answer), path, format_of(None, path), overwrite)


def _course(path: list[list[float]], length: float) -> list[Any]:
    return [len(path), length, *("{:.7g},{:.7g}".format(*path[at]) for at in (0, len(path) // 2, -1))]


def _print(answer: Answer, columns: list[str], rows: list[list[Any]], as_json: bool) -> None:
    if as_json:
        print_json(answer)
    elif answer.reason:
        print(answer.reason)
    else:
        print_table([*columns, "cells", "length", "from", "by way of", "to"], rows)
        print(
            f"\nFrom the period's {answer.trips:,} trips, in which a route is frequent at {answer.min_sup:,}."
        )
