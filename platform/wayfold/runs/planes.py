"""Reading a Sammon projection, and tessellating it at a radius that is not saved."""

import numpy as np
from pydantic import Field
from sqlalchemy import Connection

from wayfold.arrays import Floats
from wayfold.methods.sammon.tessellation import Tessellation, tessellate, usual_radius
from wayfold.records import Record
from wayfold.runs import drawing, history, members, methods
from wayfold.runs.members import Colouring, Cut
from wayfold.store import clusters, projections
from wayfold.store.caching import cached
from wayfold.store.runs import RunRecord

# Added to 0xRRGGBB, this tells pages that a number is a colour and no place in their list.
OWN_COLOUR = 1 << 24
REACH = 2  # In radii: how far from its centre a cell is drawn.


class Projection(Record):
    trajectories: list[str] = Field(description="Those on the run's map, in its order")
    points: list[tuple[float, float]]
    extent: list[float] = Field(description="Of all the points: the least x and y, then the greatest")
    usual_radius: float


class Cells(Record):
    radius: float
    cut: Cut
    colouring: Colouring = Field(description="Each colour is 0x1RRGGBB")
    centres: list[tuple[float, float]]
    outlines: list[list[tuple[float, float]]] = Field(
        description=f"Each cell, up to {REACH} radii from its centre"
    )


def projection(connection: Connection, run: RunRecord) -> Projection:
    points, shown = _points(connection, run), drawing.of_run(connection, run)
    return Projection(
        trajectories=shown.names(),
        points=points[shown.leaves].tolist(),
        extent=[*points.min(axis=0), *points.max(axis=0)],
        usual_radius=usual_radius(points),
    )


def cells(connection: Connection, run: RunRecord, radius: float | None) -> Cells:
    """The run's own cells, or those that a cut at the radius would save."""
    points, names = _points(connection, run), {}
    if radius is None:
        labels, names = history.assignments(connection, run).clusters, clusters.names(connection, run.id)
        found = Tessellation(run.parameters["radius"], labels, *projections.read_cells(connection, run.id))
    else:
        found = tessellate(points, radius)
    leaves = drawing.of_run(connection, run).leaves
    return Cells(
        radius=found.radius,
        cut=members.listed(connection, run, found.clusters, names),
        colouring=Colouring(
            clusters=found.clusters[leaves].tolist(),
            colours=(OWN_COLOUR + found.colours).tolist(),
            outlier_scores=np.zeros(len(leaves)).tolist(),
        ),
        centres=found.centres.tolist(),
        outlines=[ring.tolist() for ring in found.outlines(REACH * found.radius)],
    )


def _points(connection: Connection, run: RunRecord) -> Floats:
    methods.require_method(run, "sammon", "projection")
    return _read(connection, run.id).points


_read = cached(8)(projections.read)
