"""Dividing space into cells of about one radius, for flow maps and for tessellating a projection.

Points and centres are (3, n), as `in_space` gives them, so that one piece of code serves the plane and the globe.
"""

import numpy as np
import shapely
from scipy.spatial import KDTree

from wayfold.arrays import Floats, Ints
from wayfold.errors import WayfoldError
from wayfold.kernels import kernel, map_ranges
from wayfold.tracks.measure import earth_centred, on_surface

MOST_CELLS = 20_000
BUCKETS = 1 << 16
NEIGHBOURS = 32
BATCH = 1 << 17
RIM_SIDES = 16


class TooManyCellsError(WayfoldError):
    def __init__(self, radius: float) -> None:
        super().__init__(f"A radius of {radius:g} makes more than {MOST_CELLS:,} cells. Give a larger one.")


def gather(points: Floats, radius: float) -> Floats:
    """The centres of groups of about `radius`.

    In order, each point joins the nearest centre within the radius and moves it, or starts a group. Then
    all points go to their nearest centre once more, and the centres to their means.
    """
    points = np.ascontiguousarray(points)
    _, across, along = np.argsort(np.ptp(points, axis=1), kind="stable").tolist()
    centres = _leaders(points, float(radius), across, along)
    if centres.shape[1] > MOST_CELLS:
        raise TooManyCellsError(radius)
    groups = Locator(centres).all(points)
    sizes = np.bincount(groups)
    means: Floats = np.stack([np.bincount(groups, axis) for axis in points])[:, sizes > 0] / sizes[sizes > 0]
    return means


class Locator:
    """Finds each point's nearest centre, the lowest on a tie. It is fastest when points follow a path."""

    def __init__(self, centres: Floats) -> None:
        self._centres = np.ascontiguousarray(centres)
        self._gaps, self._neighbours = _neighbours(centres)

    def __call__(self, points: Floats) -> tuple[Ints, Floats]:
        """The centre, and the squared distance to it."""
        return _nearest(np.ascontiguousarray(points), self._centres, self._neighbours, self._gaps)

    def all(self, points: Floats) -> Ints:
        """The centres alone, on all threads."""
        return np.concatenate(map_ranges(lambda a, b: self(points[:, a:b])[0], points.shape[1], BATCH))


def outlines(centres: Floats, reach: float, geographic: bool = False) -> list[Floats]:
    """Each centre's Voronoi cell, cut off at `reach`, as (corners, 2). Longitudes run on past 180.

    On the plane that touches its centre, a cell is where v . p <= 1 for one v per neighbour. Its corners
    are the edges of the convex hull of those v, which needs no triangulation and so has no degenerate case.
    """
    x, y = on_surface(centres, geographic)
    axes = _tangents(x, y) if geographic else np.broadcast_to(np.eye(3)[:2, :, None], (2, *centres.shape))
    gaps, neighbours = _neighbours(centres)
    offsets = np.einsum("adc,dcn->cna", axes, centres[:, neighbours] - centres[:, :, None])
    walls = np.divide(2 * offsets, gaps[..., None] ** 2, out=0 * offsets, where=gaps[..., None] > 0)
    turn = np.arange(RIM_SIDES) * 2 * np.pi / RIM_SIDES
    rim = np.broadcast_to(np.column_stack([np.cos(turn), np.sin(turn)]) / reach, (len(x), RIM_SIDES, 2))
    hulls = shapely.convex_hull(shapely.linestrings(np.concatenate([walls, rim], axis=1)))
    ring, cell = shapely.get_coordinates(hulls, return_index=True)
    edge = cell[1:] == cell[:-1]
    (ax, ay), (bx, by), cell = ring[:-1][edge].T, ring[1:][edge].T, cell[1:][edge]
    corners = np.stack([by - ay, ax - bx]) / (ax * by - ay * bx)
    xs, ys = on_surface(centres[:, cell] + np.einsum("adc,ac->dc", axes[:, :, cell], corners), geographic)
    if geographic:
        xs = xs - 360 * np.round((xs - x[cell]) / 360)
    return np.split(np.column_stack([xs, ys]), np.flatnonzero(np.diff(cell)) + 1)


