"""What a load or a preparation would do, worked out by the same code on the start or a sample of the data."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Any

import numpy as np
from sqlalchemy import Connection

from wayfold.arrays import Floats
from wayfold.datasets.inputs import Inputs
from wayfold.datasets.loading import Loading, read
from wayfold.datasets.options import IngestOptions
from wayfold.datasets.prepare import Plan
from wayfold.datasets.recipe import Recipe
from wayfold.datasets.reports import Bar, Findings, LoadPreview, Sketch, TripsPreview
from wayfold.errors import WayfoldError
from wayfold.files.cells import as_text
from wayfold.files.rows import BATCH_BYTES, NoPositionError, Rows
from wayfold.progress import Progress
from wayfold.tracks import Tracks, antimeridian, thresholds
from wayfold.tracks.measure import on_surface, step_seconds
from wayfold.tracks.resample import thinned

PREVIEWED_BYTES = 4 * BATCH_BYTES
SHOWN_ROWS, SHOWN_CHARACTERS = 5, 60
SKETCHED_PATHS, SKETCHED_FIXES, SKETCHED_MARKS = 1_000, 40_000, 1_000


def preview_load(sources: Any, options: IngestOptions, progress: Progress) -> LoadPreview:
    """A load that would be refused still shows its columns, so that the user can put it right."""
    top: list[Rows] = []
    roles: dict[str, str] = {}
    findings = problem = None
    whole = True

    def start(inputs: Inputs) -> Iterator[Rows]:
        nonlocal whole
        size = 0
        for rows in inputs.rows():
            if size > PREVIEWED_BYTES:
                whole = False
                return
            top.append(Rows(rows.frame.head(SHOWN_ROWS)))
            size += int(rows.frame.estimated_size())
            yield rows

    try:
        with ExitStack() as stack:
            inputs = Inputs(sources, "upload", options, stack)
            loading = stack.enter_context(read(inputs, start(inputs), options, lambda _: None, {}, progress))
            roles = loading.roles()
            findings = _findings(loading)
    except WayfoldError as error:
        problem = str(error)
        if isinstance(error, NoPositionError) and not top:
            # The header is found once any of its names is given.
            with suppress(WayfoldError), ExitStack() as stack:
                named = options.model_copy(update={"x": max(error.columns, key=len)})
                top.extend(
                    Rows(rows.frame.head(SHOWN_ROWS))
                    for rows in [next(Inputs(sources, "upload", named, stack).rows())]
                )
    columns = top[0].columns if top else []
    cells = [as_text(top[0].frame[name]).str.head(SHOWN_CHARACTERS).to_list() for name in columns]
    rows = [list(row) for row in zip(*cells, strict=True)]
    return LoadPreview(
        columns=columns, rows=rows, roles=roles, whole=whole, findings=findings, problem=problem
    )


def _findings(loading: Loading) -> Findings:
    part = loading.part(0, len(loading.intake.spill.sizes))
    loading.account_for(part)
    loading.conclude()
    tracks, ledger = part.tracks, loading.intake.ledger
    return Findings(
        trajectories=len(tracks),
        points=len(tracks.x),
        rows_read=ledger.read,
        rejections=ledger.summary(),
        attributes=loading.described.attributes,
        times=loading.times,
        period=None if tracks.t is None else [tracks.t.min(), tracks.t.max()],
        extent=[tracks.x.min(), tracks.y.min(), tracks.x.max(), tracks.y.max()],
        notes=loading.notes,
        sketch=_sketch(tracks),
    )


def preview_trips(connection: Connection, dataset: str, recipe: Recipe) -> TripsPreview:
    plan = Plan(connection, dataset, recipe)
    rows, tracks = plan.sample(connection)
    pieces, _ = plan.apply(rows, tracks)
    centres = pieces.stops.centres if pieces.stops else np.zeros((3, 0))
    marks = np.column_stack(
        on_surface(centres[:, :: centres.shape[1] // SKETCHED_MARKS + 1], tracks.geographic)
    )
    return TripsPreview(
        recipe=plan.recipe.model_dump(exclude_defaults=True),
        chosen=list(plan.chosen),
        sampled_trajectories=len(tracks),
        sampled_points=len(tracks.x),
        whole=len(rows) == len(plan.table),
        trajectories=len(pieces.tracks),
        points=len(pieces.tracks.x),
        stops=centres.shape[1],
        dropped=plan.dropped(),
        intervals=_bars(step_seconds(tracks)),
        sketch=_sketch(pieces.tracks).model_copy(update={"marks": marks.ravel().tolist()}),
    )


def _bars(seconds: Floats) -> list[Bar]:
    """Each bar reaches up to and includes a round number of seconds, as a threshold for gaps does."""
    edges = np.concatenate(
        [[0], thresholds.ROUND_SECONDS, [max(seconds.max(), thresholds.ROUND_SECONDS[-1])]]
    )
    counts = np.bincount(np.searchsorted(edges, seconds[seconds > 0].round(6).clip(1e-6)) - 1, minlength=1)
    first = int(counts.astype(bool).argmax())
    return [Bar(low=edges[i], high=edges[i + 1], count=counts[i]) for i in range(first, len(counts))]


def _sketch(tracks: Tracks) -> Sketch:
    if not len(tracks):
        return Sketch(geographic=tracks.geographic, total=0, thinned=False, paths=[], owners=[])
    some = tracks.take(np.arange(0, len(tracks), len(tracks) // SKETCHED_PATHS + 1))
    stride = len(some.x) // SKETCHED_FIXES + 1
    pieces, owners = antimeridian.split(thinned(some, stride))
    paths = np.split(np.column_stack([pieces.x, pieces.y]), pieces.offsets[1:-1])
    return Sketch(
        geographic=tracks.geographic,
        total=len(tracks),
        thinned=stride > 1,
        paths=[path.ravel().tolist() for path in paths],
        owners=owners.tolist(),
    )
