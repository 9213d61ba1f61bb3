"""A still map, as the parts of an SVG drawing."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
import shapely

from wayfold.arrays import Floats, Ints
from wayfold.tracks import Tracks
from wayfold.tracks.projection import Projection
from wayfold.tracks.ragged import offsets_of
from wayfold.version import PACKAGE

WIDTH, LEAST_HEIGHT, MOST_HEIGHT, MARGIN = 3000, 1100, 2000, 80
# The outlines are off by kilometres. On a smaller map they would put ships on land.
LEAST_METRES_FOR_COASTS = 150_000


@dataclass(frozen=True)
class Canvas:
    projection: Projection | None
    centre: Floats
    scale: float  # Steps of the drawing to one unit of the data.
    height: int

    @classmethod
    def around(cls, tracks: Tracks) -> Canvas:
        projection = Projection.centred_on(tracks) if tracks.geographic else None
        flat = projection.project(tracks) if projection else tracks
        low, high = np.array([[flat.x.min(), flat.y.min()], [flat.x.max(), flat.y.max()]])
        span = np.maximum(high - low, (high - low).max() / 1000 or 1)
        scale = float((np.array([WIDTH - 2 * MARGIN, MOST_HEIGHT - 2 * MARGIN]) / span).min())
        return cls(
            projection, (low + high) / 2, scale, max(round(span[1] * scale) + 2 * MARGIN, LEAST_HEIGHT)
        )

    def place(self, tracks: Tracks) -> Ints:
        """(fixes, 2): whole steps right and down from the top left corner."""
        flat = self.projection.project(tracks) if self.projection else tracks
        steps = (np.column_stack([flat.x, flat.y]) - self.centre) * [self.scale, -self.scale]
        return np.asarray(np.rint(np.clip(steps, -1e9, 1e9) + np.array([WIDTH, self.height]) / 2), np.int64)

    def paths(self, tracks: Tracks) -> list[str]:
        """Path data for each track. One that stays in place is drawn as a dot."""
        placed, paths = self.place(tracks), []
        for start, stop in pairwise(tracks.offsets.tolist()):
            moves = np.diff(placed[start:stop], axis=0)
            numbers = " ".join(map(str, moves[moves.any(axis=1)].ravel().tolist()))
            paths.append(f"M{placed[start, 0]} {placed[start, 1]}l{numbers.replace(' -', '-') or '0 0'}")
        return paths

    def shapes(self, geometries: Sequence[shapely.Geometry | None]) -> list[str]:
        """Path data for each geometry: its points, its lines or the rings of its polygons."""
        paths = []
        for geometry in geometries:
            parts = shapely.get_parts(shapely.get_parts(geometry))
            lines = [*shapely.get_rings(parts), *parts[shapely.get_dimensions(parts) < 2]]
            paths.append("".join(self.paths(self.lines([shapely.get_coordinates(line) for line in lines]))))
        return paths

    def lines(self, lines: Sequence[Floats]) -> Tracks:
        filled = [line for line in lines if len(line)]
        x, y = np.concatenate([np.empty((0, 2)), *filled]).T
        return Tracks(x, y, offsets_of([len(line) for line in filled]), geographic=bool(self.projection))

    def coasts(self) -> str:
        """Path data for the coasts and borders in view, if the map is wide enough for them."""
        if not self.projection or WIDTH / self.scale < LEAST_METRES_FOR_COASTS:
            return ""
        outlines = self.lines(_outlines())
        placed = self.place(outlines)
        inside = np.minimum(placed, np.array([WIDTH, self.height]) - placed).min(axis=1) >= 0
        # A step is drawn if it touches the view, and does not leap across the projection's rim.
        drawn = (inside[1:] | inside[:-1]) & (np.abs(np.diff(placed, axis=0)).max(axis=1) < WIDTH / 8)
        drawn &= np.diff(outlines.owners) == 0
        edges = np.flatnonzero(np.diff(drawn, prepend=False, append=False)).reshape(-1, 2)
        fixes = np.column_stack([outlines.x, outlines.y])
        return "".join(self.paths(self.lines([fixes[first : last + 1] for first, last in edges])))

    def scale_bar(self) -> tuple[float, int]:
        """A round length of up to a fifth of the map, and its steps."""
        most = WIDTH / 5 / self.scale
        power = 10 ** np.floor(np.log10(most))
        length = float(max([step * power for step in (1, 2, 5) if step * power <= most], default=power))
        return length, round(length * self.scale)


@cache
def _outlines() -> list[Floats]:
    """Natural Earth's coasts and borders, from the TopoJSON file that the pages use."""
    outlines = []
    for path in sorted((PACKAGE / "web/static").glob("countries-*.json"))[:1]:
        atlas = json.loads(path.read_bytes())
        scale, shift = atlas["transform"]["scale"], atlas["transform"]["translate"]
        outlines += [np.cumsum(arc, axis=0) * scale + shift for arc in atlas["arcs"]]
    return outlines
