"""The scores that every clustering run gets."""

import numpy as np
from sqlalchemy import Connection

from wayfold.arrays import Ints
from wayfold.methods import scores
from wayfold.store import trajectories
from wayfold.store.datasets import Dataset
from wayfold.store.trajectories import Roster
from wayfold.tracks.resample import sample


def score(
    connection: Connection, dataset: Dataset, roster: Roster, clusters: Ints, seed: int
) -> dict[str, float]:
    """The count and the silhouette and, over the trajectories that have labels, the scores against those."""
    metrics = {"clusters": float(clusters.max() + 1), "noise": float(np.count_nonzero(clusters < 0))}
    chosen = sample(len(clusters), scores.SILHOUETTE_SAMPLE, seed)
    chosen = chosen[clusters[chosen] >= 0]
    silhouette = scores.silhouette(
        trajectories.read_tracks(connection, dataset, roster.keys[chosen]), clusters[chosen]
    )
    if silhouette is not None:
        metrics["silhouette"] = silhouette
    if labels := [label for label in roster.labels if label is not None]:
        metrics |= scores.against_labels(
            clusters[np.array([label is not None for label in roster.labels])], labels
        )
    return metrics
