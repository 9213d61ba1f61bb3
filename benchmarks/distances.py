"""Times the distances and OPTICS, beside traj-dist-rs and scikit-learn on the same threads.

    python -m benchmarks.distances [pairwise] [optics] [large]

WAYFOLD_BENCH_SCALE=0.1 makes every input smaller, for a quick look. The targets are for the full size.
"""

import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from time import perf_counter

import numpy as np
import sklearn
from scipy.spatial.distance import squareform
from sklearn.cluster import OPTICS
from sklearn.metrics import adjusted_rand_score

from benchmarks import traj_dist
from benchmarks.machine import SCALE, gigabytes
from benchmarks.measuring import Line, report, timed, within
from benchmarks.scenes import Recipe, curves, with_strays
from tests.conftest import load, scratch_home
from wayfold import connect
from wayfold.arrays import Floats, Ints
from wayfold.kernels import thread_count
from wayfold.methods.density.clustering import optics
from wayfold.methods.distances import pairwise
from wayfold.tracks import Tracks
from wayfold.tracks.scenes import Scene


def walks(count: int, fewest: int, most: int) -> list[Floats]:
    rng = np.random.default_rng(0)
    sizes = rng.integers(fewest, most + 1, max(round(count * SCALE), 16))
    return [
        10 * rng.normal(size=2) + np.cumsum(rng.normal(rng.normal(0, 0.5, 2), 1, (size, 2)), axis=0)
        for size in sizes
    ]


def routes(count: int, kinds: int, skew: float) -> tuple[Tracks, Ints]:
    """Trajectories of 8 to 60 fixes on routes that cross, and the routes of all but the last tenth, which stray."""
    count = round(count * SCALE)
    tracks, labels = Recipe(curves, kinds, round(0.9 * count), 12, skew=skew).make()
    return with_strays(tracks, (count - len(tracks)) / len(tracks)), labels


def all_pairs() -> Iterator[Line]:
    """pairwise against traj-dist-rs, from a list of arrays to the condensed matrix."""
    for paths in (walks(1000, 20, 40), walks(96, 200, 400)):
        fixes = np.mean([len(path) for path in paths])
        for distance in traj_dist.NAMES:
            pairwise(paths[:2], distance)
            ours, seconds = timed(partial(pairwise, paths, distance), 3)
            theirs, peer_seconds = traj_dist.pdist(paths, distance)
            error, ratio = float(np.max(np.abs(ours - theirs))), peer_seconds / seconds
            yield (
                f"{distance}, {len(paths):,} tracks of {fixes:.0f} fixes, {thread_count()} threads: "
                f"{seconds:.3f} s against {peer_seconds:.2f} s, {ratio:.1f} times as fast (target 5); "
                f"they differ by {error:.0e}",
                ratio >= 5 and error <= 1e-6,
            )


def ordering() -> Iterator[Line]:
    """OPTICS in memory against traj-dist-rs and scikit-learn. Wayfold chooses eps and the cut; they are told them."""
    # Of the four, DTW is the quickest for the peer. scikit-learn's walk is serial, so it is given no n_jobs.
    tracks, _ = routes(10_000, 50, 5)
    paths = np.split(np.column_stack([tracks.x, tracks.y]), tracks.offsets[1:-1])
    optics(paths[:200], "dtw", sample=100)
    found, seconds = timed(partial(optics, paths, "dtw"), 3)
    chosen, plot = found.parameters, found.ordering.plot
    distances, measuring = traj_dist.pdist(paths, "dtw")
    start = perf_counter()
    matrix = squareform(distances)
    settings = {"min_samples": chosen.min_pts, "max_eps": chosen.eps, "eps": chosen.cut}
    # Otherwise it checks the whole matrix again for each trajectory, which takes it many times as long.
    with warnings.catch_warnings(action="ignore"), sklearn.config_context(assume_finite=True):
        theirs = OPTICS(metric="precomputed", cluster_method="dbscan", **settings).fit(matrix)
    peer_seconds = measuring + perf_counter() - start
    cores = plot.core <= chosen.cut
    same = (
        np.array_equal(plot.order, theirs.ordering_)
        and np.allclose(plot.reach, theirs.reachability_, rtol=0, atol=1e-6)
        and np.allclose(plot.core, theirs.core_distances_, rtol=0, atol=1e-6)
        and adjusted_rand_score(found.labels[cores], theirs.labels_[cores]) == 1
    )
    yield (
        f"dtw, {len(plot):,} trajectories, {thread_count()} threads: {seconds:.2f} s against {peer_seconds:.1f} s "
        f"({measuring:.1f} s of it distances), {peer_seconds / seconds:.0f} times as fast (target 20); "
        f"order, reachability and clusters {'agree' if same else 'differ'}",
        same and len(plot) == len(paths) and peer_seconds >= 20 * seconds,
    )
    for distance in ("checkpoints", "frechet", "hausdorff", "sspd"):
        optics(paths[:200], distance)
        yield f"{distance}: {timed(partial(optics, paths, distance))[1]:.2f} s", True


def large() -> Iterator[Line]:
    """Whole runs on private services, from queueing to the stored result."""
    tracks, labels = routes(100_000, 100, 100)
    timed_tracks = Tracks(tracks.x, tracks.y, tracks.offsets, tracks.measures)
    with scratch_home() as home:
        db = connect(home)
        small, name = load(db, Scene(timed_tracks.between(0, 200))), load(db, Scene(timed_tracks))
        for distance in ("checkpoints", "dtw"):
            db.run("optics", small, distance=distance, sample=100)
            worker = db.status().worker_pid
            memory = [gigabytes(worker)]
            with ThreadPoolExecutor(1) as pool:
                running = pool.submit(timed, partial(db.run, "optics", name, distance=distance))
                while wait([running], 0.1).not_done:
                    memory.append(gigabytes(worker))
            run, seconds = running.result()
            yield within(f"{distance}, {len(tracks):,} trajectories", seconds, 120)
            found = db.sql(f"SELECT cluster FROM assignments WHERE run = '{run.name}' ORDER BY leaf")[
                "cluster"
            ]
            yield (
                f"  {run.metrics['clusters']:.0f} clusters for 100 routes, "
                f"ARI {adjusted_rand_score(labels, found[: len(labels)]):.3f}; "
                f"the worker's processes went from {memory[0]:.2f} GB to at most {max(memory):.2f} GB (target 2)",
                max(memory) <= 2,
            )


if __name__ == "__main__":
    report({"pairwise": all_pairs, "optics": ordering, "large": large}, __doc__)
