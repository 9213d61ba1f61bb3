"""TRACLUS and TraClass as runs: what they store, and what they refuse."""

import json

import numpy as np
import polars as pl
import pytest

from tests.conftest import NUMBERS, load
from wayfold import WayfoldError
from wayfold.client.demo import as_frame
from wayfold.tracks.herds import herds, migration
from wayfold.tracks.scenes import Scene

QUICK = {"folds": 3, "repeats": 2}


def at_the_antimeridian(scene):
    """Longitude 180 runs through the deer's pasture and the western ends of the passes."""
    lon = (pl.col("x") - 500) / 111_000 + 180
    return (
        as_frame(scene)
        .with_columns(x=(lon + 180) % 360 - 180, y=pl.col("y") / 111_000)
        .rename({"x": "lon", "y": "lat"})
    )


def rows(db, view, run, columns="*", rest=""):
    return db.sql(f"SELECT {columns} FROM analytics.{view} WHERE run = '{run.name}' {rest}")


@pytest.fixture(scope="module")
def trained(db):
    """Each animal has two trajectories, and the last three trajectories have no label."""
    number = pl.col("id").cast(pl.Int64)
    frame = at_the_antimeridian(herds(39)).with_columns(
        animal=number % 18, label=pl.when(number < 36).then("label")
    )
    return db.run("traclass", db.ingest(frame, f"herds_{next(NUMBERS)}", object="animal").name, **QUICK)


def test_a_trial_stores_its_evaluation(db, trained):
    folds, metrics = rows(db, "folds", trained), trained.metrics
    assert len(folds) == 72
    assert folds.group_by("repeat", "object").agg(pl.col("fold").n_unique())["fold"].max() == 1
    assert metrics["accuracy"] == pytest.approx((folds["label"] == folds["actual"]).mean())
    assert metrics["accuracy"] > 0.9
    assert metrics["majority_baseline"] == pytest.approx(1 / 3)
    assert metrics.keys() >= {"accuracy_spread", "seconds_fold_training", "seconds_fold_prediction"}
    assert rows(db, "confusion", trained)["count"].sum() == 72
    assert rows(db, "class_scores", trained)["recall"].mean() == pytest.approx(metrics["recall"])
    assert db.runs(trained.dataset, sort="accuracy")[0].name == trained.name


def test_unlabelled_trajectories_are_classified_with_reasons(db, trained):
    found = rows(db, "predictions", trained, "label, reasons", "AND NOT held_out ORDER BY trajectory")
    assert found["label"].to_list() == ["cattle", "deer", "elk"]
    assert found["reasons"].null_count() == 0


def test_features_have_geometries_split_at_the_antimeridian(db, trained):
    features = rows(
        db,
        "class_features",
        trained,
        "kind, importance, GeometryType(geom) AS shape, ST_IsValid(geom) AS valid",
    )
    assert features["importance"].sum() == pytest.approx(1)
    assert (features["shape"].is_null() == (features["kind"] == "number")).all()
    assert features["valid"].all()
    assert rows(db, "regions", trained, "max(ST_Area(geom))").item() < 0.01
    assert rows(db, "regions", trained, "count(*)", "AND ST_NumGeometries(geom) = 2").item() > 0
    assert rows(db, "segments", trained, "max(ST_Length(geom))").item() < 0.1


def test_apply_classifies_and_explains(db, wayfold, trained, name):
    scene = herds(12, seed=5)
    db.ingest(at_the_antimeridian(scene).drop("label"), name)
    applied = trained.apply(name)
    assert "accuracy" not in applied.metrics
    found = rows(db, "predictions", applied, "label, reasons", "ORDER BY trajectory")
    assert found["label"].to_list() == scene.labels.tolist()
    assert all(f"({label})" in reasons for label, reasons in found.rows())
    assert len(rows(db, "regions", applied, "region")) == trained.metrics["regions"]
    one = wayfold.json("explain", applied.name, "04")
    assert "; ".join(reason["reason"] for reason in one["reasons"]) == found["reasons"][4]
    assert "has no trajectory 'x'" in wayfold.fails("explain", applied.name, "x")


