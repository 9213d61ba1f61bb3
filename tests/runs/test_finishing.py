"""What a stored run holds of the stages after the tree."""

import numpy as np
import polars as pl
import pytest

from tests.conftest import load
from wayfold.tracks import Tracks
from wayfold.tracks.scenes import Scene, city_trips, crossroads


@pytest.fixture(scope="module")
def with_stray(db):
    """A run on a crossroads whose last trajectory, 120, cuts across a field."""
    tracks = crossroads(120).tracks
    paths = np.split(np.column_stack([tracks.x, tracks.y, tracks.t]), tracks.offsets[1:-1])
    return db.run(
        "ib", load(db, Scene(Tracks.from_arrays([*paths, [(40, 90, 0), (65, 65, 1), (90, 40, 2)]])))
    )


@pytest.fixture(scope="module")
def city(db):
    return db.run("ib", load(db, city_trips(300)))


def test_a_stray_is_noise_with_the_highest_score_and_costs_no_cluster(with_stray):
    worst = with_stray.assignments().sort("outlier_score").row(-1, named=True)
    assert (worst["trajectory"], worst["cluster"]) == ("120", -1)
    assert (with_stray.metrics["clusters"], with_stray.metrics["noise"]) == (12, 1)
    listed = with_stray.clusters()
    assert (listed.noise, [one.size for one in listed.clusters]) == (1, [10] * 12)
    assert with_stray.trajectory("120").outlier_score == worst["outlier_score"]


def test_noise_is_compared_like_any_cluster(db, with_stray):
    assert db.compare(with_stray, with_stray.cut()).moved == []
    moved = db.compare(with_stray, with_stray.branch(1, (0, 120))).moved
    assert [(one.trajectory, one.first) for one in moved] == [("120", -1)]


def test_the_best_cuts_say_whether_one_stands_out(wayfold, trial, city):
    assert [cut.clusters for cut in trial.suggested_cuts if cut.stands_out] == [12]
    assert "12 (stands out)" in wayfold("show", trial.name)
    assert "none stands out" in wayfold("show", city.name)


def test_the_trees_own_cut_stays_beside_the_refined_one(db, city):
    plain = db.run("ib", city.dataset, refine=False, clusters=int(city.metrics["clusters"]))
    found = city.assignments().with_columns(plain=plain.assignments()["cluster"])
    assert plain.density_set_id == city.density_set_id
    assert found.n_unique(["tree_cluster", "plain"]) == city.metrics["clusters"]
    assert len(found.filter(pl.col("cluster") != pl.col("tree_cluster"))) == city.metrics["moved"] > 0


@pytest.mark.parametrize("step", [1, 200, 280])
def test_forcing_the_best_pair_is_refined_like_the_parent(city, step):
    best = city.step(step).candidates[0]
    assert city.branch(step, (best.left_node, best.right_node)).assignments().equals(city.assignments())
