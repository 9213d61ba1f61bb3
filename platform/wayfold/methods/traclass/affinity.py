"""Class-conscious partitioning: a segment is halved while another class prevails at one end than at the other."""

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.kernels import kernel, map_ranges
from wayfold.methods.traclass.segments import Segments, lengths_of, point_at
from wayfold.methods.traclass.strips import Strips, run_near, sort_into_strips, strips_near
from wayfold.progress import Progress, silent
from wayfold.tracks.ragged import offsets_of
from wayfold.tracks.resample import sample

POINTS_PER_TASK = 8192
PROBES, ENOUGH_VOTES = 200, 300


class Affinity:
    """Counts, by class, the segments that pass within `eps` of a point.

    Segments are indexed by the middles of short pieces. The piece that holds the nearest point answers.
    """

    def __init__(self, segments: Segments, classes: Ints, eps: float, width: int) -> None:
        lengths = segments.lengths
        longest = max(eps, float(lengths.mean()) / 4)
        counts = np.ceil(lengths / longest).astype(np.int64)
        rows = np.repeat(np.arange(len(segments)), counts)
        places = np.arange(len(rows)) - offsets_of(counts)[rows]
        self.eps, self.reach, self.width = float(eps), (eps + longest / 2) * 1.001, width
        x, y = point_at(segments.ends[rows], (places + 0.5) / counts[rows]).T
        self.strips, order = sort_into_strips(x, y, self.reach / 2)
        self.pieces = np.column_stack([segments.ends[rows], counts[rows], places, classes[rows]])[order]

    def at(self, points: Floats, progress: Progress = silent) -> Ints:
        """(points, classes)"""
        points, counts = np.ascontiguousarray(points), np.zeros((len(points), self.width), np.int64)

        def work(start: int, stop: int) -> None:
            _count(self.strips, self.pieces, points[start:stop], self.eps, self.reach, counts[start:stop])

        map_ranges(work, len(points), POINTS_PER_TASK, progress=lambda _: progress("partition"))
        return counts


def refine(segments: Segments, labels: Ints, eps: float, progress: Progress = silent) -> Segments:
    """Halve segments until their ends agree or a half would be shorter than `eps`.

    `labels` holds the class of each trajectory, which wins any tie.
    """
    affinity = Affinity(segments, labels[segments.owners], eps, int(labels.max()) + 1)
    crowd = affinity.at(segments.ends[sample(len(segments), PROBES, 0), :2]).sum(axis=1).mean()
    if crowd > ENOUGH_VOTES:  # Counting them all would be quadratic, and a sample names the same winner.
        voters = segments[sample(len(segments), int(len(segments) * ENOUGH_VOTES / crowd), 0)]
        affinity = Affinity(voters, labels[voters.owners], eps, affinity.width)

    def prevailing(points: Floats, owners: Ints) -> Ints:
        votes = 2 * affinity.at(points, progress)
        votes[np.arange(len(votes)), labels[owners]] += 1
        return np.asarray(votes.argmax(axis=1))

    shortest = max(2 * eps, 1e-6 * segments.lengths.mean())  # Halving must end before rounding stalls it.
    long = segments.lengths >= shortest
    ends, owners, sides = segments.ends, segments.owners, np.zeros((len(segments), 2), np.int64)
    sides[long] = prevailing(ends[long].reshape(-1, 2), owners[long].repeat(2)).reshape(-1, 2)
    while (halved := (sides[:, 0] != sides[:, 1]) & (lengths_of(ends) >= shortest)).any():
        middles = (ends[halved, :2] + ends[halved, 2:]) / 2
        between, firsts = prevailing(middles, owners[halved]), offsets_of(halved + 1)[:-1][halved]
        rows = np.repeat(np.arange(len(ends)), halved + 1)
        ends, owners, sides = ends[rows], owners[rows], sides[rows]
        ends[firsts, 2:] = ends[firsts + 1, :2] = middles
        sides[firsts, 1] = sides[firsts + 1, 0] = between
    return Segments(ends, owners)


@kernel()
def _count(strips: Strips, pieces: Floats, points: Floats, eps: float, reach: float, counts: Ints) -> None:
    for row in range(len(points)):
        x, y = points[row, 0], points[row, 1]
        low, high = strips_near(strips, y, reach)
        for strip in range(low, high):
            first, last = run_near(strips, strip, x, reach)
            for i in range(first, last):
                east, north = pieces[i, 2] - pieces[i, 0], pieces[i, 3] - pieces[i, 1]
                dx, dy = x - pieces[i, 0], y - pieces[i, 1]
                share = min(max((dx * east + dy * north) / (east * east + north * north), 0.0), 1.0)
                near = (dx - share * east) ** 2 + (dy - share * north) ** 2 <= eps * eps
                answers = min(np.floor(share * pieces[i, 4]), pieces[i, 4] - 1) == pieces[i, 5]
                counts[row, int(pieces[i, 6])] += near & answers
