"""Summarised runs, applies, weights and runs within clusters, on real workers."""

import numpy as np
import pytest

from tests.conftest import load
from wayfold import WayfoldError
from wayfold.client.demo import as_frame
from wayfold.methods.scores import against_labels
from wayfold.runs import members
from wayfold.runs.methods import ib
from wayfold.tracks import Tracks
from wayfold.tracks.scenes import Scene, crossroads

COUNT, LEAVES = 720, 90
STRAYS = [[(-90, 90, 0), (-40, 40, 9)], [(90, -90, 0), (40, -50, 9)]]


def with_tracks(scene, more):
    """A scene, then some trajectories that are labelled "other"."""
    tracks = scene.tracks
    paths = np.split(np.column_stack([tracks.x, tracks.y, tracks.t]), tracks.offsets[1:-1])
    return Scene(Tracks.from_arrays([*paths, *more]), np.append(scene.labels, ["other"] * len(more)))


@pytest.fixture(scope="module")
def roads(db):
    return load(db, with_tracks(crossroads(COUNT - 2), STRAYS))


@pytest.fixture(scope="module")
def exact(db, roads):
    return db.run("ib", roads)


@pytest.fixture(scope="module")
def summarised(db, roads):
    return db.run("ib", roads, leaves=LEAVES)


def test_a_summary_finds_the_exact_clusters_and_strays_and_says_what_it_is(db, wayfold, exact, summarised):
    assert "leaves" not in exact.metrics
    assert (summarised.metrics["leaves"], summarised.metrics["noise"]) == (LEAVES, 2)
    assert db.compare(exact, summarised).agreement == 1
    for name in ("information", "retained"):
        assert summarised.metrics[name] == pytest.approx(exact.metrics[name], rel=0.01)
    assert "into 90 leaves, which keep" in wayfold("show", summarised.name)
    scores = [run.assignments().sort("trajectory")["outlier_score"] for run in (exact, summarised)]
    assert np.corrcoef(scores)[0, 1] > 0.99


def test_every_trajectory_has_a_leaf_with_a_density_and_a_path_through_the_history(db, summarised):
    rows, merges = summarised.assignments(), summarised.merges()
    assert (len(rows), rows["leaf"].n_unique(), len(merges)) == (COUNT, LEAVES, LEAVES - 1)
    assert merges["retained"][LEAVES - 13] == pytest.approx(summarised.metrics["retained"])
    for row in rows.gather([5, 400]).iter_rows(named=True):
        member = summarised.trajectory(row["trajectory"])
        assert (member.leaf, member.cluster, member.steps[-1]) == (row["leaf"], row["cluster"], LEAVES - 1)
        assert member.leaf_size == (rows["leaf"] == member.leaf).sum()
        stored = db.sql(
            f"SELECT bin FROM densities WHERE run = '{summarised.name}' AND trajectory = '{row['trajectory']}' "
            "ORDER BY bin"
        )
        assert stored["bin"].to_list() == member.density.bins
    with db.engine.connect() as connection:
        assert (
            members.leaves_on_map(connection, summarised).tolist()
            == rows.sort("trajectory")["leaf"].to_list()
        )
    last = summarised.step(LEAVES - 1).merge
    assert last.left_size + last.right_size == COUNT
    sizes = [cluster.size for cluster in summarised.clusters(5).clusters]
    assert (sum(sizes), sizes) == (COUNT, sorted(sizes, reverse=True))


def test_a_summary_is_cut_and_branched_by_its_leaves(summarised):
    cut = summarised.cut(clusters=4)
    assert (cut.metrics["clusters"], cut.metrics["leaves"]) == (4, LEAVES)
    assert cut.merges().equals(summarised.merges())
    rows = (
        summarised.assignments().filter(label="south to north"),
        summarised.assignments().filter(label="east to west"),
    )
    pair = [one["leaf"][0] for one in rows]
    branch = summarised.branch(1, pair, preview=True).keep()
    forced = branch.assignments()
    assert forced.filter(forced["leaf"].is_in(pair))["cluster"].n_unique() == 1
    assert branch.metrics["information"] == pytest.approx(summarised.metrics["information"])
    assert branch.apply(branch.dataset).metrics["accuracy"] > 0.95
    with pytest.raises(WayfoldError, match="90 leaves, too few for 91 clusters"):
        summarised.cut(clusters=91)
    with pytest.raises(WayfoldError, match="from 1 to 89"):
        summarised.step(90)


def test_without_refining_each_trajectory_stays_with_its_leaf(db, roads, summarised):
    run = db.run("ib", roads, leaves=LEAVES, refine=False, clusters=30)
    assert run.density_set_id == summarised.density_set_id
    assert (run.metrics["moved"], run.assignments().n_unique(["leaf", "cluster"])) == (0, LEAVES)


