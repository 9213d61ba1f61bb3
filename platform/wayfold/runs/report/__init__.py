"""A finished run as one HTML page with no script, which fetches nothing and prints well."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
import shapely
from jinja2 import Environment, PackageLoader, StrictUndefined
from sqlalchemy import Connection

from wayfold.runs import drawing, methods, verification
from wayfold.runs.ranking import SCORES
from wayfold.runs.report.figure import WIDTH, Canvas
from wayfold.store import audit, clusters, figures, results, runs
from wayfold.store.clusters import Profile
from wayfold.store.figures import Figure
from wayfold.tracks.resample import sample, thinned
from wayfold.version import code_version

MOST_TRAJECTORIES, MOST_FIXES, MOST_SHAPES, MOST_ROWS, MOST_MARKS = 3000, 200_000, 2000, 100, 40
# The pages' colours, so that a cluster looks the same in both.
PALETTE = (
    "0072b2 e69f00 009e73 cc79a7 56b4e9 d55e00 332288 999933 882255 44aa99 "
    "663333 ee3377 117733 aa4499 ccbb44 225555 ee8866 6699cc 99bb55 222222"
)
NOISE = "#9aa1aa"


@dataclass(frozen=True)
class Stroke:
    colour: str
    path: str
    kind: str  # Its class in the page's style.
    weight: float = 1  # Of a line, against the heaviest.


@dataclass(frozen=True)
class Mark:
    number: int
    x: int
    y: int


def render(connection: Connection, name: str) -> str:
    run = runs.finished(connection, name)
    method, dataset = methods.find(run.method), runs.dataset_of(connection, run)
    leaves = drawing.select(connection, dataset).leaves
    leaves = leaves[sample(len(leaves), MOST_TRAJECTORIES, seed=0)]
    tracks, _ = drawing.tracks(connection, dataset, leaves)
    tracks = thinned(tracks, len(tracks.x) // MOST_FIXES + 1)
    canvas = Canvas.around(tracks)

    labels, profiles = np.full(len(leaves), -1), []
    if method.clusters:
        labels = results.read_assignments(connection, run.id).clusters[leaves]
        profiles = clusters.profiles(connection, run.name)
    layers = [figures.first_rows(connection, view, run.name, MOST_SHAPES) for view in method.layers[:2]]
    layers = [layer for layer in layers if layer.rows and not (method.clusters and layer.of_trajectories)]
    hues = _hues(layers)
    paths = canvas.paths(tracks)
    strokes = [Stroke(colour(labels[i]), paths[i], "track") for i in np.argsort(labels >= 0, kind="stable")]
    lines, marks = _centre_lines(
        canvas, [] if layers else profiles[:MOST_MARKS]
    )  # A method's own come first.
    strokes += lines + [
        stroke for layer in layers[::-1] for stroke in _layer(canvas, layer, hues[layer.name])
    ]

    pages = Environment(loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined)
    pages.filters |= {"shown": shown, "colour": colour}
    return pages.get_template("report.html").render(
        run=run,
        title=method.title,
        dataset=dataset,
        lineage=verification.lineage(connection, name, alone=False)[1:],
        checked=verification.standing(connection, name),
        log=audit.entries(connection, run.name, None, MOST_ROWS)[::-1],
        scores={name: run.metrics[name] for name in SCORES if name in run.metrics},
        measured=verification.MEASURED,
        profiles=profiles,
        layers=layers,
        hues=hues,
        classes=_classes(layers),
        most_rows=MOST_ROWS,
        canvas=canvas,
        width=WIDTH,
        strokes=strokes,
        marks=marks,
        drawn=len(leaves),
        made=datetime.now(UTC),
        version=code_version(),
    )


def colour(number: int | None) -> str:
    colours = PALETTE.split()
    return NOISE if number is None or number < 0 else f"#{colours[number % len(colours)]}"


def shown(value: Any) -> str:
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,.0f}" if value % 1 == 0 or abs(value) >= 1000 else f"{value:.4g}"
    if isinstance(value, list):
        return ", ".join(map(shown, value[:12])) + (
            f" and {len(value) - 12:,} more" if len(value) > 12 else ""
        )
    if isinstance(value, dict):
        given = {name: one for name, one in value.items() if one is not None}
        return " ".join(
            shown(one) if isinstance(one, dict) else f"{name}={shown(one)}" for name, one in given.items()
        )
    return "" if value is None else str(value)


def _centre_lines(canvas: Canvas, profiles: Sequence[Profile]) -> tuple[list[Stroke], list[Mark]]:
    """Each cluster's line, with its number at the end towards which its members travel."""
    strokes: list[Stroke] = []
    marks: list[Mark] = []
    for profile in profiles:
        line = canvas.lines([np.array(part) for part in profile.line])
        if len(line):
            path = "".join(canvas.paths(line))
            strokes += [Stroke("#fff", path, "halo"), Stroke(colour(profile.cluster), path, "line")]
            marks.append(_free_mark(profile.cluster, canvas.place(line)[::-1].tolist(), marks))
    return strokes, marks


def _free_mark(number: int, places: list[list[int]], taken: Sequence[Mark]) -> Mark:
    """A mark at the first of the places where it would hide no other."""
    free = (place for place in places if all(np.hypot(place[0] - m.x, place[1] - m.y) > 62 for m in taken))
    return Mark(number, *next(free, places[0]))


def _classes(layers: Sequence[Figure]) -> list[str]:
    return sorted({row["label"] for layer in layers for row in layer.rows if row.get("label") is not None})


def _hues(layers: Sequence[Figure]) -> dict[str, list[int | None]]:
    """For each row of each layer, the number of its colour: by its class, its cluster or its own number."""
    classes = {label: number for number, label in enumerate(_classes(layers))}

    def hue(row: dict[str, Any]) -> int | None:
        return classes.get(row.get("label", ""), row.get("cluster", row.get("number", 0)))

    return {layer.name: list(map(hue, layer.rows)) for layer in layers}


def _layer(canvas: Canvas, layer: Figure, hues: Sequence[int | None]) -> list[Stroke]:
    geometries = shapely.from_wkb(layer.shapes)
    line = "track" if layer.of_trajectories else "line"
    sizes = np.sqrt([row.get("trajectories") or 1 for row in layer.rows])
    kinds = [("dot", line, "area")[max(size, 0)] for size in shapely.get_dimensions(geometries)]
    return list(
        map(Stroke, map(colour, hues), canvas.shapes(geometries), kinds, sizes / sizes.max(), strict=True)
    )
