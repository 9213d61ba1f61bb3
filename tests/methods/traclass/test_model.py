import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array
from sklearn.ensemble import RandomForestClassifier

from wayfold import WayfoldError
from wayfold.methods.traclass import classifiers, evaluation, patterns, saving
from wayfold.methods.traclass.folds import assign_folds
from wayfold.methods.traclass.model import fit
from wayfold.methods.traclass.parameters import TraclassParameters
from wayfold.tracks import Tracks
from wayfold.tracks.herds import herds

TRAINING, FRESH = herds(45), herds(30, seed=1)
PAPER = TraclassParameters(numeric=False, classifier="svm")


@pytest.fixture(scope="module")
def model():
    return fit(TRAINING.tracks, TRAINING.labels)


def named(model, tracks):
    return np.array(model.classes)[model.predict(tracks).labels]


def test_each_answer_is_right_and_names_a_pattern_of_its_class(model):
    answers, features = model.predict(FRESH.tracks), model.features
    assert np.array_equal(named(model, FRESH.tracks), FRESH.labels)
    for reasons, amounts, label in zip(answers.reasons, answers.amounts, FRESH.labels, strict=True):
        assert label in [
            features[n].label for n, amount in zip(reasons, amounts, strict=True) if n >= 0 and amount > 0
        ]
    assert (np.diff(answers.contributions) <= 0).all()


@pytest.mark.parametrize(("variant", "kinds"), [("rb-tb", {"region", "route"}), ("tb-only", {"route"})])
def test_the_papers_variants_learn(variant, kinds):
    model = fit(TRAINING.tracks, TRAINING.labels, asked=PAPER.model_copy(update={"variant": variant}))
    found = {feature.kind for feature in model.features}
    assert kinds <= found <= kinds | {"link"}
    assert np.mean(named(model, FRESH.tracks) == FRESH.labels) >= 0.9


def test_the_patterns_of_a_large_training_set_come_from_a_sample_of_each_class(monkeypatch, model):
    assert model.encoder.patterns.studied == 45
    monkeypatch.setattr(patterns, "MOST_SEGMENTS", 200)
    monkeypatch.setattr(patterns, "FEWEST_STUDIED", 12)
    large = herds(300)
    sampled = fit(large.tracks, large.labels, asked=PAPER.model_copy(update={"psi": 60}))
    assert sampled.encoder.patterns.studied == 36
    assert len(sampled.encoder.patterns.boxes)  # Although psi is more than the sample has.
    assert np.mean(named(sampled, FRESH.tracks) == FRESH.labels) >= 0.9


def test_classes_that_cross_still_have_routes(data):
    trips = pl.read_csv(data / "labelled/traffic.csv").partition_by("id", maintain_order=True)
    tracks = Tracks.from_arrays([trip.select("x", "y").to_numpy() for trip in trips])
    labels, held_out = np.array([trip["label"][0] for trip in trips]), np.arange(len(trips)) % 5 == 0
    tried = evaluation.try_fold(tracks, labels, np.arange(len(trips)), held_out, PAPER)
    assert np.mean(tried["labels"] == labels[held_out]) > 0.7


def test_an_answer_does_not_depend_on_its_company(model):
    together, alone = model.predict(FRESH.tracks), model.predict(FRESH.tracks.between(7, 8))
    assert (alone.margins[0], *alone.reasons[0]) == (together.margins[7], *together.reasons[7])


def test_scale_and_place_change_no_answer(model):
    def moved(tracks):
        return replace(tracks, x=tracks.x / 64 + 1000, y=tracks.y / 64 - 50)

    other = fit(moved(TRAINING.tracks), TRAINING.labels)
    assert other.features == model.features
    assert other.predict(moved(FRESH.tracks)).margins == pytest.approx(
        model.predict(FRESH.tracks).margins, abs=0.05
    )


def test_what_meets_nothing_gets_the_largest_class_and_a_flag():
    rows = np.flatnonzero((TRAINING.labels == "deer") | (np.arange(45) < 30))
    model = fit(TRAINING.tracks.take(rows), TRAINING.labels[rows], asked=PAPER)
    strangers = Tracks.from_arrays([[(9e4, 0), (9e4, 500)], [(600, 2300)]])
    answers = model.predict(strangers)
    assert named(model, strangers).tolist() == ["deer", "deer"]
    assert not answers.matched.any()
    assert (answers.reasons == -1).all()


@pytest.mark.parametrize("asked", [PAPER, TraclassParameters()], ids=["paper", "default"])
def test_single_fixes_can_be_trained_on(asked):
    points = Tracks.from_arrays([[(x, 0)] for x in (0, 1, 2, 10, 11, 12)])
    model = fit(points, list("aaabbb"), asked=asked)
    assert "".join(named(model, points)) == ("aaabbb" if asked.numeric else "aaaaaa")


def test_one_class_is_refused():
    with pytest.raises(WayfoldError, match="one class"):
        fit(FRESH.tracks, ["elk"] * 30)


def test_the_arrays_vote_as_scikit_learn_does_and_the_parts_add_up():
    rng = np.random.default_rng(0)
    vectors, labels = rng.integers(0, 5, (200, 6)).astype(np.float32), rng.integers(0, 3, 200)
    theirs = RandomForestClassifier(10, min_samples_leaf=3, random_state=0).fit(vectors[:100], labels[:100])
    forest = classifiers.as_arrays([tree.tree_ for tree in theirs.estimators_])
    vectors += rng.choice([0, 0.5], vectors.shape)  # Some exactly at a threshold.
    best, leads, parts = forest.judge(vectors)
    votes, priors = theirs.predict_proba(vectors), forest.shares[forest.roots].mean(axis=0)
    first, second = np.argsort(-votes)[:, :2].T
    clear = (np.diff(np.sort(votes)) > 1e-6).all(axis=1)
    assert clear.mean() > 0.9
    assert np.array_equal(best[clear], first[clear])
    assert leads == pytest.approx(np.diff(np.sort(votes))[:, -1], abs=1e-6)
    assert (parts.sum(axis=1) + priors[first] - priors[second])[clear] == pytest.approx(
        leads[clear], abs=1e-5
    )