@pytest.mark.parametrize("source", ["exact", "summarised"])
def test_an_apply_finds_the_same_clusters_and_flags_what_is_new(db, request, source):
    source = request.getfixturevalue(source)
    beyond = [(9, -900, 0), (6, -500, 9)]
    applied = source.apply(load(db, with_tracks(crossroads(300, seed=1), [*STRAYS, beyond])))
    rows = applied.assignments()
    assert set(rows.select("label", "cluster").rows()) == set(
        source.assignments().select("label", "cluster").rows()
    )
    assert applied.metrics["novel"] == 3
    assert rows.filter(cluster=-1)["outlier_score"].min() > 10
    assert rows["outlier_score"].median() == pytest.approx(1, abs=0.3)
    assert db.sql(f"SELECT * FROM densities WHERE run = '{applied.name}'").is_empty()


@pytest.mark.parametrize("leaves", [None, 60])
def test_a_busy_ferry_does_not_outvote_the_ships(db, name, leaves):
    """By trajectory, the spread of the ferry's trips is worth more than the ships' three routes."""
    rng = np.random.default_rng(0)
    ferry = [[(0, y, 0), (100, y, 9)] for y in rng.uniform(0, 40, 600)]
    ships = [[(0, y, 0), (100, y, 9)] for y in np.repeat([70, 85, 100], 6) + rng.normal(0, 1, 18)]
    frame = as_frame(Scene(Tracks.from_arrays(ferry + ships), np.repeat(list("fabc"), [600, 6, 6, 6])))
    vessels = np.repeat(["ferry"] * 600 + [f"ship{i}" for i in range(18)], 2)
    db.ingest(frame.with_columns(vessel=vessels), name=name, id=frame.columns[0], object="vessel")
    runs = [db.run("ib", name, clusters=4, weigh_by=by, leaves=leaves) for by in ("trajectory", "object")]
    assert runs[0].metrics["accuracy"] < 0.7
    assert runs[1].metrics["accuracy"] == 1
    best = runs[1].step(50).candidates[0]
    same = runs[1].branch(50, (best.left_node, best.right_node))
    assert same.merges().drop("manual").equals(runs[1].merges().drop("manual"))


def test_a_run_within_a_cluster_has_a_finer_grid_that_parts_its_lanes(db):
    rng = np.random.default_rng(0)
    offsets = np.repeat([0, 10, 5000], 100) + rng.normal(0, 1, 300)
    paths = [[(0, y, 0), (1000, y, 9)] for y in offsets]
    name = load(db, Scene(Tracks.from_arrays(paths), np.repeat(list("abc"), 100)))
    whole = db.run("ib", name, clusters=2)
    part = whole.recluster(0)
    coarse, fine = (run.trajectory(part.assignments()["trajectory"][0]).density.grid for run in (whole, part))
    assert np.ptp(fine.y) < 20 < np.ptp(coarse.y) / coarse.rows
    assert against_labels(*part.assignments().select("cluster", "label"))["accuracy"] == 1


@pytest.mark.parametrize(("count", "leaves"), [(1, None), (1, 2), (40, None), (600, 10)])
def test_one_trajectory_or_copies_of_it_make_one_cluster(db, count, leaves):
    name = load(db, Scene(Tracks.from_arrays([[(0, 0, 0), (5, 5, 1), (9, 5, 2)]] * count)))
    run = db.run("ib", name, leaves=leaves)
    assert (run.metrics["clusters"], run.metrics["noise"], run.metrics["retained"]) == (1, 0, 1)
    assert run.apply(name).metrics["novel"] == 0


def test_a_trial_that_cannot_fit_is_refused_before_it_is_queued(db, roads, monkeypatch):
    before = len(db.runs())
    monkeypatch.setenv("WAYFOLD_MEMORY_GB", "0.1")
    with pytest.raises(WayfoldError, match=r"GB of memory, and the worker may use 0\.1\. Choose fewer bins"):
        db.run("ib", roads, bins=256, bandwidth=16)
    monkeypatch.delenv("WAYFOLD_MEMORY_GB")
    monkeypatch.setenv("WAYFOLD_TIME_LIMIT", "1")
    with pytest.raises(WayfoldError, match="WAYFOLD_TIME_LIMIT is 1 seconds"):
        db.run("ib", roads, bins=256, bandwidth=16)
    assert len(db.runs()) == before


def test_a_long_trial_says_what_it_will_take(db, roads, summarised, monkeypatch):
    assert summarised.estimate is None
    monkeypatch.setattr(ib, "LONG_SECONDS", 0)
    estimate = db.run("ib", roads, leaves=LEAVES).estimate
    assert estimate.startswith("About 10 seconds")
    assert estimate.endswith("GB of memory, summarised into 90 leaves.")