def test_apply_is_scored_against_labels_even_new_ones(db, wayfold, trained, name):
    db.ingest(
        at_the_antimeridian(herds(12, seed=5)).with_columns(pl.col("label").replace("elk", "moose")), name
    )
    applied = trained.apply(name)
    assert applied.metrics["accuracy"] == pytest.approx(2 / 3)
    assert rows(db, "confusion", applied, "predicted, count", "AND actual = 'moose'").rows() == [("elk", 4)]
    assert "as moose" in wayfold("classifier", applied.name)


def test_a_number_that_is_a_reason_comes_with_its_usual_value(db, wayfold, name):
    """The classes take the same paths, one of them four times as slowly."""
    slow = pl.col("id").cast(pl.Int64) % 2
    frame = as_frame(Scene(herds(20).tracks, np.array(["fast", "slow"] * 10)))
    db.ingest(frame.with_columns(t=pl.int_range(pl.len()).over("id") * (10 + 30 * slow)), name)
    applied = db.run("traclass", name, folds=2, repeats=1).apply(name)
    assert "duration 590, usually 1480 s" in wayfold("explain", applied.name, "00")


def test_scores_on_the_training_data_come_with_a_warning(wayfold, trained):
    assert "flatter" in wayfold.json("classifier", trained.apply(trained.dataset).name)["warnings"][0]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda frame: frame.drop("label"), {}, "no labels.*--label"),
        (lambda frame: frame.with_columns(label=pl.lit("elk")), {}, "only the class 'elk'"),
        (lambda frame: frame.filter(pl.col("id") != "14"), {}, "'elk' for 5 folds: 4 trajectories.*folds=4"),
        (
            lambda frame: frame.with_columns(animal="label"),
            {"object": "animal"},
            "5 trajectories of only 1 object",
        ),
    ],
)
def test_what_cannot_be_learnt_is_refused_before_it_is_queued(db, name, change, options, message):
    db.ingest(change(as_frame(herds(15))), name, **options)
    with pytest.raises(WayfoldError, match=message):
        db.run("traclass", name)
    assert db.runs(name) == []


def test_traclus_stores_segments_representatives_and_its_curve(db, wayfold, name, tmp_path):
    run = db.run("traclus", db.ingest(at_the_antimeridian(migration(40)), name).name)
    measured = "cluster, segments, length, ST_Length(geom::geography) AS metres"
    lines = rows(db, "representatives", run, measured, "ORDER BY cluster")
    segments = rows(
        db, "segments", run, "trajectory, seq, cluster, length, ST_Length(geom::geography) AS metres"
    )
    assert len(segments) == run.metrics["segments"]
    for table in (lines, segments):
        assert table["metres"].fill_null(0).to_list() == pytest.approx(table["length"].to_list(), rel=1e-3)
    assert np.bincount(segments["cluster"] + 1)[1:].tolist() == lines["segments"].to_list()
    assert segments.group_by("trajectory").agg(whole=pl.col("seq").max() == pl.len())["whole"].all()
    assert rows(db, "entropy_curves", run, "eps", "ORDER BY entropy LIMIT 1").item() == run.parameters["eps"]
    assert run.assignments()["cluster"].value_counts()["count"].top_k(2).sum() >= 36
    assert len(wayfold.json("corridors", run.name)["corridors"]) == len(lines)
    db.export(run.name, tmp_path / "lines.geojson", layer="representatives")
    assert len(json.loads((tmp_path / "lines.geojson").read_text())["features"]) == len(lines)


def test_traclus_says_when_it_finds_nothing(db, wayfold):
    run = db.run("traclus", load(db, migration(6)), eps="1m")
    report = wayfold.json("corridors", run.name)
    assert (report["corridors"], report["curve"], run.metrics["noise"]) == ([], [], 6)
    assert "larger eps" in report["warnings"][0]
    assert "takes a run of traclass" in wayfold.fails("classifier", run.name)
