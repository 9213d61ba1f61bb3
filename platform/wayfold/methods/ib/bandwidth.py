"""Choosing the bandwidth from the data. `docs/defaults.md` gives the reasons."""

import numpy as np

from wayfold.methods import cuts
from wayfold.methods.hierarchy import Hierarchy
from wayfold.methods.ib.densities import estimate
from wayfold.methods.ib.grid import Grid, accompanied
from wayfold.methods.ib.merging import agglomerate
from wayfold.methods.ib.parameters import DensityParameters
from wayfold.tracks import Tracks
from wayfold.tracks.resample import sample, thinned

LADDER = (4.0, 2.8, 2.0, 1.4, 1.0, 0.7, 0.5)
WIDEST_WITHOUT_A_GAP = 2.0
STOUT = 4.0  # An elongation.
NEIGHBOURLY_LOSS = 0.05  # In nats, for trajectories of weight 1.
BEYOND_DOUBT = 3 * cuts.STANDS_OUT
AS_CLEAR = 0.8  # A narrower kernel gives sparser rows and more detail, so it wins a near tie.
AS_CLEAR_IF_FINER = 2 / 3
SAMPLE_TRAJECTORIES = 500
SAMPLE_FIXES = 100_000
SAMPLE_BINS = 2**23  # Over all its trajectories. On a very fine grid the sample is smaller.


def settled[P: DensityParameters](tracks: Tracks, parameters: P, *, threads: int | None = None) -> P:
    """The parameters with a bandwidth: their own, or else one chosen from the data.

    Across a long, thin extent the cells are tiny. That parts close lanes, but also shreds a single one. So where it
    shows no clusters, stouter cells are tried.
    """
    if parameters.bandwidth is not None:
        return parameters
    some = tracks.take(sample(len(tracks), SAMPLE_TRAJECTORIES, 0))
    some = accompanied(thinned(some, len(some.x) // SAMPLE_FIXES + 1))
    grid = Grid.fit(some, parameters)
    bandwidth, is_clear = _clearest(some, parameters, grid, threads)
    if not is_clear and parameters.elongation is None and grid.rows > 1 and grid.elongation > STOUT:
        stouter = parameters.model_copy(update={"elongation": STOUT})
        other, is_clear = _clearest(some, stouter, Grid.fit(some, stouter), threads)
        if is_clear:
            parameters, bandwidth = stouter, other
    return parameters.model_copy(update={"bandwidth": bandwidth})


def _clearest(
    some: Tracks, parameters: DensityParameters, grid: Grid, threads: int | None
) -> tuple[float, bool]:
    """Cluster a sample at narrowing bandwidths, and take the one at which the clusters are clearest.

    Only those count at which neighbouring trajectories overlap. If no cut stands out, it is the narrowest
    of them. Also says whether one does. The result depends on neither the cut asked for nor the threads.
    """
    some = some.take(sample(len(some), SAMPLE_BINS // grid.size + 16, 0))
    strongest: dict[float, cuts.Cut] = {}
    for bandwidth in LADDER:
        hierarchy = _rehearse(some, parameters, grid, bandwidth, threads)
        if strongest and not _neighbours_overlap(hierarchy):
            break
        strongest[bandwidth] = max(cuts.suggestions(hierarchy).cuts, key=_evidence)
    best = max(strongest.values(), key=_evidence)
    if not best.stands_out:
        return min(*strongest, WIDEST_WITHOUT_A_GAP), False
    return min(bandwidth for bandwidth, cut in strongest.items() if _rivals(cut, best)), True


def _evidence(cut: cuts.Cut) -> float:
    return min(cut.strength, BEYOND_DOUBT)


def _rivals(cut: cuts.Cut, best: cuts.Cut) -> bool:
    """Whether a cut is about as clear as the best. A finer one needs less: the best may have blurred it."""
    finer = cut.stands_out and cut.clusters > best.clusters
    return _evidence(cut) >= (AS_CLEAR_IF_FINER if finer else AS_CLEAR) * _evidence(best)


def _rehearse(
    tracks: Tracks, parameters: DensityParameters, grid: Grid, bandwidth: float, threads: int | None
) -> Hierarchy:
    """A kernel several cells wide is tried as one cell of a coarser grid, which is far cheaper."""
    bins = min(max(round(parameters.bins / bandwidth), 2), parameters.bins)
    coarse = parameters.model_copy(update={"bins": bins, "bandwidth": bandwidth * bins / parameters.bins})
    return agglomerate(
        estimate(tracks, coarse, grid.divided(coarse), threads=threads).matrix, threads=threads
    )


def _neighbours_overlap(hierarchy: Hierarchy) -> bool:
    """The median merge joins two or three trajectories, so its loss says how far apart neighbours are."""
    return hierarchy.leaves < 2 or bool(np.median(hierarchy.losses) * hierarchy.leaves <= NEIGHBOURLY_LOSS)