@pytest.mark.parametrize("dense_cells", [0, 10**6])
def test_both_classifiers_learn_two_classes_from_dense_or_sparse_rows(monkeypatch, dense_cells):
    monkeypatch.setattr(classifiers, "DENSE_CELLS", dense_cells)
    labels = np.arange(20) % 2
    vectors = np.eye(2, dtype=np.float32)[labels]
    rows = csr_array(vectors)
    for trained in (
        classifiers.train_svm(rows, labels, np.arange(20), 0),
        classifiers.train_forest(rows, labels, 0),
    ):
        assert np.array_equal(trained.judge(vectors)[0], labels)


def test_a_model_survives_as_json_and_arrays(model):
    settings, arrays = saving.as_data(model)
    reopened = saving.from_data(json.loads(json.dumps(settings)), arrays)
    np.testing.assert_equal(vars(reopened.predict(FRESH.tracks)), vars(model.predict(FRESH.tracks)))
    with pytest.raises(WayfoldError, match="newer Wayfold"):
        saving.from_data(settings | {"format": saving.FORMAT + 1}, arrays)


def test_a_model_of_format_1_opens_and_answers():
    """Users' databases hold this form. Never edit it to suit a change."""
    settings = {
        "format": 1,
        "classes": ["a", "b", "c"],
        "majority": 0,
        "classifier": "forest",
        "projection": None,
        "partition": [1, 5, 0],
        "metric": [1, 1, 1, True],
        "routes": [[1, 2, 1]],
        "links": [],
        "numbers": {
            "rule": {"radius": 5, "duration": 60},
            "scales": [{"feature": "length", "knee": None, "centre": 10, "spread": 1}],
        },
    }
    arrays = {
        "boxes": np.array([[0.0, 0, 5, 5]]),
        "box_labels": np.array([0]),
        "cores": np.array([[0.0, 50, 10, 50]]),
        "means": np.zeros(7),
        "spreads": np.ones(7),
        "roots": np.array([0], np.int32),
        "columns": np.array([1, 2, -2, -2, -2], np.int32),
        "thresholds": np.array([0.5, 1, 0, 0, 0]),
        "children": np.array([[1, 2], [3, 4], [-1, -1], [-1, -1], [-1, -1]], np.int32),
        "shares": np.array([[0.4, 0.3, 0.3], [0.5, 0, 0.5], [0, 1, 0], [1, 0, 0], [0, 0, 1]], np.float32),
    }
    tracks = Tracks.from_arrays([[(0, 1), (12.7, 1)], [(0, 51), (10, 51)], [(0, 1), (12.9, 1)]])
    assert named(saving.from_data(settings, arrays), tracks).tolist() == ["a", "b", "c"]


@pytest.mark.parametrize("mixed", [False, True])
def test_folds_are_stratified_and_never_part_an_object(mixed):
    objects = np.repeat(np.arange(30), np.arange(30) % 4 + 1)
    labels = np.where(mixed & (np.diff(objects, prepend=-1) == 0), 0, objects // 5 % 3)
    folds = assign_folds(labels, objects, 5, 2, seed=0)
    assert not np.array_equal(*folds)
    for assigned in folds:
        assert len(set(zip(objects, assigned, strict=True))) == 30
        assert len(set(zip(labels, assigned, strict=True))) == 15


def test_a_fold_reports_often_enough_to_be_cancelled():
    stages, rows = [], np.arange(45)
    evaluation.try_fold(
        TRAINING.tracks, rows % 3, rows, rows >= 30, PAPER, lambda stage, _=None: stages.append(stage)
    )
    assert {"partition", "eps", "regions", "neighbours", "vectors", "training", "classifying"} <= set(stages)


def test_a_held_out_answer_does_not_depend_on_held_out_labels_or_neighbours():
    labels, held_out, tracks = np.arange(45) % 3, np.arange(45) >= 30, TRAINING.tracks
    wild = replace(tracks, x=np.where(tracks.owners > 30, tracks.x * 100, tracks.x))
    asked, objects = TraclassParameters(classifier="svm"), np.arange(45)
    first = evaluation.try_fold(tracks, labels, objects, held_out, asked)
    second = evaluation.try_fold(wild, np.where(held_out, 0, labels), objects, held_out, asked)
    assert first["margins"][0] == second["margins"][0]


def test_shuffled_labels_score_at_chance():
    rng, asked = np.random.default_rng(0), TraclassParameters(folds=2, repeats=1)
    tried = [
        evaluation.cross_validate(TRAINING.tracks, rng.permutation(TRAINING.labels), asked=asked)
        for _ in range(4)
    ]
    # That is under three standard errors of 180 answers. A model scores 1 on the labels that it was fitted to.
    assert np.mean([one.metrics["accuracy"] for one in tried]) == pytest.approx(1 / 3, abs=0.1)


def test_scores_worked_by_hand():
    matrix = evaluation.confusion(np.array([0, 0, 0, 1]), np.array([[0, 0, 1, 1], [0, 0, 0, 2]]), 3)
    assert matrix.tolist() == [[5, 1, 0], [0, 1, 1], [0, 0, 0]]
    expected = {"accuracy": 0.75, "majority_baseline": 0.75, "precision": 0.75, "recall": (5 / 6 + 0.5) / 2}
    assert evaluation.scores(matrix) == pytest.approx(expected)
