"""Cross-validation, in which nothing about a held-out trajectory reaches the model that judges it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wayfold.arrays import Bools, Floats, Ints
from wayfold.methods.traclass.folds import assign_folds, default_repeats
from wayfold.methods.traclass.model import fit
from wayfold.methods.traclass.parameters import TraclassParameters
from wayfold.progress import Progress, silent
from wayfold.tracks import Tracks


def try_fold(
    tracks: Tracks,
    labels: Ints,
    objects: Ints,
    held_out: Bools,
    asked: TraclassParameters,
    progress: Progress = silent,
) -> dict[str, NDArray[Any]]:
    """Train on the rest, and answer for those held out."""
    start = perf_counter()
    model = fit(
        tracks.take(np.flatnonzero(~held_out)), labels[~held_out], objects[~held_out], asked, progress
    )
    trained = perf_counter()
    answers = model.predict(tracks.take(np.flatnonzero(held_out)), progress)
    return {
        "labels": np.unique(labels[~held_out])[answers.labels],
        "margins": answers.margins,
        "matched": answers.matched,
        "seconds": np.array([trained - start, perf_counter() - trained]),
    }


@dataclass(frozen=True)
class Evaluation:
    """`folds`, `answers`, `margins` and `matched` are (repeats, trajectories)."""

    labels: Ints
    folds: Ints
    answers: Ints
    margins: Floats
    matched: Bools
    seconds: Floats  # The mean of a fold: to train, and to predict.

    @classmethod
    def of(cls, labels: Ints, folds: Ints, results: Iterable[Mapping[str, NDArray[Any]]]) -> Evaluation:
        """From what `try_fold` gave for each of `splits(folds)`."""
        answers, margins, matched = np.empty_like(folds), np.empty(folds.shape), np.empty(folds.shape, bool)
        seconds = []
        for (repeat, fold), result in zip(splits(folds), results, strict=True):
            rows = repeat, folds[repeat] == fold
            answers[rows], margins[rows], matched[rows] = (
                result["labels"],
                result["margins"],
                result["matched"],
            )
            seconds.append(result["seconds"])
        return cls(labels, folds, answers, margins, matched, np.mean(seconds, axis=0))

    @property
    def metrics(self) -> dict[str, float]:
        right = self.answers == self.labels
        by_fold = [right[repeat, self.folds[repeat] == fold].mean() for repeat, fold in splits(self.folds)]
        return scores(confusion(self.labels, self.answers, int(self.labels.max()) + 1)) | {
            "accuracy_spread": float(np.std(by_fold, ddof=1)),
            "seconds_fold_training": float(self.seconds[0]),
            "seconds_fold_prediction": float(self.seconds[1]),
        }

    def usual(self) -> tuple[Ints, Floats, Bools]:
        """Each trajectory's most frequent answer, with the margin and the match of its first such repeat."""
        agreeing = (self.answers[:, None] == self.answers).sum(axis=0)
        chosen = agreeing.argmax(axis=0), np.arange(len(self.labels))
        return self.answers[chosen], self.margins[chosen], self.matched[chosen]


def splits(folds: Ints) -> list[tuple[int, int]]:
    return [(repeat, fold) for repeat in range(len(folds)) for fold in range(folds.max() + 1)]


def confusion(labels: Ints, answers: Ints, classes: int) -> Ints:
    """(actual, predicted): counts, over any number of rows of answers."""
    return np.bincount((labels * classes + answers).ravel(), minlength=classes**2).reshape(classes, classes)


def scores(matrix: Ints) -> dict[str, float]:
    """Precision and recall are means over the classes that are present. One that is never predicted scores 0."""
    right, actual, predicted = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
    return {
        "accuracy": float(right.sum() / actual.sum()),
        "majority_baseline": float(actual.max() / actual.sum()),
        "precision": float(np.mean((right / np.maximum(predicted, 1))[actual > 0])),
        "recall": float(np.mean(right[actual > 0] / actual[actual > 0])),
    }


def cross_validate(
    tracks: Tracks,
    labels: ArrayLike,
    objects: ArrayLike | None = None,
    asked: TraclassParameters | None = None,
) -> Evaluation:
    """All the folds in this process. A run spreads the same folds over the workers."""
    asked, codes = asked or TraclassParameters(), np.unique(labels, return_inverse=True)[1]
    movers = np.arange(len(tracks)) if objects is None else np.unique(objects, return_inverse=True)[1]
    folds = assign_folds(
        codes, movers, asked.folds, asked.repeats or default_repeats(len(tracks.x)), asked.seed
    )
    results = (
        try_fold(tracks, codes, movers, folds[repeat] == fold, asked) for repeat, fold in splits(folds)
    )
    return Evaluation.of(codes, folds, results)
