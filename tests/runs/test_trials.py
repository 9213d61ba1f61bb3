import numpy as np
import polars as pl
import pytest
from scipy.special import rel_entr

from tests.conftest import load
from wayfold import WayfoldError
from wayfold.client.demo import as_frame
from wayfold.methods.ib import agglomerate
from wayfold.tracks import Tracks
from wayfold.tracks.scenes import Scene, crossroads


def stored_densities(db, run):
    """The densities as a user of SQL sees them, in order of leaf."""
    found = db.sql(
        "SELECT leaf, bin, probability FROM densities JOIN assignments USING (run, trajectory) "
        f"WHERE run = '{run.name}'"
    )
    matrix = np.zeros((run.trajectories, found["bin"].max() + 1), np.float32)
    matrix[found["leaf"], found["bin"]] = found["probability"]
    return matrix.astype(float)


def information(matrix):
    return rel_entr(matrix, matrix.mean(axis=0)).sum() / len(matrix)


def test_a_default_trial_finds_the_routes(trial):
    assert (trial.state, trial.kind, trial.metrics["clusters"]) == ("done", "trial", 12)
    assert [
        trial.metrics[name] for name in ("accuracy", "precision", "recall", "ari", "nmi")
    ] == pytest.approx([1] * 5)
    assert (
        trial.assignments().group_by("cluster").agg(pl.col("label").n_unique())["label"].to_list() == [1] * 12
    )


def test_a_trial_records_what_it_takes_to_repeat_it(db, trial):
    (row,) = db.ask(f"SELECT * FROM runs WHERE run = '{trial.name}'").records()
    assert row["parameters"].items() >= {"attribute": "route", "bins": 32, "refine": True}.items()
    assert row["parameters"]["bandwidth"] > 0
    assert (row["dataset_version"], row["seed"], row["actor"]) == (1, 0, db.actor)
    assert row["content_hash"] and row["code_version"].startswith("0.")
    stages = [seconds for name, seconds in trial.metrics.items() if name.startswith("seconds_")]
    assert len(stages) >= 5
    assert 0 < sum(stages) <= row["seconds"]


def test_the_history_is_that_of_the_stored_densities(db, trial):
    matrix, merges = stored_densities(db, trial), trial.merges()
    assert merges["step"].to_list() == list(range(1, 120))
    assert merges["loss"].sum() == pytest.approx(information(matrix), abs=1e-9)
    np.testing.assert_allclose(
        merges["left_node", "right_node", "loss", "size"], agglomerate(matrix).linkage, atol=1e-12
    )
    np.testing.assert_allclose(
        merges["retained"], 1 - merges["loss"].cum_sum() / information(matrix), atol=1e-9
    )


def test_leaves_are_in_order_of_trajectory_id(db, trial):
    leaves = db.sql(f"SELECT leaf FROM assignments WHERE run = '{trial.name}' ORDER BY trajectory")
    assert leaves["leaf"].to_list() == list(range(120))


def test_the_order_of_rows_does_not_matter(db, trial, name):
    db.ingest(as_frame(crossroads(120)).sample(fraction=1, shuffle=True, seed=1), name=name)
    again = db.run("ib", name)
    assert again.merges().equals(trial.merges())
    assert again.assignments().equals(trial.assignments())


def test_a_sweep_computes_shared_densities_once(db):
    trials = db.sweep("ib", load(db, crossroads(48)), bins=[16, 24, 16], clusters=[4, 8, 12])
    assert [(run.parameters["bins"], run.metrics["clusters"]) for run in trials] == [
        (bins, clusters) for bins in (16, 24) for clusters in (4, 8, 12)
    ]
    assert len({run.density_set_id for run in trials}) == 2


@pytest.mark.parametrize(
    ("paths", "clusters"),
    [([[(0, 0), (1, 1)]], 1), ([[(0, 0)], [(5, 5)]], 2), ([[(0, 0), (3, 1)]] * 9, 1)],
    ids=["one trajectory", "two single fixes", "identical trajectories"],
)
def test_the_smallest_datasets_give_an_answer(db, name, paths, clusters):
    tracks = Tracks.from_arrays(paths)
    db.ingest(pl.DataFrame({"track": tracks.owners, "x": tracks.x, "y": tracks.y}), name=name, id="track")
    run = db.run("ib", name)
    assert (run.metrics["clusters"], len(run.merges()), run.metrics["retained"]) == (
        clusters,
        len(paths) - 1,
        1,
    )
    assert run.cut(clusters=1).clusters().clusters[0].size == len(paths)


def test_unlabelled_runs_rank_by_silhouette(db):
    name = load(db, Scene(crossroads(96).tracks))
    db.sweep("ib", name, attribute=["speed", "route", "angle"])
    ranked = db.runs(name, sort="silhouette")
    assert [run.parameters["attribute"] for run in ranked][:2] == ["route", "angle"]
    assert "accuracy" not in ranked[0].metrics


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"binz": 8}, "no parameter 'binz'. Did you mean bins?"),
        ({"bins": [8, 1]}, "bins cannot be 1: .* greater than or equal to 2"),
        ({"bandwidth": "nan"}, "bandwidth cannot be 'nan'"),
        ({"attribute": "colour"}, "'route', 'location'"),
        ({"clusters": 3, "retain": 0.5}, "either clusters or retain"),
        ({"clusters": 121}, "120 trajectories, too few for 121"),
        ({"bins": range(2, 102), "clusters": range(1, 12)}, "1,100 trials"),
    ],
)
def test_a_bad_request_queues_nothing(db, junction, parameters, message):
    before = db.runs(junction)
    with pytest.raises(WayfoldError, match=message):
        db.sweep("ib", junction, **parameters)
    assert len(db.runs(junction)) == len(before)


def test_cross_has_nineteen_clusters(db, wayfold, data, name):
    wayfold("ingest", data / "labelled/cross.mat", "--name", name)
    run = db.show(wayfold.json("run", "ib", name, "-p", "attribute=location", "-p", "bins=32")["name"])
    assert run.metrics["clusters"] == 19
    assert run.metrics["accuracy"] >= 0.98
    merges, lost = db.sql(f"SELECT count(*), sum(loss) FROM analytics.merges WHERE run = '{run.name}'").row(0)
    assert (merges, lost) == (1899, pytest.approx(information(stored_densities(db, run)), abs=1e-9))


def test_the_clusters_of_new_york_are_parts_of_the_harbour(db, data, name):
    db.ingest(data / "gps/ais_new_york_week.csv.gz", name=name)
    run = db.run("ib", name)
    centres = db.sql(f"""
        SELECT cluster, ST_X(at) AS x, ST_Y(at) AS y
        FROM assignments, ST_Transform(ST_Centroid(geom), 32618) at WHERE run = '{run.name}'
    """)
    within = centres.select(
        (pl.col("x", "y") - pl.col("x", "y").mean().over("cluster")).var()
    ).sum_horizontal()
    assert run.metrics["clusters"] >= 5
    assert within.item() < 0.25 * (centres["x"].var() + centres["y"].var())
