"""Measures TRACLUS and TraClass. Runs go from the queue to the stored result, on services in a scratch home.

    python -m benchmarks.traclass [classes] [corridors] [peer] [million] [apply]

WAYFOLD_TEST_DATA must name the folder of public datasets for all but `million`.
WAYFOLD_BENCH_SCALE=0.1 shrinks the last three, whose targets then mean nothing. Memory is read from Linux's /proc.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial

import numpy as np
import polars as pl
import shapely
from scipy.spatial import KDTree

from benchmarks.machine import SCALE, family, peak_gigabytes, public_data
from benchmarks.measuring import Line, report, timed, within
from tests.conftest import load, scratch_home
from wayfold import connect
from wayfold.client import Client
from wayfold.methods.traclass.traclus import traclus
from wayfold.tracks import Tracks
from wayfold.tracks.herds import herds
from wayfold.tracks.scenes import city_trips

CITY_TRIPS = 260_000


def tra(name: str) -> list[np.ndarray]:
    lines = public_data(f"segments/{name}.tra").read_text().strip().splitlines()[2:]
    return [np.array(line.split()[2:], float).reshape(-1, 2) for line in lines]


@contextmanager
def services(method: str) -> Iterator[Client]:
    """With the method's kernels compiled."""
    with scratch_home() as home:
        db = connect(home)
        db.run(method, load(db, herds(15)), **({"folds": 2, "repeats": 1} if method == "traclass" else {}))
        yield db


def classes() -> Iterator[Line]:
    """Accuracy over 5 x 5 folds."""
    variants = {
        "default": ({}, 0.95),
        "RB-TB alone, forest": ({"numeric": False}, 0.85),
        "RB-TB alone, SVM": ({"numeric": False, "classifier": "svm"}, None),
        "TB-ONLY alone, SVM": ({"numeric": False, "classifier": "svm", "variant": "tb-only"}, None),
    }
    with services("traclass") as db:
        for name in ("animals", "hurricanes"):
            db.ingest(public_data(f"classes/{name}.csv"), name)
            for title, (parameters, goal) in list(variants.items())[: 4 if name == "animals" else 2]:
                run, seconds = timed(partial(db.run, "traclass", name, **parameters))
                assert (run.parameters["folds"], run.parameters["repeats"]) == (5, 5)
                accuracy, spread, baseline = map(
                    run.metrics.get, ("accuracy", "accuracy_spread", "majority_baseline")
                )
                target = goal if name == "animals" else None
                text = f"{name}, {title}: {accuracy:.3f} ± {spread:.3f}, majority {baseline:.3f}"
                yield text + (f" (target {target})" if target else ""), accuracy >= (target or 0)
                if (name, title) == ("animals", "default"):
                    yield within("that whole run", seconds, 30)


def corridors() -> Iterator[Line]:
    """Default corridors. Crowding is the fixes within 2 eps of their lines, over the same anywhere in the range."""
    for name in ("hurricane1950_2006", "elk_1993", "deer_1995"):
        paths = tra(name)
        found, fixes = traclus(Tracks.from_arrays(paths)), np.vstack(paths)
        anywhere = np.random.default_rng(0).uniform(fixes.min(axis=0), fixes.max(axis=0), (5000, 2))
        around = partial(KDTree(fixes).query_ball_point, r=2 * found.parameters.eps, return_length=True)
        usual = np.median([count for count in around(anywhere) if count])
        lines = [
            shapely.LineString(line).segmentize(found.parameters.gamma) for line in found.representatives
        ]
        crowding = np.median(around(shapely.get_coordinates(lines))) / usual
        share = np.average(found.grouping.clusters >= 0, weights=found.segments.lengths)
        text = f"{name}: {len(lines)} corridors hold {share:.0%} of the length, with crowding {crowding:.1f}"
        yield text, 2 <= len(lines) <= 15 and crowding > 1


def peer() -> Iterator[Line]:
    """The first 75 hurricanes in memory, beside traclus-python. Ours includes choosing eps."""
    from traclus.traclus import traclus as theirs

    paths = tra("hurricane1950_2006")[: max(int(75 * SCALE), 10)]
    traclus(Tracks.from_arrays(paths))
    ours = timed(lambda: traclus(Tracks.from_arrays(paths)), 15)[1]
    with redirect_stdout(io.StringIO()), np.errstate(all="ignore"):  # It prints a line for each pair.
        other = timed(partial(theirs, paths))[1]
    yield (
        f"{ours * 1000:.1f} ms against {other:.1f} s, {other / ours:,.0f} times as fast (target 1,000)",
        other >= 1000 * ours,
    )


def million() -> Iterator[Line]:
    """A default TRACLUS run on generated city trips."""
    with services("traclus") as db:
        run, seconds = timed(partial(db.run, "traclus", load(db, city_trips(int(CITY_TRIPS * SCALE)))))
        segments, peak = (
            int(run.metrics["segments"]),
            max(map(peak_gigabytes, family(db.status().worker_pid))),
        )
        stages = [
            f"{name[8:]} {value:.1f}" for name, value in run.metrics.items() if name.startswith("seconds_")
        ]
        yield (
            f"{segments:,} segments, {run.metrics['corridors']:,.0f} corridors ({', '.join(stages)})",
            segments >= 1e6 * SCALE,
        )
        yield within("the run", seconds, 60)
        yield f"the worker's peak memory: {peak:.2f} GB (target 2)", peak < 2


def apply() -> Iterator[Line]:
    """Applying the animals' default model to jittered copies of them, of 147 fixes on average, with reasons."""
    animals, copies = pl.read_csv(public_data("classes/animals.csv")), max(int(200 * SCALE), 1)
    many = pl.concat(animals.with_columns(pl.col("id") + 1000 * copy) for copy in range(copies))
    east, north = np.random.default_rng(0).normal(0, 15, (2, len(many)))
    with services("traclass") as db:
        trained = db.run("traclass", db.ingest(animals, "animals").name, folds=2, repeats=1)
        db.ingest(many.with_columns(pl.col("x") + east, pl.col("y") + north), "many")
        run, seconds = timed(partial(trained.apply, "many"), 3)
        rate = run.trajectories / seconds
        yield f"{run.trajectories:,} in {seconds:.2f} s, {rate:,.0f} a second (target 5,000)", rate >= 5000


if __name__ == "__main__":
    report(
        {"classes": classes, "corridors": corridors, "peer": peer, "million": million, "apply": apply},
        __doc__,
    )
