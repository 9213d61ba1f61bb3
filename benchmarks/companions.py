"""Times the search for companions and a monitor, and scores the search on labelled pedestrians.

    [WAYFOLD_BENCH_SCALE=0.1] python -m benchmarks.companions [engines] [scenes] [trial] [monitor] [pedestrians]

The scale shortens the scenes, which always have 10,000 objects. The pedestrians need WAYFOLD_TEST_DATA.
"""

import json
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from http.client import HTTPConnection
from multiprocessing import get_context
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from benchmarks.machine import SCALE, peak_gigabytes, public_data
from benchmarks.measuring import Line, report, timed
from tests.conftest import scratch_home
from tests.methods.companions.plain import pair_score
from wayfold import connect
from wayfold.client.demo import as_frame
from wayfold.files.times import iso_text
from wayfold.kernels import thread_count
from wayfold.methods.companions.defaults import chosen, rules_of
from wayfold.methods.companions.groups import Groups
from wayfold.methods.companions.parameters import CompanionParameters
from wayfold.methods.companions.search import search
from wayfold.methods.companions.snapshots import MICROSECONDS, Fixes
from wayfold.tracks import Tracks
from wayfold.tracks.scenes import Scene

OBJECTS, SNAPSHOTS = 10_000, max(round(1440 * SCALE), 30)
COMPARED = max(SNAPSHOTS // 10, 15)  # The snapshots that the engines which compare all pairs are given.
RULES = {"eps": 20, "interval": 10, "min_size": 3}
EPOCH = 1_700_000_000


def parties(
    snapshots: int, side: float = 50_000, sizes: tuple[int, int] = (3, 7), geographic: bool = False
) -> Tracks:
    """Parties that circle at 5 m/s in a square. Each member has a clock of its own, and strays now and then."""
    rng = np.random.default_rng(0)
    party = rng.permutation(
        np.repeat(np.arange(OBJECTS), rng.integers(*sizes, OBJECTS, endpoint=True))[:OBJECTS]
    )
    east, north, radius, phase = rng.uniform([0, 0, 200, 0], [side, side, 600, 7], (OBJECTS, 4))[party].T
    delay, pace, mood = rng.uniform([0, 2e-4, 0], [10, 6e-4, 7], (OBJECTS, 3)).T
    place = rng.normal(0, 4, (OBJECTS, 2)) @ [1, 1j]
    x, y, t = np.empty((3, OBJECTS, snapshots + 1))
    for i in range(OBJECTS):
        t[i] = (10 * np.arange(snapshots + 1) + delay[i]).round(3)
        away = np.maximum(np.sin(pace[i] * t[i] + mood[i]) - 0.995, 0) * 30_000
        at = radius[i] * np.exp(1j * (5 * t[i] / radius[i] + phase[i])) + place[i] + away
        x[i], y[i] = east[i] + at.real, north[i] + at.imag
    if geographic:
        x, y, t = 4 + x / 68_700, 52 + y / 111_300, t + EPOCH
    return Tracks(x.ravel(), y.ravel(), np.arange(OBJECTS + 1) * (snapshots + 1), t.ravel(), geographic)


def searched(tracks: Tracks, threads: int | None = None, **values: Any) -> Groups:
    """All that a run computes between reading the tracks and having the groups."""
    fixes = Fixes.of(tracks)
    return search(fixes, rules_of(chosen(fixes, CompanionParameters(**RULES | values)), threads)).groups


def each_snapshot(tracks: Tracks, repeats: int = 1, **values: Any) -> tuple[Groups, float]:
    """The groups, and the milliseconds for each snapshot once the kernels are compiled."""
    searched(tracks.between(0, 200), **values)
    groups, seconds = timed(partial(searched, tracks, **values), repeats)
    return groups, 1000 * seconds / (tracks.sizes[0] - 1)


def scipy_clustering(tracks: Tracks) -> float:
    """Milliseconds for a snapshot that is already interpolated, with the tree options that are fastest here."""

    def cluster(points: Any) -> None:
        pairs = KDTree(points, balanced_tree=False, compact_nodes=False).query_pairs(
            RULES["eps"], output_type="ndarray"
        )
        connected_components(
            coo_array((np.ones(len(pairs), bool), pairs.T), (OBJECTS, OBJECTS)), directed=False
        )

    first = int(tracks.t.min()) // 10 + 1
    times = np.linspace(first, first + tracks.sizes[0] - 2, 30).astype(np.int64) * 10 * MICROSECONDS
    snapshots = Fixes.of(tracks).at(np.arange(OBJECTS), times, 50 * MICROSECONDS)[
        :, :, : 2 + tracks.geographic
    ]
    return 1000 * float(np.median([timed(partial(cluster, points.copy()))[1] for points in snapshots]))


def same(a: Groups, b: Groups) -> bool:
    return all(map(np.array_equal, vars(a).values(), vars(b).values(), strict=True))


def peak_of_a_search() -> float:
    searched(parties(SNAPSHOTS))
    return peak_gigabytes()


def engines() -> Iterator[Line]:
    """10,000 objects in groups of about 5. Times include interpolation, and are for each snapshot."""
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        peak = fresh.submit(peak_of_a_search).result()
    yield f"peak memory of a process that makes and searches the scene: {peak:.2f} GB (target 1 GB)", peak < 1
    tracks = parties(SNAPSHOTS)
    peer = scipy_clustering(tracks)
    yield f"SciPy's k-d tree and components, the clustering alone: {peer:.2f} ms", True
    for threads in sorted({1, thread_count()}):
        groups, own = each_snapshot(tracks, 3, threads=threads)
        found = f"{SNAPSHOTS:,} snapshots, {len(groups):,} groups, threads={threads}"
        yield f"ordering, {found}: {own:.2f} ms, {peer / own:.1f} times as fast (target 2)", peer >= 2 * own
    others, buddy = each_snapshot(tracks, engine="buddy")
    yield f"buddy, {SNAPSHOTS:,} snapshots: {buddy:.2f} ms, the same groups", same(others, groups)
    tracks = parties(COMPARED)
    groups = searched(tracks)
    others, smart = each_snapshot(tracks, engine="smart")
    yield f"smart, the first {COMPARED} snapshots: {smart:.1f} ms, the same groups", same(others, groups)
    others, plain = each_snapshot(tracks, engine="intersection")
    yield (
        f"intersection, the first {COMPARED} snapshots: {plain:.1f} ms, the same groups",
        same(others, groups),
    )
    ratios = f"smart {plain / smart:.1f}, buddy {plain / buddy:.1f}, ordering {plain / own:.0f} (target 50)"
    yield f"times as fast as intersection: {ratios}", plain >= 50 * own


def scenes() -> Iterator[Line]:
    """Other scenes and settings, a quarter as long: the default engine and SciPy's clustering, for each snapshot."""
    for title, shape, values in [
        ("sparse: all alone, in 500 km", {"side": 500_000, "sizes": (1, 1)}, {}),
        ("dense: groups of 5, in 2 km", {"side": 2000}, {}),
        ("dense: groups of 200", {"sizes": (150, 250)}, {}),
        ("in degrees", {"geographic": True}, {}),
        ("strict mode", {}, {"mode": "strict"}),
        ("min_pts=4", {}, {"min_pts": 4}),
    ]:
        # Groups of 200 that keep changing would pass the limit on members in a longer scene.
        tracks = parties(SNAPSHOTS // 4, **shape)
        groups, own = each_snapshot(tracks, **values)
        yield (
            f"{title}: {own:.2f} ms for {len(groups):,} groups; SciPy {scipy_clustering(tracks):.2f} ms",
            True,
        )


def trial() -> Iterator[Line]:
    """A whole run on the first scene, from PostGIS to stored groups with their paths."""
    with scratch_home() as home:
        db = connect(home)
        tracks = parties(SNAPSHOTS)
        db.ingest(as_frame(Scene(tracks.between(0, 50))), name="few")
        db.run("companions", "few")
        db.ingest(as_frame(Scene(tracks)), name="parties")
        run = db.run("companions", "parties", **RULES)
    stages = ", ".join(
        f"{name[8:]} {value:.1f}" for name, value in run.metrics.items() if name.startswith("seconds_")
    )
    yield (
        f"{len(tracks.x):,} fixes, {run.metrics['groups']:,.0f} groups: {run.seconds:.1f} s ({stages})",
        True,
    )


def monitor() -> Iterator[Line]:
    """One sender posts the fixes of 10,000 objects, with ISO times and degrees, and waits for each answer."""
    tracks = parties(max(round(100 * SCALE), 30) - 1, geographic=True)
    tracks = replace(tracks, x=tracks.x.round(6), y=tracks.y.round(6))
    fixes = as_frame(Scene(tracks)).sort("t").rename({"x": "lon", "y": "lat"})
    fixes, expected = fixes.with_columns(t=iso_text(fixes["t"].to_numpy())), len(searched(tracks))
    with scratch_home() as home:
        db = connect(home)
        address, token = str(db.up().web_url).removeprefix("http://").split("/?token=")
        server = HTTPConnection(address)

        def post(name: str, body: bytes) -> None:
            server.request("POST", f"/api/monitors/{name}/fixes", body, {"Authorization": f"Bearer {token}"})
            if "error" in (answer := json.load(server.getresponse())):
                raise SystemExit(answer["error"])

        post(db.start_monitor("warm", **RULES).name, fixes[:100_000].write_csv().encode())
        for size, form in [(10_000, "csv"), (50_000, "csv"), (50_000, "ndjson")]:
            name = db.start_monitor(f"{form}-{size}", **RULES).name
            bodies = [getattr(part, f"write_{form}")().encode() for part in fixes.iter_slices(size)]
            rate = len(fixes) / sum(timed(partial(post, name, body))[1] for body in bodies)
            right = db.stop_monitor(name).ended == expected
            text = f"{form} in batches of {size:,}: {rate:,.0f} fixes a second (target 100,000), {expected:,} groups"
            yield text, right and rate >= 100_000


def pedestrians() -> Iterator[Line]:
    """F1 over the pairs that walk together in eth, zara01 and zara02, as labelled by Pellegrini and by Lerner et al."""
    folder = public_data("groups")
    for values in ({}, {"eps": "1.2m", "min_duration": "6s"}, {"eps": "1.4m", "min_duration": "6s"}):
        scores = []
        for scene in ("eth", "zara01", "zara02"):
            walkers = pl.read_csv(folder / f"{scene}.csv").sort("id", "t").partition_by("id")
            fixes = Fixes.of(Tracks.from_arrays([one.select("x", "y", "t").to_numpy() for one in walkers]))
            groups = search(fixes, rules_of(chosen(fixes, CompanionParameters(**values)))).groups
            groups = groups.renamed(np.array([one["id"][0] for one in walkers]))
            found = [groups.members_of(i) for i in range(len(groups))]
            scores.append(pair_score(found, folder / f"{scene}_groups.txt"))
        setting = " ".join(f"{name}={value}" for name, value in values.items()) or "defaults"
        each = ", ".join(f"{score:.2f}" for score in scores)
        yield f"{setting}: {each}; mean {np.mean(scores):.3f} (target 0.80)", bool(np.mean(scores) >= 0.8)


PARTS = {"engines": engines, "scenes": scenes, "trial": trial, "monitor": monitor, "pedestrians": pedestrians}

if __name__ == "__main__":
    report(PARTS, __doc__)