def lifted(points: Floats) -> Floats:
    """Points under the Earth's surface, such as means and the middles of chords, moved up to it."""
    return earth_centred(*on_surface(points, geographic=True))


def _tangents(lon: Floats, lat: Floats) -> Floats:
    """(2, 3, n): the unit vectors east and north."""
    lam, phi = np.radians(lon), np.radians(lat)
    east = [-np.sin(lam), np.cos(lam), 0 * lam]
    return np.array([east, [-np.sin(phi) * np.cos(lam), -np.sin(phi) * np.sin(lam), np.cos(phi)]])


def _neighbours(centres: Floats) -> tuple[Floats, Ints]:
    """(centres, k): the distances to the nearest centres, ascending from itself, and which they are."""
    gaps, found = KDTree(centres.T).query(centres.T, range(1, min(NEIGHBOURS, centres.shape[1]) + 1))
    return np.ascontiguousarray(gaps), np.ascontiguousarray(found, np.int64)


@kernel()
def squared_distance(points: Floats, i: int, centres: Floats, c: int) -> float:
    x, y, z = points[0, i] - centres[0, c], points[1, i] - centres[1, c], points[2, i] - centres[2, c]
    return float(x * x + y * y + z * z)


@kernel()
def _bucket(column: float, row: float) -> int:
    return (int(column) * 40_503 + int(row)) & (BUCKETS - 1)


@kernel()
def _leaders(points: Floats, radius: float, u: int, v: int) -> Floats:
    """Centres are filed by their square on axes u and v. One within the radius is in the 3 x 3 around."""
    centres, sizes = np.empty((3, MOST_CELLS + 1)), np.zeros(MOST_CELLS + 1)
    heads, following = np.full(BUCKETS, -1), np.full(MOST_CELLS + 1, -1)
    filed, count = np.full(MOST_CELLS + 1, -1), 0
    for i in range(points.shape[1]):
        column, row = np.floor(points[u, i] / radius), np.floor(points[v, i] / radius)
        best, least = count, radius * radius
        for square in range(9):
            c = heads[_bucket(column + square // 3 - 1, row + square % 3 - 1)]
            while c >= 0:
                squared = squared_distance(points, i, centres, c)
                if squared < least or (squared == least and c < best):
                    best, least = c, squared
                c = following[c]
        sizes[best] += 1
        for axis in range(3):
            before = points[axis, i] if best == count else centres[axis, best]
            centres[axis, best] = before + (points[axis, i] - before) / sizes[best]
        if best == count:
            count += 1
            if count > MOST_CELLS:
                break
        bucket = _bucket(np.floor(centres[u, best] / radius), np.floor(centres[v, best] / radius))
        if bucket == filed[best]:
            continue
        if filed[best] >= 0:
            c = heads[filed[best]]
            if c == best:
                heads[filed[best]] = following[best]
            else:
                while following[c] != best:
                    c = following[c]
                following[c] = following[best]
        following[best], heads[bucket], filed[best] = heads[bucket], best, bucket
    return centres[:, :count]


@kernel()
def _nearest(points: Floats, centres: Floats, neighbours: Ints, gaps: Floats) -> tuple[Ints, Floats]:
    """Walk from the last point's centre to ever nearer ones.

    A centre more than twice as far from the present one as the point is cannot be nearer to the point. If
    the list of neighbours ends before that is reached, all centres are tried.
    """
    found, squares = np.empty(points.shape[1], np.int64), np.empty(points.shape[1])
    best = 0
    for i in range(points.shape[1]):
        least, k = squared_distance(points, i, centres, best), 0
        while k < neighbours.shape[1] and gaps[best, k] ** 2 <= 4.000001 * least:
            c = neighbours[best, k]
            squared = squared_distance(points, i, centres, c)
            k += 1
            if squared < least or (squared == least and c < best):
                best, least, k = c, squared, 0
        if k == neighbours.shape[1]:
            for c in range(centres.shape[1]):
                squared = squared_distance(points, i, centres, c)
                if squared < least or (squared == least and c < best):
                    best, least = c, squared
        found[i], squares[i] = best, least
    return found, squares
