"""The memory and time that a trial will take, worked out before they are spent. It needs no compiled kernel."""

from dataclasses import dataclass

import numpy as np

from wayfold import settings
from wayfold.errors import WayfoldError
from wayfold.methods.ib.parameters import DensityParameters
from wayfold.tracks import Tracks

EXACT_LIMIT = 250_000
USUAL_LEAVES, FEWEST_LEAVES = 20_000, 1000
# The densities, the merging kernel's copy of them, and its sketches and candidates.
BYTES_PER_VALUE, BYTES_PER_LEAF = 28, 7000
BYTES_PER_TRAJECTORY = 600  # Its id, object, leaf and result.
LEAF_SPREAD = 2.0  # A summarising leaf has this many times the non-zero values of a trajectory.
VALUES_IN_A_PART, ROWS_IN_A_PART = 2**23, (250, 4096)
FEWEST_PARTS = 8
KERNEL_WIDTH = 5.0  # In bandwidths, as far as its probabilities are kept.
USUAL_BANDWIDTH = 1.4
# On two cores.
SECONDS_PER_FIX = 3e-7
MERGING_SECONDS = (6e-5, 3e-7)  # For each leaf, and for each of its values.
SUMMARISING_SECONDS = (3e-5, 8e-8)  # For each trajectory, and for each of its values.


@dataclass(frozen=True)
class Workload:
    """`values` is the mean count of a trajectory's non-zero probabilities, among the grid's `bins`."""

    trajectories: int
    fixes: int
    values: float
    bins: int

    @property
    def part_size(self) -> int:
        """The trajectories that a worker takes at a time."""
        return int(
            np.clip(min(VALUES_IN_A_PART / self.values, self.trajectories / FEWEST_PARTS), *ROWS_IN_A_PART)
        )

    def gigabytes(self, leaves: int | None) -> float:
        """On the worker that merges. Without `leaves`, the trial is exact."""
        if leaves is None:
            return self.trajectories * (BYTES_PER_VALUE * self.values + BYTES_PER_LEAF) / 1e9
        merging = max(leaves, self.part_size) * (BYTES_PER_VALUE * self._leaf_values + BYTES_PER_LEAF)
        return (merging + self.trajectories * BYTES_PER_TRAJECTORY) / 1e9

    def seconds(self, leaves: int | None) -> float:
        reading = self.fixes * SECONDS_PER_FIX
        if leaves is None:
            return reading + self.trajectories * float(np.dot(MERGING_SECONDS, [1, self.values]))
        summarising = self.trajectories * np.dot(SUMMARISING_SECONDS, [1, self.values])
        return float(3 * reading + summarising + leaves * np.dot(MERGING_SECONDS, [1, self._leaf_values]))

    def choices(self, asked: int | None) -> list[int | None]:
        """The leaves to merge, the best choice first. None is exact."""
        if asked is not None:
            return [asked if asked < self.trajectories else None]
        counts = np.geomspace(USUAL_LEAVES, FEWEST_LEAVES, 6).round(-2).astype(int).tolist()
        exact: list[int | None] = [None] if self.trajectories <= EXACT_LIMIT else []
        return exact + [count for count in counts if count < self.trajectories]

    def leaves(self, asked: int | None) -> int | None:
        """The first of the choices that fits in memory."""
        choices, usable = self.choices(asked), settings.usable_memory()
        for choice in choices:
            if self.gigabytes(choice) <= usable:
                return choice
        fewer = "fewer leaves, " if asked else ""
        raise WayfoldError(
            f"This trial would take about {self.gigabytes(choices[-1]):.3g} GB of memory, and the worker may use "
            f"{usable:.3g}. Choose {fewer}fewer bins, a narrower bandwidth or attribute=location, or take a part of "
            f"the data with `wayfold prepare`. If the worker has more, say so with {settings.MEMORY_GB}."
        )

    @property
    def _leaf_values(self) -> float:
        return min(LEAF_SPREAD * self.values, self.bins)


def likely_values(tracks: Tracks, parameters: DensityParameters) -> float:
    """A guess at `Workload.values` from a sample: a band as wide as the kernel, across each trajectory's box."""
    columns, rows, directions, speeds = parameters.shape
    width, across = KERNEL_WIDTH * (parameters.bandwidth or USUAL_BANDWIDTH), 0.0
    for values in (tracks.x, tracks.y):
        low, high = np.quantile(values, [0.005, 0.995])
        held, starts = np.clip(values, low, high), tracks.offsets[:-1]
        spans = np.maximum.reduceat(held, starts) - np.minimum.reduceat(held, starts)
        across += columns * spans.mean() / (high - low or 1)
    return float(min((across + width) * width, columns * rows) * directions * min(speeds, 4 * width))
