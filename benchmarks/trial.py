"""Times trials from the command to the stored result, on private services in a scratch home.

    python -m benchmarks.trial [demo] [command] [sizes] [peer]

With WAYFOLD_TEST_DATA naming the folder of public datasets, the small trial is on CROSS itself.
"""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.cluster.hierarchy import linkage

from benchmarks import traj_dist
from benchmarks.measuring import Line, report, timed, within
from tests.conftest import Command, load, scratch_home
from wayfold import connect
from wayfold.tracks.scenes import city_trips, crossroads


def demo() -> Iterator[Line]:
    """`wayfold demo` in a new home, once the servers' programs are downloaded."""
    with TemporaryDirectory() as kernels:
        for title in ("with no kernel compiled", "with all compiled"):
            with scratch_home() as home:
                wayfold = Command(home, NUMBA_CACHE_DIR=kernels)
                yield f"{title}: the services start in {timed(partial(wayfold, 'up'))[1]:.1f} s", True
                yield within(f"{title}: then every method", timed(partial(wayfold, "demo"))[1], 60)


def command() -> Iterator[Line]:
    """Whole commands, with the services up. Each trial is the first on its dataset."""
    with scratch_home() as home:
        db, wayfold, seconds = connect(home), Command(home), []
        db.up()
        yield within("wayfold --help", timed(partial(wayfold, "--help"), 9)[1], 0.3)
        data = os.environ.get("WAYFOLD_TEST_DATA")
        for copy in range(5):
            name = (
                db.ingest(Path(data, "labelled/cross.mat"), f"cross{copy}").name
                if data
                else load(db, crossroads(1900))
            )
            seconds.append(
                timed(partial(wayfold, "run", "ib", name, "-p", "attribute=location", "-p", "bins=32"))[1]
            )
        yield within(
            f"wayfold run on {'CROSS' if data else '1,900 generated tracks'}, the slowest of 5",
            max(seconds),
            2,
        )
        for words in (
            ["runs"],
            ["cut", "IB-1", "--clusters", 5],
            ["sql", "SELECT * FROM merges"],
            ["export", "IB-1"],
        ):
            yield f"wayfold {words[0]}: {timed(partial(wayfold, *words), 3)[1]:.2f} s", True


def sizes() -> Iterator[Line]:
    """Default trials on generated city trips through the Python client, from queue to stored result."""
    with scratch_home() as home:
        db = connect(home)
        db.up()
        for count in (1000, 10_000, 100_000):
            run, seconds = timed(partial(db.run, "ib", load(db, city_trips(count))))
            stages = [
                f"{name[8:]} {value:.2f}"
                for name, value in run.metrics.items()
                if name.startswith("seconds_")
            ]
            yield f"{count:,}: {seconds:.2f} s ({', '.join(stages)})", True


def peer() -> Iterator[Line]:
    """A default trial on 10,000 trajectories of about 30 points, beside traj-dist-rs DTW on all cores and Ward."""
    with scratch_home() as home:
        db = connect(home)
        db.up()
        for title, scene in (("crossroads", crossroads(10_000)), ("city trips", city_trips(10_000))):
            _, ours = timed(partial(db.run, "ib", load(db, scene)))
            paths = np.split(np.column_stack([scene.tracks.x, scene.tracks.y]), scene.tracks.offsets[1:-1])
            distances, measuring = traj_dist.pdist(paths, "dtw")
            theirs = measuring + timed(partial(linkage, distances, "ward"))[1]
            text = (
                f"{title}: {ours:.2f} s against {theirs:.1f} s, {theirs / ours:.1f} times as fast (target 10)"
            )
            yield text, theirs >= 10 * ours


if __name__ == "__main__":
    report({"demo": demo, "command": command, "sizes": sizes, "peer": peer}, __doc__)
