import pytest
from sqlalchemy import func, select

from tests.conftest import load
from wayfold import WayfoldError
from wayfold.store.tables import all_tables
from wayfold.tracks.scenes import crossroads

RUN_VIEWS = ("runs", "metrics", "assignments", "densities", "merges", "merge_candidates")


@pytest.fixture
def parent(db):
    return db.run("ib", load(db, crossroads(36)))


def visible(db, run):
    return {
        view for view in RUN_VIEWS if len(db.sql(f"SELECT 1 FROM {view} WHERE run = '{run.name}' LIMIT 1"))
    }


def stored(db):
    with db.engine.connect() as connection:
        tables = [table for table in all_tables() if table.name not in ("audit_log", "run_counters")]
        return {table.name: connection.scalar(select(func.count()).select_from(table)) for table in tables}


def test_a_deleted_run_is_only_in_the_audit_log_until_it_is_restored(db, parent):
    child = parent.cut(clusters=4)
    db.delete(parent.name)
    assert (visible(db, parent), visible(db, child)) == (set(), set(RUN_VIEWS))
    assert [run.name for run in db.runs(parent.dataset, deleted=True)] == [parent.name]
    with pytest.raises(WayfoldError, match=f"was deleted. `wayfold restore {parent.name}`"):
        parent.cut(clusters=3)
    db.restore(parent.name)
    assert visible(db, parent) == set(RUN_VIEWS)
    assert [entry.action for entry in db.audit(parent.name)] == ["restore", "delete", "finish", "queue"]


def test_deleting_a_dataset_hides_its_runs(db, parent):
    db.delete(parent.dataset)
    assert visible(db, parent) == set()
    assert db.sql(f"SELECT 1 FROM trajectories WHERE dataset = '{parent.dataset}'").is_empty()
    with pytest.raises(WayfoldError, match="was deleted"):
        db.run("ib", parent.dataset)


def test_purge_refuses_what_is_in_use_or_depended_on(db, parent):
    with pytest.raises(WayfoldError, match="delete it first"):
        db.purge(parent.name)
    child = parent.cut(clusters=4)
    db.delete(parent.name, parent.dataset)
    for name in (parent.name, parent.dataset):
        with pytest.raises(WayfoldError, match=f"depend on it: .*{child.name}"):
            db.purge(name)
    db.restore(parent.dataset)
    assert len(child.merges()) == 35


def test_purge_leaves_no_row_behind_and_frees_the_name(db):
    before = stored(db)
    trial = db.run("ib", load(db, crossroads(36)))
    kept = trial.branch(1, (0, 1), preview=True).keep()
    db.delete(trial.dataset)
    db.purge(trial.dataset, trial.name, kept.name)
    assert stored(db) == before
    assert db.audit(trial.dataset)[0].action == "purge"


def test_purging_a_run_keeps_the_densities_that_another_shares(db, parent):
    twin = db.run("ib", parent.dataset, clusters=3)
    db.delete(parent.name)
    db.purge(parent.name)
    assert visible(db, twin) == set(RUN_VIEWS)
