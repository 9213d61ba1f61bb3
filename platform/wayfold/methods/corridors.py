"""The shape of each cluster: its centre line, its width, and the cluster that runs the other way."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.spatial.distance import cdist

from wayfold.arrays import Bools, Floats, Ints
from wayfold.kernels import kernel
from wayfold.tracks import Tracks
from wayfold.tracks.measure import on_surface
from wayfold.tracks.ragged import offsets_of
from wayfold.tracks.resample import evenly_in_space

MOST_CLUSTERS = 1000
FEWEST_WITNESSES, MOST_WITNESSES = 3, 40
VERTICES, SMOOTHED_VERTICES = 48, 5
FAR = 3  # In usual distances from the central member.
INSIDE = 0.9  # The share of the members' paths that the width holds.
TWIN_GAP = 0.15  # How far apart twins may run, as a share of their length.


@dataclass(frozen=True)
class Corridors:
    """For each cluster in `numbers`: a line in the direction of travel, a width, and its twin or -1."""

    numbers: Ints
    lines: Tracks
    widths: Floats
    twins: Ints


def witnesses(clusters: Ints, budget: int, seed: int) -> Ints:
    """A random few members of each of the first clusters, about `budget` at most in all."""
    rows: Ints = np.random.default_rng(seed).permutation(
        np.flatnonzero((clusters >= 0) & (clusters < MOST_CLUSTERS))
    )
    rows = rows[np.argsort(clusters[rows], kind="stable")]
    each = np.clip(budget // max(len(np.unique(clusters[rows])), 1), FEWEST_WITNESSES, MOST_WITNESSES)
    ranks = np.arange(len(rows)) - np.searchsorted(clusters[rows], clusters[rows])
    return rows[np.flatnonzero(ranks < each)]


def trace(tracks: Tracks, clusters: Ints) -> Corridors:
    """Start from a cluster's most central member, and move each vertex to the median of the members that pass it.

    A mean of the members' paths would cut corners wherever they start and end at different places.
    """
    outlines = evenly_in_space(tracks, VERTICES)
    numbers = np.unique(clusters)
    lines, widths = zip(*(_corridor(outlines[clusters == number]) for number in numbers), strict=True)
    centres = np.array(lines)
    x, y = on_surface(centres.reshape(-1, 3).T.copy(), tracks.geographic)
    drawn = Tracks(x, y, offsets_of(np.full(len(numbers), VERTICES)), geographic=tracks.geographic)
    return Corridors(numbers, drawn, np.array(widths), np.append(numbers, -1)[_twins(centres)])


def central_members(outlines: Floats, clusters: Ints, count: int) -> Ints:
    """For clusters 0 to count - 1, the row that is nearest to the cluster's mean; -1 if it has none."""
    numbers, groups, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    sums = np.column_stack([np.bincount(groups, column) for column in outlines.T])
    gaps = np.square(outlines - (sums / sizes[:, None])[groups]).sum(axis=1)
    central = np.full(max(count, numbers[-1] + 1), -1)
    central[numbers] = np.lexsort([gaps, groups])[offsets_of(sizes)[:-1]]
    return central[:count]


def _corridor(outlines: Floats) -> tuple[Floats, float]:
    central = outlines[own := _most_central(outlines)]
    feet, passing = nearest_points(central, outlines)
    shifts = feet - central
    gaps = np.linalg.norm(shifts, axis=2)
    # A member that ends short of a vertex, or is far from it, has no say in it. Sorting puts those last.
    voting = passing & (gaps <= FAR * np.median(gaps[passing]))
    voting[own] = True
    ranked, votes = np.sort(np.where(voting[..., None], shifts, np.inf), axis=0), voting.sum(axis=0)
    vertices = np.arange(VERTICES)
    medians = (ranked[(votes - 1) // 2, vertices] + ranked[votes // 2, vertices]) / 2
    line = central + uniform_filter1d(medians, SMOOTHED_VERTICES, axis=0, mode="nearest")
    points = outlines.reshape(-1, 3)
    (feet,), (beside,) = nearest_points(points, line[None])
    return line, 2 * float(np.quantile(np.linalg.norm(feet - points, axis=1)[beside | ~beside.any()], INSIDE))


def _most_central(outlines: Floats) -> int:
    """The member that passes nearest to all the others' points. Of two on one path, the one that goes their way."""
    coarse = outlines[:, :: VERTICES // 12]
    gaps = cdist(outlines[:, ::2].reshape(-1, 3), coarse.reshape(-1, 3))
    reach = gaps.reshape(len(outlines), -1, len(outlines), coarse.shape[1]).min(axis=1).mean(axis=2)
    aligned = np.linalg.norm(coarse[:, None] - coarse, axis=3).mean(axis=2)
    return int((reach + reach.T / 3 + aligned / 10).sum(axis=1).argmin())


@kernel(fastmath=True)
def nearest_points(points: Floats, paths: Floats) -> tuple[Floats, Bools]:
    """Each path's nearest point to each point, and whether the path passes there and does not just end."""
    feet = np.empty((len(paths), len(points), 3))
    passing = np.empty((len(paths), len(points)), np.bool_)
    for row in range(len(paths)):
        path = paths[row]
        for i in range(len(points)):
            least, segment, share = 1e300, 0, 0.0
            for j in range(len(path) - 1):
                dot = length = reach = 0.0
                for axis in range(3):
                    step, offset = path[j + 1, axis] - path[j, axis], points[i, axis] - path[j, axis]
                    dot += step * offset
                    length += step * step
                    reach += offset * offset
                along = min(max(dot / (length + 1e-300), 0.0), 1.0)
                gap = reach - along * (2 * dot - along * length)
                if gap < least:
                    least, segment, share = gap, j, dot / (length + 1e-300)
            beyond = (segment == 0 and share < -1) or (segment == len(path) - 2 and share > 2)
            passing[row, i], share = not beyond, min(max(share, 0.0), 1.0)
            for axis in range(3):
                feet[row, i, axis] = path[segment, axis] + share * (
                    path[segment + 1, axis] - path[segment, axis]
                )
    return feet, passing


def _twins(lines: Floats) -> Ints:
    """For each line, the one that is nearest when reversed, if it is near and the choice is mutual; else -1."""
    ahead, back = lines.reshape(len(lines), -1), lines[:, ::-1].reshape(len(lines), -1)
    opposed, aligned = cdist(ahead, back) / np.sqrt(VERTICES), cdist(ahead, ahead) / np.sqrt(VERTICES)
    lengths = np.linalg.norm(np.diff(lines, axis=1), axis=2).sum(axis=1)
    opposed[(opposed >= aligned / 2) | (opposed > TWIN_GAP * np.minimum.outer(lengths, lengths))] = np.inf
    nearest, own = opposed.argmin(axis=1), np.arange(len(lines))
    return np.where(np.isfinite(opposed[own, nearest]) & (nearest[nearest] == own), nearest, -1)
