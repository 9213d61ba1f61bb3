"""A trained TraClass model: everything that was fitted, and its answers with their reasons."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, hstack

from wayfold.arrays import Bools, Floats, Ints
from wayfold.errors import WayfoldError
from wayfold.kernels import map_ranges
from wayfold.methods.features.measuring import Table
from wayfold.methods.traclass.classifiers import Forest, Linear, train_forest, train_svm
from wayfold.methods.traclass.links import Visits
from wayfold.methods.traclass.numeric import Numbers
from wayfold.methods.traclass.parameters import TraclassParameters
from wayfold.methods.traclass.partitioning import partition, unit_for
from wayfold.methods.traclass.patterns import Patterns, find_patterns
from wayfold.methods.traclass.regions import default_psi
from wayfold.methods.traclass.segments import Segments
from wayfold.progress import Progress, silent
from wayfold.tracks import Tracks
from wayfold.tracks.projection import Projection, flatten

REASONS = 3  # Of the patterns that a trajectory has, and as many of everything else.
ROWS_PER_TASK = 1024


class Feature(NamedTuple):
    kind: Literal["region", "route", "link", "number"]
    name: str
    label: str | None  # The class that it is typical of.


class Vectors(NamedTuple):
    columns: csr_array  # What the classifier sees.
    amounts: csr_array  # Of the patterns, before scaling.
    measured: Table
    segments: Segments
    visits: Visits


@dataclass(frozen=True)
class Encoder:
    """Turns any trajectory into a vector, by a rule that needs no label."""

    projection: Projection | None
    unit: float
    advantage: float
    min_length: float
    patterns: Patterns
    numbers: Numbers | None

    def flat(self, tracks: Tracks) -> Tracks:
        return self.projection.project(tracks) if self.projection else tracks

    def vectors(self, tracks: Tracks, progress: Progress = silent) -> Vectors:
        flat = self.flat(tracks)
        segments = partition(flat, self.unit, self.advantage, self.min_length, progress)
        visits = self.patterns.visits(segments, progress)
        amounts = self.patterns.amounts(segments, visits, len(tracks))
        scaled = amounts.log1p()
        scaled.data /= np.repeat(np.sqrt(scaled.power(2).sum(axis=1)), np.diff(scaled.indptr))
        # A classifier needs a column even where no pattern was found.
        more, measured = (
            self.numbers.of(tracks, flat, self.unit) if self.numbers else (np.zeros((len(tracks), 1)), {})
        )
        return Vectors(
            hstack([scaled, csr_array(more)], "csr", np.float32), amounts, measured, segments, visits
        )


@dataclass(frozen=True)
class Answers:
    """For each trajectory. The reasons are (trajectories, 6), the strongest first, padded with feature -1."""

    labels: Ints
    margins: Floats
    matched: Bools  # Whether it meets any region or route.
    reasons: Ints
    contributions: Floats
    amounts: Floats  # Of each reason: segments for a pattern, the value for a number, NaN for a place.
    influence: Floats  # (tasks, features): the contributions' sizes, summed over some of the trajectories.

    @classmethod
    def joined(cls, parts: Sequence[Answers]) -> Answers:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


@dataclass(frozen=True)
class Model:
    classes: list[str]
    majority: int
    encoder: Encoder
    classifier: Linear | Forest

    @property
    def features(self) -> list[Feature]:
        patterns, numbers = self.encoder.patterns, self.encoder.numbers
        labels = iter(self.classes[label] for label in patterns.labels)
        return [
            *(Feature("region", f"region {n}", next(labels)) for n in range(len(patterns.boxes))),
            *(Feature("route", f"route {n}", next(labels)) for n in range(len(patterns.routes))),
            *(
                Feature("link", "routes " + " then ".join(map(str, link)), next(labels))
                for link in patterns.links
            ),
            *(Feature("number", name, None) for name in dict.fromkeys(numbers.columns if numbers else ())),
        ]

    def predict(self, tracks: Tracks, progress: Progress = silent) -> Answers:
        """A trajectory's answer does not depend on the others that come with it."""
        return self.judge(self.encoder.vectors(tracks, progress), progress)

    def judge(self, vectors: Vectors, progress: Progress = silent) -> Answers:
        numbers, spatial, count = self.encoder.numbers, len(self.encoder.patterns), vectors.columns.shape[0]
        names = numbers.columns if numbers else []
        firsts = [*range(spatial), *(spatial + names.index(name) for name in dict.fromkeys(names))]
        values = np.full((count, len(firsts) - spatial), np.nan)
        for column, name in enumerate(dict.fromkeys(names)):
            values[:, column] = vectors.measured.get(name, np.nan)

        def answer(start: int, stop: int) -> Answers:
            labels, margins, parts = self.classifier.judge(vectors.columns[start:stop].toarray())
            parts = np.add.reduceat(parts, np.array(firsts, np.int64), axis=1)
            amounts = np.hstack([vectors.amounts[start:stop].toarray(), values[start:stop]])
            has = (amounts > 0) & (np.arange(len(firsts)) < spatial)
            matched = np.any(has, axis=1)
            if not numbers:
                labels[~matched], margins[~matched], parts[~matched] = self.majority, 0, 0
            return Answers(
                labels, margins, matched, *_reasons(parts, amounts, has), np.abs(parts).sum(axis=0)[None]
            )

        return Answers.joined(
            map_ranges(answer, count, ROWS_PER_TASK, progress=lambda _: progress("classifying"))
        )


def _reasons(parts: Floats, amounts: Floats, has: Bools) -> tuple[Ints, Floats, Floats]:
    """The features that spoke most for the answer. Patterns that were met are never crowded out."""
    rows, spare = np.arange(len(parts))[:, None], ((0, 0), (0, REASONS))
    picks, strengths = [], []
    for among in (has, ~has):
        eligible = np.pad(np.where(among, parts, 0), spare)
        picks.append(np.argsort(-eligible, axis=1, kind="stable")[:, :REASONS])
        strengths.append(eligible[rows, picks[-1]])
    order = np.argsort(-np.hstack(strengths), axis=1, kind="stable")
    chosen, contributions = np.hstack(picks)[rows, order], np.hstack(strengths)[rows, order]
    return np.where(contributions > 0, chosen, -1), contributions, np.pad(amounts, spare)[rows, chosen]


def fit(
    tracks: Tracks,
    labels: ArrayLike,
    objects: ArrayLike | None = None,
    asked: TraclassParameters | None = None,
    progress: Progress = silent,
) -> Model:
    """Every choice, from the projection to the classifier, is made from these trajectories alone."""
    asked = asked or TraclassParameters()
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise WayfoldError(
            "The training trajectories are all of one class. Add some of another, or use more folds."
        )
    flat, projection = flatten(tracks)
    unit = asked.unit or unit_for(flat)
    segments = partition(flat, unit, asked.advantage, asked.min_length, progress)
    patterns = find_patterns(segments, codes, asked, asked.psi or default_psi(codes), progress)
    progress("vectors")
    numbers = Numbers.fit(tracks, flat, unit) if asked.numeric else None
    encoder = Encoder(projection, unit, asked.advantage, asked.min_length, patterns, numbers)
    columns = encoder.vectors(tracks, progress).columns
    movers = np.arange(len(tracks)) if objects is None else np.unique(objects, return_inverse=True)[1]
    classifier = (
        train_svm(columns, codes, movers, asked.seed, progress)
        if asked.classifier == "svm"
        else train_forest(columns, codes, asked.seed, progress)
    )
    return Model(
        [str(name) for name in classes.tolist()], int(np.bincount(codes).argmax()), encoder, classifier
    )
