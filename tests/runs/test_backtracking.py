import numpy as np
import polars as pl
import pytest
from sqlalchemy import text

from wayfold import WayfoldError
from wayfold.client.demo import as_frame
from wayfold.tracks.scenes import crossroads


def own_merges(db, run):
    with db.engine.connect() as connection:
        return connection.scalar(text("SELECT count(*) FROM merges WHERE run_id = :run"), {"run": run.id})


def candidates(db, run):
    query = f"SELECT step, rank, left_node, right_node, loss FROM merge_candidates WHERE run = '{run.name}'"
    return db.sql(query).sort("step", "rank")


def strangers(run):
    """Two leaves of different classes."""
    leaves = run.assignments().unique("label", keep="first", maintain_order=True)["leaf"]
    return leaves[0], leaves[1]


def test_a_cut_shows_its_parents_history_without_copying_it(db, trial):
    cut = trial.cut(clusters=5)
    assert (cut.kind, cut.parent, cut.assignments()["cluster"].n_unique()) == ("cut", trial.name, 5)
    assert cut.merges().equals(trial.merges())
    assert candidates(db, cut).equals(candidates(db, trial))
    assert own_merges(db, cut) == 0
    assert cut.cut().assignments().equals(trial.assignments())


def test_a_cut_by_share_keeps_just_enough(trial):
    cut = trial.cut(retain=0.8)
    one_fewer = trial.merges()["retained"][120 - int(cut.metrics["clusters"])]
    assert cut.metrics["retained"] >= 0.8 > one_fewer


def test_the_candidates_in_sql_are_those_of_the_client_and_start_with_the_merge(db, trial):
    listed, step = candidates(db, trial), trial.step(100)
    assert listed.filter(rank=1)["left_node", "right_node"].equals(trial.merges()["left_node", "right_node"])
    assert listed.group_by("step").len().sort("step")["len"].to_list()[-7:] == [20, 20, 15, 10, 6, 3, 1]
    assert listed.filter(step=100).drop("step", "rank").rows() == [
        (one.left_node, one.right_node, one.loss) for one in step.candidates
    ]


@pytest.mark.parametrize("step", [1, 60, 119])
def test_forcing_the_first_candidate_reproduces_the_parent(db, trial, step):
    first = trial.step(step).candidates[0]
    branch = trial.branch(step, (first.right_node, first.left_node))
    np.testing.assert_allclose(branch.merges().drop("manual"), trial.merges().drop("manual"), atol=1e-12)
    assert branch.merges().filter("manual")["step"].to_list() == [step]
    assert branch.assignments().equals(trial.assignments())
    assert own_merges(db, branch) == 120 - step


def test_a_forced_merge_holds_through_later_branches_and_cuts(db, trial):
    before, pair = (trial.merges(), trial.assignments()), strangers(trial)
    branch = trial.branch(1, pair)
    second = branch.step(50).candidates[3]
    again = branch.branch(50, (second.left_node, second.right_node)).cut(clusters=12)
    assert again.merges().filter("manual")["step"].to_list() == [1, 50]
    assert again.merges()["loss"].sum() == pytest.approx(trial.metrics["information"])
    assert again.assignments().filter(pl.col("leaf").is_in(pair))["cluster"].n_unique() == 1
    assert again.metrics["accuracy"] < 1
    assert {trial.name, branch.name, again.parent, again.name} <= {run.name for run in branch.family()}
    assert trial.merges().equals(before[0]) and trial.assignments().equals(before[1])
    assert db.show(trial.name).model_dump() == trial.model_dump()


def test_a_branch_is_cut_by_its_parents_rule(trial):
    assert trial.cut(clusters=7).branch(1, strangers(trial)).metrics["clusters"] == 7


def test_a_preview_is_unranked_until_it_is_kept(db, trial):
    preview = trial.branch(1, strangers(trial), preview=True)
    assert preview.name not in [run.name for run in db.runs()]
    kept = preview.keep()
    assert (kept.kind, kept.parent, kept.metrics) == ("branch", trial.name, preview.metrics)
    assert kept.name in [run.name for run in db.runs()]
    assert kept.merges().equals(preview.merges()) and kept.assignments().equals(preview.assignments())
    with pytest.raises(WayfoldError, match="Only a preview"):
        kept.keep()
    assert preview.keep().name == kept.name
    with pytest.raises(WayfoldError, match="Keep it first"):
        preview.cut(clusters=2)


def test_the_client_takes_numpy_values_and_records_for_names(db, trial):
    row = trial.merges().to_numpy()[99]
    branch = trial.branch(np.int64(100), row[1:3])
    assert branch.parameters["merge"] == row[1:3].tolist()
    assert str(db.show(branch)) == f"<Run {branch.name}: branch on {trial.dataset}, done>"
    assert db.delete(branch) == [db.audit(branch)[0].subject]
    assert len(db.sweep("ib", trial.dataset, bins=np.array([4, 6]))) == 2


def test_a_comparison_across_an_append_names_the_versions(db, name):
    fixes = as_frame(crossroads(36))
    db.ingest(fixes.filter(pl.col("id") >= "12"), name=name)
    first = db.run("ib", name, clusters=3, bandwidth=1)
    db.ingest(fixes.filter(pl.col("id") < "12"), name=name, append=True)
    found = db.compare(first, db.run("ib", name, clusters=3, bandwidth=1))
    assert (found.parameters, found.trajectories) == ({"dataset_version": (1, 2)}, 24)


@pytest.mark.parametrize(
    ("step", "merge", "message"),
    [
        (0, (0, 1), "no step 0. Choose one from 1 to 119"),
        (120, (0, 1), "no step 120"),
        (1, (3, 3), "cannot merge with itself"),
        (1, (0, 120), "Node 120 does not exist yet at step 1: step 1 makes it"),
        (119, (0, 237), r"Node 0 no longer exists at step 119: step \d+ merged it into"),
        (5, (-1, 2), "no node -1"),
    ],
)
def test_an_impossible_branch_says_why(trial, step, merge, message):
    with pytest.raises(WayfoldError, match=message):
        trial.branch(step, merge)


def test_a_trajectory_is_traced_through_its_merges(trial):
    member, merges = trial.trajectory("017"), trial.merges()
    node = member.leaf
    for step in member.steps:
        assert node in merges["left_node", "right_node"].row(step - 1)
        node = 120 + step - 1
    assert node == 238
    assert sum(member.density.probabilities) == pytest.approx(1)


def test_each_clusters_typical_member_belongs_to_it(trial):
    clusters = dict(trial.assignments()["trajectory", "cluster"].rows())
    assert [(clusters[one.typical], one.size) for one in trial.clusters().clusters] == [
        (i, 10) for i in range(12)
    ]
    assert sum(one.size for one in trial.clusters(30).clusters) == 120


def test_a_comparison_names_what_moved(db, trial):
    found = db.compare(trial, trial.cut(clusters=11))
    assert found.parameters == {"clusters": (None, 11)}
    assert (found.agreement, len(found.moved)) == (pytest.approx(110 / 120), 10)
    assert (
        sorted((one.trajectories, one.matched) for one in found.contingency)
        == [(10, False)] + [(10, True)] * 11
    )
    assert len({one.first for one in found.moved}) == 1
