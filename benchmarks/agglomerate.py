"""Times the Information Bottleneck kernels on generated trajectories.

python -m benchmarks.agglomerate [vlfeat] [scale] [backtracking] [crowds]
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.special import entr

from benchmarks import vlfeat
from benchmarks.machine import peak_gigabytes
from benchmarks.measuring import Line, report, timed
from wayfold.kernels import thread_count
from wayfold.methods.ib import agglomerate, branch, candidates
from wayfold.methods.ib.densities import estimate
from wayfold.methods.ib.leaves import Matrix
from wayfold.methods.ib.parameters import DensityParameters
from wayfold.tracks import Tracks
from wayfold.tracks.scenes import city_trips, crossroads

Attribute = Literal["location", "route"]

SCENES = {"crossroads": crossroads, "city trips": city_trips}


def densities_of(tracks: Tracks, attribute: Attribute) -> Matrix:
    return estimate(tracks, DensityParameters(attribute=attribute, bins=32, bandwidth=1.0)).matrix


def information(densities: Matrix) -> float:
    """I(X;Y) of equally weighted sparse rows."""
    n, mean, within = densities.shape[0], np.zeros(densities.shape[1]), 0.0
    for start in range(0, n, 1000):
        rows = densities[start : start + 1000].astype(np.float64)
        mean += rows.sum(axis=0) / n
        within += entr(rows.data).sum() / n
    return float(entr(mean).sum() - within)


def warm_up() -> None:
    rows = np.eye(3)
    hierarchy = agglomerate(rows)
    candidates(rows, hierarchy)
    branch(rows, hierarchy, 1, 0, 2)


def against_vlfeat() -> Iterator[Line]:
    """2,000 densities of 1,024 bins, the same dense table for both. Target: 500 times as fast."""
    if not vlfeat.installed():
        yield "VLFeat is missing. On Debian: apt-get install libvlfeat-dev", False
        return
    for name, scene in SCENES.items():
        rows = densities_of(scene(2000, 0).tracks, "location").toarray().astype(np.float64)
        rows /= rows.sum(axis=1, keepdims=True)  # VLFeat takes a row's sum for its weight.
        (merges, losses), theirs = timed(partial(vlfeat.aib, rows))
        hierarchy, ours = timed(partial(agglomerate, rows), 9)
        _, alone = timed(partial(agglomerate, rows, threads=1), 9)
        same = np.array_equal(merges, hierarchy.linkage[:, :2])
        text = (
            f"{name}: VLFeat {theirs:.1f} s, Wayfold {ours:.3f} s, {theirs / ours:,.0f} times as fast "
            f"({theirs / alone:,.0f} on one thread); {'the same' if same else 'DIFFERENT'} merges, "
            f"losses within {np.abs(losses - hierarchy.losses).max():.0e}"
        )
        yield text, same and theirs / ours >= 500


def _large(name: str, attribute: Attribute) -> Line:
    warm_up()
    densities = densities_of(SCENES[name](100_000, 0).tracks, attribute)
    hierarchy, seconds = timed(partial(agglomerate, densities))
    peak = peak_gigabytes()
    _, listing = timed(partial(candidates, densities, hierarchy))
    error = abs(hierarchy.information - information(densities))
    text = (
        f"{name}, {attribute}: {seconds:.1f} s, peak {peak:.2f} GB with the input, "
        f"losses sum to I(X;Y) within {error:.0e}; candidates {listing:.1f} s"
    )
    return text, error < 1e-9 and (attribute != "location" or (seconds <= 60 and peak <= 3))


def at_scale() -> Iterator[Line]:
    """100,000 densities, each set in a process of its own. Target for location: 60 s and 3 GB."""
    for attribute in ("location", "route"):
        for name in SCENES:
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                yield process.submit(_large, name, attribute).result()


def backtracking() -> Iterator[Line]:
    """10,000 route densities. Target: a branch 500 steps from the end in 0.4 s."""
    for name, scene in SCENES.items():
        densities, step = densities_of(scene(10_000, 0).tracks, "route"), 9500
        hierarchy, merging = timed(partial(agglomerate, densities), 3)
        found, listing = timed(partial(candidates, densities, hierarchy), 3)
        first, second = np.column_stack([found.left[step - 1], found.right[step - 1]])[:2].tolist()
        _, branching = timed(partial(branch, densities, hierarchy, step, *second), 5)
        same = np.array_equal(branch(densities, hierarchy, step, *first).linkage, hierarchy.linkage)
        text = f"{name}: agglomerate {merging:.2f} s, candidates {listing:.2f} s, branch {branching:.3f} s"
        yield text, same and branching <= 0.4


def _with_parked(jitter: float) -> Matrix:
    """2,000 trips, and 8,000 vehicles parked at three spots with fixes that wander by `jitter` metres."""
    trips, random = city_trips(2000, 0).tracks, np.random.default_rng(0)
    spots = random.normal(0, 2000, (3, 1, 2))[random.integers(0, 3, 8000)]
    moving = np.split(np.column_stack([trips.x, trips.y]), trips.offsets[1:-1])
    parked = spots + random.normal(0, jitter, (8000, 10, 2))
    return densities_of(Tracks.from_arrays([*moving, *parked]), "location")


def crowds() -> Iterator[Line]:
    """Rows that are hard to tell apart."""
    cases: dict[str, Callable[[], Matrix]] = {
        "10,000, most of them identical": lambda: _with_parked(0),
        "10,000, most of them parked to within 1 cm": lambda: _with_parked(0.01),
        "10,000, most of them parked to within 3 m": lambda: _with_parked(3),
        "10,000 disjoint": lambda: sparse.eye_array(10_000, format="csr"),
        "2,000 of pure noise": lambda: sparse.csr_array(
            np.random.default_rng(0).dirichlet([0.1] * 1024, 2000)
        ),
    }
    for name, make in cases.items():
        densities = make()
        hierarchy, merging = timed(partial(agglomerate, densities))
        _, listing = timed(partial(candidates, densities, hierarchy))
        right = abs(hierarchy.information - information(densities)) < 1e-9
        yield f"{name}: agglomerate {merging:.2f} s, candidates {listing:.2f} s", right


PARTS = {"vlfeat": against_vlfeat, "scale": at_scale, "backtracking": backtracking, "crowds": crowds}


if __name__ == "__main__":
    print(f"{thread_count()} threads; the kernels were ready in {timed(warm_up)[1]:.1f} s")
    report(PARTS, __doc__)
