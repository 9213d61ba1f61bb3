"""How good a clustering is: against labels, against another clustering, or on its own."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn import metrics

from wayfold.arrays import Ints
from wayfold.methods.matching import Matching
from wayfold.tracks import Tracks
from wayfold.tracks.projection import flatten
from wayfold.tracks.resample import evenly

SILHOUETTE_SAMPLE = 1000
OUTLINE_POINTS = 16


def against_labels(clusters: ArrayLike, labels: ArrayLike) -> dict[str, float]:
    """Accuracy, precision, recall, ARI and NMI.

    Precision is the mean over clusters of the share that is of the cluster's matched class; recall is the
    mean over classes of the share that is in the class's matched cluster. Whatever has no match scores 0,
    so both fall when there are too many clusters and when there are too few.
    """
    found, true = (np.unique(groups, return_inverse=True)[1] for groups in (clusters, labels))
    match = Matching.of(found, true)
    cluster_sizes, class_sizes = np.bincount(found), np.bincount(true)
    return {
        "accuracy": float(match.shared.sum() / len(found)),
        "precision": float(np.sum(match.shared / cluster_sizes[match.rows]) / len(cluster_sizes)),
        "recall": float(np.sum(match.shared / class_sizes[match.columns]) / len(class_sizes)),
        "ari": float(metrics.adjusted_rand_score(true, found)),
        "nmi": float(metrics.normalized_mutual_info_score(true, found)),
    }


def silhouette(tracks: Tracks, clusters: Ints) -> float | None:
    """The mean silhouette, or None where it is not defined.

    The distance is the same for every method, so that all trials can be ranked together: the root mean
    square distance between points at the same shares of two trajectories' lengths.
    """
    if not 1 < len(np.unique(clusters)) < len(clusters):
        return None
    outlines = evenly(flatten(tracks)[0], OUTLINE_POINTS).reshape(len(tracks), -1)
    return float(metrics.silhouette_score(outlines - outlines.mean(axis=0), clusters))
