"""k-means and HDBSCAN on scaled features."""

import warnings

import numpy as np
from pydantic import BaseModel
from scipy.spatial import KDTree
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import silhouette_score
from threadpoolctl import threadpool_limits

from wayfold.arrays import Floats, Ints
from wayfold.kernels import thread_count
from wayfold.methods.features import scaling
from wayfold.methods.features.measuring import Table
from wayfold.methods.features.parameters import FeatureParameters
from wayfold.methods.features.scaling import Scale
from wayfold.progress import Progress, silent
from wayfold.tracks.resample import sample

FITTED = 10_000  # Trajectories beyond these are assigned.
JUDGED = 1_500
MOST_TRIED = 20
NEIGHBOURS = 10
LEAST_SIZE = 5


class Model(BaseModel):
    """A trajectory takes the cluster of the nearest anchor, if it is within that anchor's reach.

    The anchors of k-means are its centres, and have no limit. Those of HDBSCAN are the trajectories it saw.
    """

    scales: list[Scale]
    anchors: list[list[float]]
    clusters: list[int]
    reaches: list[float] | None = None

    def assign(self, table: Table) -> Ints:
        gaps, nearest = KDTree(self.anchors).query(scaling.scaled(table, self.scales), workers=thread_count())
        found: Ints = np.array(self.clusters)[nearest]
        return found if self.reaches is None else np.where(gaps <= np.array(self.reaches)[nearest], found, -1)


def usual_size(count: int) -> int:
    return max(LEAST_SIZE, round(count / 50))


def fit(table: Table, parameters: FeatureParameters, seed: int = 0, progress: Progress = silent) -> Model:
    """Its clusters are numbered by their size in the table, the largest first."""
    scales = scaling.fit(table, parameters.names)
    every = scaling.scaled(table, scales)
    points = every[sample(len(every), FITTED, seed)]
    progress("clustering")
    with threadpool_limits(1):  # More threads would add in another order.
        if parameters.algorithm == "kmeans":
            centres = _k_means(points, parameters.clusters, seed, progress)
            model = Model(scales=scales, anchors=centres.tolist(), clusters=list(range(len(centres))))
        else:
            size = parameters.min_size or usual_size(len(every))
            labels, reaches = _hdbscan(
                points, max(round(size * len(points) / len(every)), min(size, LEAST_SIZE))
            )
            model = Model(
                scales=scales, anchors=points.tolist(), clusters=labels.tolist(), reaches=reaches.tolist()
            )
    sizes = np.bincount(model.assign(table) + 1, minlength=max(model.clusters) + 2)[1:]
    numbers = np.append(np.where(sizes > 0, np.argsort(np.argsort(-sizes, kind="stable")), -1), -1)
    return model.model_copy(update={"clusters": numbers[model.clusters].tolist()})


def _k_means(points: Floats, count: int | None, seed: int, progress: Progress) -> Floats:
    distinct, judged = len(np.unique(points, axis=0)), points[sample(len(points), JUDGED, seed)]

    def fitted(k: int) -> KMeans:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return KMeans(k, n_init=5, random_state=seed).fit(points)

    best, highest = fitted(min(count or 1, distinct)), -np.inf
    for k in range(2, 0 if count else min(MOST_TRIED, distinct, len(judged) - 1) + 1):
        progress("clustering", k / MOST_TRIED)
        labels = (means := fitted(k)).predict(judged)
        if np.ptp(labels) and (score := silhouette_score(judged, labels)) > highest:
            best, highest = means, score
    return np.asarray(best.cluster_centers_[np.unique(best.labels_)])


def _hdbscan(points: Floats, size: int) -> tuple[Ints, Floats]:
    """Each point's cluster, and as its reach the greatest core distance in that cluster."""
    if len(points) < size:
        return np.full(len(points), -1), np.zeros(len(points))
    neighbours = min(size, NEIGHBOURS)
    for alone in (False, True):  # All may be one cluster, but only if they do not fall into several.
        labels = HDBSCAN(size, neighbours, allow_single_cluster=alone, copy=True).fit_predict(points)
        if labels.max() >= 0:
            break
    labels, reaches = labels.astype(np.int64), np.zeros(labels.max() + 2)
    np.maximum.at(reaches, labels, KDTree(points).query(points, [neighbours])[0][:, 0])
    return labels, reaches[labels]
