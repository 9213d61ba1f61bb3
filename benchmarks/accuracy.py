"""Measures how right the default clusters are, beside peer pipelines.

WAYFOLD_TEST_DATA=FOLDER python -m benchmarks.accuracy [public] [strays] [generated] [unlabelled]
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
import polars as pl
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.io import loadmat
from scipy.spatial.distance import squareform
from sklearn.cluster import HDBSCAN
from sklearn.metrics import roc_auc_score

from benchmarks import traj_dist
from benchmarks.machine import public_data
from benchmarks.measuring import Line, report
from benchmarks.scenes import RECIPES, wanderers, with_strays
from wayfold.arrays import Floats, Ints
from wayfold.methods.ib import agglomerate
from wayfold.methods.ib.bandwidth import settled
from wayfold.methods.ib.densities import estimate
from wayfold.methods.ib.finishing import Outcome, finish
from wayfold.methods.ib.parameters import Attribute, IBParameters
from wayfold.methods.scores import against_labels
from wayfold.tracks import Tracks
from wayfold.tracks.scenes import city_trips, crossroads

PUBLIC = ("cross", "labomni", "i5", "traffic")
PEERS = (("dtw", False), ("sspd", False), ("dtw", True), ("hausdorff", True))  # and whether given the count
PEER_POINTS = 40
SEEDS = (100, 101)  # The rules were developed on others.


class Trial:
    """Everything up to the tree, with no options but the attribute."""

    def __init__(self, tracks: Tracks, attribute: Attribute = "route") -> None:
        self.parameters = settled(tracks, IBParameters(attribute=attribute))
        self.densities = estimate(tracks, self.parameters).matrix
        self.hierarchy = agglomerate(self.densities)

    def cut(self, clusters: int | None = None) -> Outcome:
        return finish(
            self.densities, self.hierarchy, self.parameters.model_copy(update={"clusters": clusters})
        )


def accuracy(clusters: Ints, labels: Ints) -> float:
    """Over the first trajectories, which are the labelled ones. Noise counts as wrong."""
    clusters = clusters[: len(labels)]
    inside = clusters >= 0
    return against_labels(clusters[inside], labels[inside])["accuracy"] * float(inside.mean())


@cache
def load(name: str) -> tuple[Tracks, Ints]:
    folder = public_data("labelled")
    if name == "traffic":
        parts = pl.read_csv(folder / "traffic.csv").partition_by("id")
        paths, labels = [p.select("x", "y").to_numpy() for p in parts], [p["label"][0] for p in parts]
    else:
        content = loadmat(folder / f"{name}.mat")
        paths, labels = [cell[:2].T for cell in content["tracks"].ravel()], content["truth"].ravel()
    return Tracks.from_arrays(paths), np.unique(labels, return_inverse=True)[1]


@cache
def distances(name: str, metric: str) -> Floats:
    tracks, _ = load(name)
    paths = np.split(np.column_stack([tracks.x, tracks.y]), tracks.offsets[1:-1])
    paths = [p[np.linspace(0, len(p) - 1, min(len(p), PEER_POINTS)).astype(int)] for p in paths]
    return traj_dist.pdist(paths, metric)[0]


def peer(name: str, metric: str, counted: bool) -> float:
    labels, between = load(name)[1], distances(name, metric)
    if counted:
        return accuracy(fcluster(linkage(between, "ward"), labels.max() + 1, "maxclust"), labels)
    return accuracy(HDBSCAN(metric="precomputed", copy=True).fit_predict(squareform(between)), labels)


def _row(title: str, scores: list[float]) -> str:
    return f"{title:28}" + "".join(f"{score:9.3f}" for score in [*scores, np.mean(scores)])


def public() -> Iterator[Line]:
    """Accuracy on the public labelled sets."""
    yield " " * 28 + "".join(f"{name:>9}" for name in (*PUBLIC, "mean")), True
    for metric, counted in PEERS:
        title = f"{metric}, {'Ward, count given' if counted else 'HDBSCAN'}"
        yield _row(title, [peer(name, metric, counted) for name in PUBLIC]), True
    trials = [(Trial(tracks), labels) for tracks, labels in map(load, PUBLIC)]
    free = [accuracy(trial.cut().clusters, labels) for trial, labels in trials]
    given = [accuracy(trial.cut(labels.max() + 1).clusters, labels) for trial, labels in trials]
    yield _row("Wayfold", free) + "  target: mean 0.94", bool(np.mean(free) >= 0.94)
    yield _row("Wayfold, count given", given) + "  target: mean 0.955", bool(np.mean(given) >= 0.955)
    chosen = (f"{trial.parameters.bandwidth:g}, {trial.cut().count}" for trial, _ in trials)
    yield f"{'bandwidth, count chosen':28}" + "".join(f"{text:>9}" for text in chosen), True
    yield f"The worst with no options: {min(free):.3f}; target 0.88", min(free) >= 0.88

    cases: list[tuple[str, Attribute, float]] = [("i5sim3", "route+speed", 0.97), ("cross", "location", 0.98)]
    for name, attribute, target in cases:
        tracks, labels = load(name)
        outcome = Trial(tracks, attribute).cut()
        score = accuracy(outcome.clusters, labels)
        text = f"{name}, {attribute}: {outcome.count} clusters, {score:.3f}; target {labels.max() + 1} and {target}"
        yield text, score >= target and outcome.count == labels.max() + 1


def _among_strays(tracks: Tracks, labels: Ints, seed: int) -> tuple[float, float, Outcome]:
    outcome = Trial(with_strays(tracks, 0.05, seed)).cut()
    stray = np.arange(len(outcome.clusters)) >= len(labels)
    return accuracy(outcome.clusters, labels), roc_auc_score(stray, outcome.outlier_scores), outcome


def strays() -> Iterator[Line]:
    """cross with 5% of wanderers. Targets: accuracy above 0.97 on the real tracks, and an AUC above 0.98."""
    tracks, labels = load("cross")
    for seed in range(100, 105):
        score, area, outcome = _among_strays(tracks, labels, seed)
        real, added = np.split(outcome.clusters < 0, [len(labels)])
        text = (
            f"{outcome.count} clusters, accuracy {score:.3f}, AUC {area:.3f}; "
            f"set aside {added.sum()} of {len(added)} strays and {real.sum()} real tracks"
        )
        yield text, score > 0.97 and area > 0.98


def generated() -> Iterator[Line]:
    """Generated scenes: accuracy with no options, with the count and among 5% of strays; AUC; counts chosen."""
    table, aside = [], 0
    for recipe in RECIPES:
        counts = []
        for seed in SEEDS:
            tracks, labels = recipe.make(seed)
            trial = Trial(tracks)
            free, given = trial.cut(), trial.cut(recipe.routes)
            scores = [accuracy(outcome.clusters, labels) for outcome in (free, given)]
            table.append([*scores, *_among_strays(tracks, labels, seed)[:2]])
            counts.append(free.count)
            aside += int(np.sum(free.clusters < 0))
        yield f"{recipe!s:70} {np.mean(table[-len(SEEDS) :], axis=0).round(3)} {counts}", True
    yield f"mean {np.mean(table, axis=0).round(3)}, worst {np.min(table, axis=0).round(3)}", True
    yield f"set aside in the scenes without strays: {aside}; target 0", aside == 0
    count = Trial(crossroads().tracks).cut().count
    yield f"crossroads: {count} clusters; target 12", count == 12


def unlabelled() -> Iterator[Line]:
    """Scenes with no true count. Target: 5 to 50 clusters, and no cut that stands out."""
    walks = Tracks.from_arrays(wanderers(1000, np.zeros(2), np.ones(2), SEEDS[0]))
    for name, tracks in {"random walks": walks, "city trips": city_trips(2000, SEEDS[0]).tracks}.items():
        found = Trial(tracks).cut().suggestions
        listed = ", ".join(f"{cut.clusters} ({cut.strength:.1f})" for cut in found.cuts)
        text = f"{name}: {found.default.clusters} clusters; suggested, with strengths: {listed}"
        yield text, 5 <= found.default.clusters <= 50 and not found.stands_out


PARTS = {"public": public, "strays": strays, "generated": generated, "unlabelled": unlabelled}


if __name__ == "__main__":
    report(PARTS, __doc__)
