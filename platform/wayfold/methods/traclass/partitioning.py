"""Cutting trajectories into straight segments by minimum description length."""

import math

import numpy as np

from wayfold.arrays import Bools, Floats, Ints
from wayfold.kernels import kernel, map_ranges
from wayfold.methods.traclass.segments import Segments, lengths_of, parts
from wayfold.progress import Progress, silent
from wayfold.tracks import Tracks
from wayfold.tracks.measure import step_lengths
from wayfold.tracks.ragged import offsets_of

UNITS_PER_STEP = 16
LONGEST_STEPS = 256
TRAJECTORIES_PER_TASK = 2048


def unit_for(tracks: Tracks) -> float:
    """A share of the median step that moves, which makes the cuts the same at any scale."""
    steps = step_lengths(tracks)
    return float(np.median(steps[steps > 0])) / UNITS_PER_STEP if steps.any() else 1.0


def partition(
    tracks: Tracks, unit: float, advantage: float, min_length: float = 0, progress: Progress = silent
) -> Segments:
    """The segments of planar tracks. A trajectory that never moves has none."""
    moved = step_lengths(tracks) > 0
    moved[tracks.offsets[:-1]] = True
    moving = tracks.at(np.flatnonzero(moved), offsets_of(moved)[tracks.offsets])
    cuts = np.zeros(len(moving.x), bool)

    def mark(start: int, stop: int) -> None:
        _mark_cuts(moving.x, moving.y, moving.offsets[start : stop + 1], float(unit), float(advantage), cuts)

    count = len(tracks)
    map_ranges(mark, count, TRAJECTORIES_PER_TASK, progress=lambda done: progress("partition", done / count))
    x, y, owners = moving.x[cuts], moving.y[cuts], moving.owners[cuts]
    ends = np.column_stack([x[:-1], y[:-1], x[1:], y[1:]])
    lengths = lengths_of(ends)
    return Segments(ends, owners[1:])[(owners[1:] == owners[:-1]) & (lengths >= min_length) & (lengths > 0)]


@kernel()
def merged_bits(x: Floats, y: Floats, start: int, stop: int, unit: float) -> float:
    """The cost of describing the fixes `start` to `stop` by their chord and their departures from it.

    The sum of logarithms is taken as the logarithm of a product.
    """
    length = math.sqrt((x[stop] - x[start]) ** 2 + (y[stop] - y[start]) ** 2)
    if length == 0:
        return np.inf
    chord, scale = (x[start], y[start], x[stop], y[stop], length), 1 / (length * unit)
    bits, product = 0.0, max(1.0, length / unit)
    for i in range(start, stop):
        step = math.sqrt((x[i + 1] - x[i]) ** 2 + (y[i + 1] - y[i]) ** 2)
        across, _, turn = parts(chord, (x[i], y[i], x[i + 1], y[i + 1], step), True)
        product *= max(1.0, across * scale) * max(1.0, turn * scale)
        if product > 1e150:
            bits, product = bits + math.log2(product), 1.0
    return bits + math.log2(product)


@kernel()
def _mark_cuts(x: Floats, y: Floats, offsets: Ints, unit: float, advantage: float, cuts: Bools) -> None:
    for row in range(len(offsets) - 1):
        start, last, kept = offsets[row], offsets[row + 1] - 1, 0.0
        cuts[start] = cuts[last] = True
        for stop in range(start + 1, last + 1):
            step = math.sqrt((x[stop] - x[stop - 1]) ** 2 + (y[stop] - y[stop - 1]) ** 2)
            bits = math.log2(max(1.0, step / unit))
            kept += bits
            steps = stop - start
            if steps > LONGEST_STEPS or (
                steps > 1 and merged_bits(x, y, start, stop, unit) > kept + advantage
            ):
                start, kept = stop - 1, bits
                cuts[start] = True
