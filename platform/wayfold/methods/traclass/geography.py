"""Taking results from the plane on which they were found back to the data's own coordinates."""

from dataclasses import replace

import numpy as np
import shapely

from wayfold.arrays import Floats
from wayfold.tracks import Tracks
from wayfold.tracks.measure import MEAN_RADIUS
from wayfold.tracks.projection import Projection, scale_error

RIM = 1.995 * MEAN_RADIUS  # The map is a disc. Its last few kilometres are the ground near the antipode.
SIDE_METRES = 50_000
WORLD = shapely.box(-180, -90, 180, 90)


def distortion(flat: Tracks, projection: Projection | None) -> dict[str, float]:
    """The metric that records the projection's worst error."""
    return {"scale_error": scale_error(float(np.hypot(flat.x, flat.y).max()))} if projection else {}


def restored(flat: Tracks, projection: Projection | None) -> Tracks:
    if projection is None:
        return flat
    shrink = RIM / np.maximum(np.hypot(flat.x, flat.y), RIM)
    x, y = projection.degrees(flat.x * shrink, flat.y * shrink)
    return replace(flat, x=x, y=y, geographic=True)


def outline(box: Floats, projection: Projection | None) -> shapely.Geometry:
    """A rectangle of the plane. On the Earth its sides curve, and it is split at the antimeridian."""
    rectangle = shapely.box(*box)
    if projection is None:
        return rectangle
    on_map = rectangle & shapely.Point(0, 0).buffer(RIM, quad_segs=64)
    if on_map.area == 0:
        return shapely.Polygon()
    x, y = shapely.get_coordinates(on_map.segmentize(SIDE_METRES)).T
    lon, lat = projection.degrees(x, y)
    ring = np.column_stack([np.unwrap(lon, period=360), lat])
    poles = projection.project(Tracks(np.zeros(2), np.array([-90.0, 90.0]), np.arange(3), geographic=True))
    south, north = shapely.contains_xy(on_map, poles.x, poles.y)
    if abs(ring[-1, 0] - ring[0, 0]) > 180:  # It goes round a pole.
        ring = np.vstack([ring, [[ring[end, 0], 90 if north else -90] for end in (-1, 0)]])
    copies = [shapely.Polygon(ring + np.array([shift, 0])).buffer(0) for shift in range(-720, 721, 360)]
    enclosed = shapely.union_all(copies) & WORLD
    return WORLD - enclosed if south and north else enclosed
