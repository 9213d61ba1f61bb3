"""Class-conscious partitioning: a segment is halved while another class prevails at one end than at the other."""

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.kernels import map_ranges
from wayfold.methods.lanes import inlined, lean, lowest_bit
from wayfold.methods.traclass.neighbours import QUERIES_PER_TASK, Index
from wayfold.methods.traclass.segments import Segments, greater, lengths_of, less
from wayfold.methods.traclass.tree import FAN, Tree, Walk, stacked, within
from wayfold.tracks.ragged import offsets_of
from wayfold.tracks.resample import sample

PROBES, ENOUGH_VOTES = 200, 300


def affinity(index: Index, classes: Ints, width: int, points: Floats, eps: float) -> Ints:
    """(points, classes): the indexed segments that pass within `eps` of each point."""
    fresh = np.append(True, (points[1:] != points[:-1]).any(axis=1))[
        : len(points)
    ]  # One begins where one ends.
    points, tree = points[fresh], index.tree
    placed, counts = classes[tree.rows], np.zeros((len(points), width), np.int64)

    def work(start: int, stop: int) -> None:
        _count(tree, Walk.new(), placed, points[start:stop], float(eps), counts[start:stop])

    map_ranges(work, len(points), QUERIES_PER_TASK, progress=lambda _: index.progress("partition"))
    return np.asarray(counts[np.cumsum(fresh) - 1])


def refine(segments: Segments, index: Index, labels: Ints, eps: float) -> Segments:
    """Halve segments until their ends agree or a half would be shorter than `eps`.

    `index` has the same segments. `labels` holds the class of each trajectory, which wins any tie.
    """
    classes, width = labels[segments.owners], int(labels.max()) + 1
    probes = segments.ends[sample(len(segments), PROBES, 0), :2]
    crowd = affinity(index, classes, width, probes, eps).sum(axis=1).mean()
    if crowd > ENOUGH_VOTES:  # Counting them all would be quadratic, and a sample names the same winner.
        voters = sample(len(segments), int(len(segments) * ENOUGH_VOTES / crowd), 0)
        index, classes = Index(segments.ends[voters], index.metric, index.progress), classes[voters]

    def prevailing(points: Floats, owners: Ints) -> Ints:
        votes = 2 * affinity(index, classes, width, points, eps)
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


@lean
def _count(tree: Tree, walk: Walk, classes: Ints, points: Floats, eps: float, counts: Ints) -> None:
    for row in range(len(points)):
        x, y, walk.nodes[0], height = points[row, 0], points[row, 1], len(tree.spans) - 1, 1
        while height:
            height -= 1
            node = walk.nodes[height]
            if node >= len(tree.lines):
                _missing(tree.boxes, tree.blocks[node], x, y, 1.001 * eps, walk.gaps)
                height = stacked(walk, height, tree.blocks[node], 0.0)
                continue
            _squared_gaps(tree.lines, node, x, y, walk.gaps)
            near = within(walk.gaps, eps * eps)
            while near:
                counts[row, classes[FAN * node + lowest_bit(near)]] += 1
                near &= near - 1


@lean
def _squared_gaps(lines: Floats, leaf: int, x: float, y: float, gaps: Floats) -> None:
    for k in range(FAN):
        east, north = lines[leaf, 2, k] - lines[leaf, 0, k], lines[leaf, 3, k] - lines[leaf, 1, k]
        dx, dy = x - lines[leaf, 0, k], y - lines[leaf, 1, k]
        share = less(greater((dx * east + dy * north) / (east * east + north * north), 0.0), 1.0)
        gaps[k] = (dx - share * east) ** 2 + (dy - share * north) ** 2


@lean
def _missing(boxes: Floats, block: int, x: float, y: float, eps: float, gaps: Floats) -> None:
    """Above 0 for each node of a block that has no segment within `eps` of a point.

    At any share of their way, its segments are in the box at that share between their starts' box and their ends'.
    Each of its sides admits the point for a range of shares, and these must overlap.
    """
    for k in range(FAN):
        shares = _admitted(boxes[block, 0, 0, k] - x - eps, boxes[block, 0, 2, k] - x - eps, 0.0, 1.0)
        shares = _admitted(boxes[block, 0, 1, k] - y - eps, boxes[block, 0, 3, k] - y - eps, *shares)
        shares = _admitted(x - eps - boxes[block, 1, 0, k], x - eps - boxes[block, 1, 2, k], *shares)
        shares = _admitted(y - eps - boxes[block, 1, 1, k], y - eps - boxes[block, 1, 3, k], *shares)
        gaps[k] = shares[0] - shares[1]


@inlined
def _admitted(before: float, after: float, enters: float, leaves: float) -> tuple[float, float]:
    """Narrow a range of shares to those at which a value that runs from `before` to `after` is at most 0."""
    crossing = before / (before - after)
    first = 0.0 if before <= 0 else crossing if after <= 0 else 2.0
    return greater(enters, first), less(leaves, crossing if after > 0 else 1.0)
