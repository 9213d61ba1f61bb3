"""A linear SVM and a forest. scikit-learn trains them; they are then plain arrays, which any version can read.

`judge` gives each row its best class, that class's lead over the next, and each column's part in the lead.
"""

import warnings
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
lazy from sklearn.ensemble import RandomForestClassifier
lazy from sklearn.exceptions import ConvergenceWarning
lazy from sklearn.svm import LinearSVC

from wayfold.arrays import Floats, Floats32, Ints, Ints32
from wayfold.kernels import kernel, thread_count
from wayfold.methods.traclass.folds import assign_folds, objects_per_class
from wayfold.progress import Progress, silent
from wayfold.tracks.ragged import offsets_of

type Judgement = tuple[Ints, Floats, Floats]
PENALTIES = (0.1, 1, 10, 100)
INNER_FOLDS = 3
TREES, TREES_AT_ONCE = 200, 50
ROWS_PER_TREE = 10_000
MOST_LEAVES = 1024
DENSE_CELLS = 50_000_000


class Linear(NamedTuple):
    weights: Floats  # (classes, columns)
    intercepts: Floats

    def judge(self, vectors: Floats32) -> Judgement:
        scores = np.einsum("rc,kc->rk", vectors, self.weights) + self.intercepts  # The same on any threads.
        best, second = np.argsort(-scores, axis=1, kind="stable")[:, :2].T
        rows = np.arange(len(scores))
        return (
            best,
            scores[rows, best] - scores[rows, second],
            (self.weights[best] - self.weights[second]) * vectors,
        )


class Forest(NamedTuple):
    """The nodes of all trees. A row goes to the first child where its value is at most the threshold."""

    roots: Ints32
    columns: Ints32  # Negative at a leaf.
    thresholds: Floats
    children: Ints32  # (nodes, 2)
    shares: Floats32  # (nodes, classes)

    def judge(self, vectors: Floats32) -> Judgement:
        best, leads, parts = np.empty(len(vectors), np.int64), np.empty(len(vectors)), np.zeros(vectors.shape)
        _vote(self, np.ascontiguousarray(vectors), best, leads, parts)
        return best, leads / len(self.roots), parts / len(self.roots)


@kernel()
def _vote(forest: Forest, vectors: Floats32, best: Ints, leads: Floats, parts: Floats) -> None:
    """A column's part is the change of the lead at the splits on it, summed along the paths (Saabas's rule)."""
    roots, columns, thresholds, children, shares = forest
    votes = np.empty(shares.shape[1])
    for row in range(len(vectors)):
        votes[:] = 0.0
        for node in roots:
            while columns[node] >= 0:
                node = children[node, int(vectors[row, columns[node]] > thresholds[node])]
            for c in range(len(votes)):
                votes[c] += shares[node, c]
        first = votes.argmax()
        most, votes[first] = votes[first], -1.0
        second = votes.argmax()
        best[row], leads[row] = first, most - votes[second]
        for node in roots:
            while columns[node] >= 0:
                child = children[node, int(vectors[row, columns[node]] > thresholds[node])]
                before, after = (
                    shares[node, first] - shares[node, second],
                    shares[child, first] - shares[child, second],
                )
                parts[row, columns[node]] += after - before
                node = child


def _for_training(vectors: csr_array) -> csr_array | Floats32:
    if vectors.shape[0] * vectors.shape[1] <= DENSE_CELLS:
        return vectors.toarray()
    return csr_array(
        (vectors.data, vectors.indices.astype(np.int32), vectors.indptr.astype(np.int32)), vectors.shape
    )


def train_svm(
    vectors: csr_array, labels: Ints, objects: Ints, seed: int, progress: Progress = silent
) -> Linear:
    """One against the rest, with balanced classes. The penalty is chosen by cross-validation on these rows."""
    table = _for_training(vectors)

    def trained(penalty: float, rows: Ints) -> LinearSVC:
        progress("training")
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return LinearSVC(C=penalty, dual=False, class_weight="balanced").fit(table[rows], labels[rows])

    count, penalty = min(INNER_FOLDS, int(objects_per_class(labels, objects).min())), 1.0
    if count > 1:
        folds = assign_folds(labels, objects, count, 1, seed)[0]
        splits = [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in np.unique(folds)]
        splits = [(train, test) for train, test in splits if len(np.unique(labels[train])) > 1]
        penalty = max(
            PENALTIES,
            key=lambda one: sum(
                (trained(one, train).predict(table[test]) == labels[test]).sum() for train, test in splits
            ),
        )
    svm = trained(penalty, np.arange(len(labels)))
    if len(svm.coef_) == 1:
        return Linear(np.vstack([-svm.coef_, svm.coef_]), np.append(-svm.intercept_, svm.intercept_))
    return Linear(np.ascontiguousarray(svm.coef_), svm.intercept_)


def train_forest(vectors: csr_array, labels: Ints, seed: int, progress: Progress = silent) -> Forest:
    """A random forest. The trees of a large training set are bounded, and so is the stored model."""
    table, large = _for_training(vectors), len(labels) > MOST_LEAVES
    forest = RandomForestClassifier(
        max_samples=ROWS_PER_TREE if len(labels) > ROWS_PER_TREE else None,
        max_leaf_nodes=MOST_LEAVES if large else None,
        n_jobs=thread_count() if large else 1,
        random_state=seed,
        warm_start=True,
    )
    for count in range(TREES_AT_ONCE, TREES + 1, TREES_AT_ONCE):
        progress("training", (count - TREES_AT_ONCE) / TREES)
        forest.set_params(n_estimators=count).fit(table, labels)
    return as_arrays([estimator.tree_ for estimator in forest.estimators_])


def as_arrays(trees: list[Any]) -> Forest:
    roots = offsets_of([tree.node_count for tree in trees])[:-1]
    children = [np.column_stack([tree.children_left, tree.children_right]) for tree in trees]
    return Forest(
        roots.astype(np.int32),
        np.concatenate([tree.feature for tree in trees]).astype(np.int32),
        np.concatenate([tree.threshold for tree in trees]),
        np.vstack([pairs + root for pairs, root in zip(children, roots, strict=True)]).astype(np.int32),
        np.vstack([tree.value[:, 0] for tree in trees]).astype(np.float32),
    )
