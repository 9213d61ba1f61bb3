"""The memory that a trial will take, worked out before it is spent."""

import os

from wayfold import settings
from wayfold.errors import WayfoldError
from wayfold.methods.ib.densities import estimate
from wayfold.methods.ib.grid import Grid
from wayfold.methods.ib.parameters import DensityParameters
from wayfold.tracks import Tracks
from wayfold.tracks.resample import sample

# The densities, the merging kernel's copy of them, and its sketches and candidates.
BYTES_PER_VALUE, BYTES_PER_TRAJECTORY = 28, 7000
SAMPLE = 64
USABLE_SHARE = 0.8


def needed_gigabytes(tracks: Tracks, parameters: DensityParameters, grid: Grid) -> float:
    some = estimate(tracks.take(sample(len(tracks), SAMPLE, 0)), parameters, grid).matrix
    return float(len(tracks) * (BYTES_PER_VALUE * some.nnz / some.shape[0] + BYTES_PER_TRAJECTORY) / 1e9)


def require_room(tracks: Tracks, parameters: DensityParameters, grid: Grid) -> None:
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    usable = settings.number(settings.MEMORY_GB) or USABLE_SHARE * machine
    if (needed := needed_gigabytes(tracks, parameters, grid)) > usable:
        raise WayfoldError(
            f"This trial would take about {needed:.3g} GB of memory, and the worker may use {usable:.3g}. Choose fewer "
            "bins, a narrower bandwidth or attribute=location, or take a part of the data with `wayfold prepare`."
        )
