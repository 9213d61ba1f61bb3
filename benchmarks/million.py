"""Measures summarised trials, on private services in a scratch home. It reads memory from Linux's /proc.

    [WAYFOLD_BENCH_SCALE=0.3] python -m benchmarks.million [million] [information] [workers]

WAYFOLD_BENCH_SCALE multiplies the number of trajectories. The targets hold for 1.
"""

import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from scipy.special import rel_entr

from benchmarks.machine import SCALE, gigabytes
from benchmarks.measuring import Line, report, timed, within
from tests.conftest import Command, eventually, load, scratch_home
from wayfold import connect
from wayfold.client import Run
from wayfold.methods.ib.densities import estimate
from wayfold.methods.ib.footprint import USUAL_LEAVES
from wayfold.methods.ib.parameters import IBParameters
from wayfold.tracks.scenes import city_trips, crossroads

PER_LEAF = 1_000_000 // USUAL_LEAVES  # Smaller data is summarised as much as a million is.
FANNED_OUT = ("sorting", "summarising", "assigning")


def _stages(run: Run) -> str:
    return ", ".join(
        f"{name[8:]} {value:.1f}" for name, value in run.metrics.items() if name.startswith("seconds_")
    )


def million() -> Iterator[Line]:
    """A default trial on a million city trips of about 30 points, from queue to stored result."""
    with scratch_home() as home, ThreadPoolExecutor(1) as pool:
        db, count, peaks = connect(home), int(1_000_000 * SCALE), np.zeros(2)
        name, services = load(db, city_trips(count)), db.up().services
        trial = pool.submit(timed, partial(db.run, "ib", name))
        while not trial.done():
            used = {service: gigabytes(pid) for service, pid in services.items()}
            peaks = np.maximum(peaks, [sum(used.values()), used["worker"]])
            time.sleep(0.5)
        run, seconds = trial.result()
        yield within(f"{count:,} trajectories ({_stages(run)})", seconds, 300)
        yield (
            f"peak memory of all services: {peaks[0]:.2f} GB (target 4); of the workers: {peaks[1]:.2f}",
            peaks[0] <= 4,
        )
        yield f"the estimate: {run.estimate}", True
        placed = db.sql(
            f"SELECT count(*) FROM assignments WHERE run = '{run.name}' AND outlier_score >= 0"
        ).item()
        leaves, clusters = (run.metrics.get(name, count) for name in ("leaves", "clusters"))
        yield (
            f"{leaves:,.0f} leaves, {clusters:.0f} clusters, {placed:,} trajectories scored",
            placed == count,
        )


def _kept(densities: csr_array, run: Run) -> float:
    """I(cluster; Y) of a run's final clusters, from the trajectories' own densities. Noise is one cluster."""
    clusters = np.unique(run.assignments().sort("trajectory")["cluster"], return_inverse=True)[1]
    count = len(clusters)
    joint = (csr_array((np.full(count, 1 / count), (clusters, np.arange(count)))) @ densities).toarray()
    return float(rel_entr(joint, np.outer(joint.sum(axis=1), joint.sum(axis=0))).sum())


def information() -> Iterator[Line]:
    """What a summary's clusters keep, as a share of what the exact ones keep at the same count. Target: 99%."""
    with scratch_home() as home:
        db, count = connect(home), int(40_000 * SCALE)
        for title, scene in (("city trips", city_trips(count)), ("crossroads", crossroads(count // 2))):
            name = load(db, scene)
            exact = db.run("ib", name)
            densities = estimate(scene.tracks, IBParameters.among(exact.parameters)).matrix
            summary = db.run("ib", name, leaves=len(scene.tracks) // PER_LEAF)
            yield (
                f"{title}: {exact.metrics['clusters']:g} clusters exact, {summary.metrics['clusters']:g} summarised",
                True,
            )
            for theirs in (exact, exact.cut(100)):
                clusters = int(theirs.metrics["clusters"])
                ours = summary if summary.metrics["clusters"] == clusters else summary.cut(clusters)
                share = _kept(densities, ours) / _kept(densities, theirs)
                yield f"{title}, {len(scene.tracks):,}, {clusters} clusters: {share:.2%}", share >= 0.99


def workers() -> Iterator[Line]:
    """The fanned-out stages on one worker of one thread, then on two. Target: 1.7 times as fast."""
    with scratch_home() as home:
        db, count, started, seconds = connect(home), int(400_000 * SCALE), [], []
        db.start_servers()
        name, small, urls = load(db, city_trips(count)), load(db, city_trips(8000)), db.servers
        wayfold = Command(  # With the servers named, no command starts a worker of its own.
            home,
            WAYFOLD_THREADS="1",
            WAYFOLD_DATABASE_URL=urls.database_url,
            WAYFOLD_READER_URL=urls.reader_url,
            WAYFOLD_BROKER_URL=urls.broker_url,
        )
        try:
            for number in (1, 2):
                quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
                started.append(wayfold.start("worker", "--processes", 1, **quiet))
                eventually(lambda: db.status().workers == len(started), 300)
                # Another count of leaves keeps the trials from sharing their densities. The first warms up.
                wayfold("run", "ib", small, "-p", f"leaves={200 + number}")
                run = wayfold.json("run", "ib", name, "-p", f"leaves={count // PER_LEAF + number}")
                seconds.append([run["metrics"][f"seconds_{stage}"] for stage in FANNED_OUT])
        finally:
            for worker in started:
                worker.terminate()
                worker.wait()
    for stage, (one, two) in zip(FANNED_OUT, np.transpose(seconds), strict=True):
        yield f"{stage}: {one:.1f} s, then {two:.1f} s", True
    one, two = np.sum(seconds, axis=1)
    yield f"{count:,} trajectories: {one / two:.2f} times as fast", one >= 1.7 * two


if __name__ == "__main__":
    report({"million": million, "information": information, "workers": workers}, __doc__)
