import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from wayfold.methods.matching import Matching
from wayfold.methods.scores import against_labels, silhouette
from wayfold.tracks.scenes import crossroads

LABELS = list("aaaabbbbcccc")


def test_the_same_groups_under_other_names_score_one():
    assert set(against_labels([2] * 4 + [0] * 4 + [1] * 4, LABELS).values()) == {1}


@pytest.mark.parametrize(
    ("clusters", "accuracy", "precision", "recall"),
    [([0] * 8 + [1] * 4, 2 / 3, 3 / 4, 2 / 3), ([0, 0, 3, 3] + [1] * 4 + [2] * 4, 5 / 6, 3 / 4, 5 / 6)],
    ids=["too few", "too many"],
)
def test_a_wrong_count_lowers_both_precision_and_recall(clusters, accuracy, precision, recall):
    scores = against_labels(clusters, LABELS)
    assert [scores["accuracy"], scores["precision"], scores["recall"]] == pytest.approx(
        [accuracy, precision, recall]
    )


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 7)), min_size=1, max_size=60))
def test_the_matching_is_the_best_one(pairs):
    match = Matching.of(*np.array(pairs).T)
    table = match.table.toarray()
    assert match.shared.sum() == table[linear_sum_assignment(table, maximize=True)].sum()


def test_the_silhouette_prefers_true_clusters_and_needs_two():
    scene = crossroads(120)
    true = np.unique(scene.labels, return_inverse=True)[1]
    assert silhouette(scene.tracks, true) > 0.9 > silhouette(scene.tracks, true // 2)
    assert silhouette(scene.tracks, true * 0) is None
