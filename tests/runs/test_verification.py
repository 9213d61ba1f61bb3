import json
from contextlib import contextmanager

import pytest
from sqlalchemy import func, select, text

from tests.conftest import eventually, held_at, load
from wayfold import WayfoldError
from wayfold.runs.methods import METHODS
from wayfold.store.database import open_engine
from wayfold.store.tables import all_tables
from wayfold.tracks.scenes import crossroads


@pytest.fixture(scope="module")
def small(db):
    return load(db, crossroads(60))


def census(db):
    """The rows in each table, once other tests' work has ended."""
    busy = text(
        "SELECT 1 FROM runs WHERE finished_at IS NULL UNION SELECT 1 FROM jobs WHERE finished_at IS NULL"
    )
    with db.engine.connect() as connection:
        eventually(lambda: not connection.scalar(busy))
        counts = {
            table.name: connection.scalar(select(func.count()).select_from(table)) for table in all_tables()
        }
        return counts | {"workers": 0, "names": connection.scalar(text("SELECT sum(last) FROM run_counters"))}


@contextmanager
def superuser(db):
    """A connection on which the guards do not fire."""
    owner = open_engine(db.servers.owner_url)
    with owner.begin() as connection:
        connection.execute(text("SET LOCAL session_replication_role = replica"))
        yield connection
    owner.dispose()


def test_a_trial_matches_and_only_an_audit_entry_is_left(db, wayfold, trial):
    before = census(db)
    assert wayfold("verify", trial.name.lower()).startswith(f"{trial.name} matches")
    assert census(db) == before | {"audit_log": before["audit_log"] + 1}
    (entry,) = db.audit(limit=1)
    assert (entry.actor, entry.action, entry.subject) == (db.actor, "verify", trial.name)
    assert entry.details["rows"] > 4 * trial.trajectories  # Assignments, densities, merges and candidates.


def test_what_is_built_on_a_run_matches_with_all_that_it_builds_on(db, small):
    trial = db.run("ib", small, bins=12)
    kept = trial.branch(1, (0, 1), preview=True).keep()
    cut = kept.cut(clusters=3)
    within = cut.recluster([0], "ib")
    db.delete(kept.name)
    found = db.verify(within)
    assert [(check.run, check.matches, check.rounded) for check in found.checks] == [
        (run.name, True, 0) for run in (within, cut, kept, trial)
    ], found
    assert len(db.verify(cut, alone=True).checks) == 1


@pytest.mark.parametrize("method", METHODS)
def test_a_run_of_any_method_matches_and_has_a_report(db, small, method):
    run = db.run(method, small)
    runs = [run, run.cut()] if METHODS[method].history else [run]
    if METHODS[method].applies:
        runs.append(run.apply(load(db, crossroads(12, seed=1))))
    for one in runs:
        found = db.verify(one, alone=True)
        assert (found.matches, found.checks[0].rounded) == (True, 0), found
        assert "it matched when it was recomputed" in db.report(one)


def test_tampering_is_found_also_from_a_cut_that_shows_the_rows_as_its_own(db, wayfold, small):
    run = db.run("ib", small, bins=9)
    cut = run.cut(clusters=2)
    with superuser(db) as connection:
        for statement in (
            "UPDATE assignments SET cluster = cluster + 1 WHERE run_id = :key AND leaf < 2",
            "UPDATE merges SET retained = retained * 1.0001 WHERE run_id = :key AND step = 1",
            "DELETE FROM merge_candidates WHERE run_id = :key AND step = 1",
            "UPDATE densities SET probabilities = set_byte(probabilities, 3, 0) WHERE set_id = :set AND leaf = 5",
            "UPDATE metrics SET value = 2 WHERE run_id = :key AND name = 'accuracy'",
            """UPDATE runs SET parameters = parameters || '{"bins": 10}' WHERE id = :key""",
        ):
            connection.execute(text(statement), {"key": run.id, "set": run.density_set_id})
    process = wayfold.start("verify", cut.name, "--json")
    found = json.loads(process.communicate()[0])
    assert (process.returncode, found["matches"]) == (1, False)
    assert found["checks"][1]["differences"] == [
        "assignments: 2 of 60 rows differ",
        "densities: 1 of 60 rows differ",
        "merge_candidates: 1 of 59 rows differ",
        "merges: 1 of 59 rows differ",
        f"metric accuracy: 2.0 is stored, and {run.metrics['accuracy']} was recomputed",
        "parameter bins: 10 is stored, and 9 was recomputed",
    ]
    assert "came out differently" in db.report(cut)


def test_the_last_digits_of_a_number_may_differ(db, small):
    run = db.run("ib", small, bins=7)
    with superuser(db) as connection:
        for statement in (
            "UPDATE merges SET loss = loss * (1 + 1e-12) WHERE run_id = :key AND step = 55",
            "UPDATE merge_candidates SET losses = set_byte(losses, 0, get_byte(losses, 0) # 1) WHERE run_id = :key",
            "UPDATE cluster_shapes SET geom_planar = ST_Scale(geom_planar, 1 + 1e-12, 1) WHERE run_id = :key",
            "UPDATE metrics SET value = value * (1 + 1e-12) WHERE run_id = :key",
        ):
            connection.execute(text(statement), {"key": run.id})
    (check,) = db.verify(run).checks
    assert (check.matches, check.rounded) == (True, 1 + 59 + run.metrics["clusters"]), check


def test_a_verification_is_queued_once_and_can_be_cancelled(db, small):
    run = db.run("ib", small)
    assert db.verification(run).state == "unchecked"
    before = census(db)
    with held_at(db, "merges") as waiting:
        assert [db.verify(run, wait=False).state for _ in range(2)] == ["running"] * 2
        waiting()
        db.show(f"VERIFY-{run.name}").cancel()
    found = db.verification(run)
    assert (found.state, found.matches, found.checks[0].error) == ("failed", None, "It was cancelled.")
    assert db.verify(run).matches
    assert census(db) | {"audit_log": 0} == before | {"audit_log": 0}


def test_an_unknown_run_is_refused(db):
    with pytest.raises(WayfoldError, match="no run named"):
        db.verify("IB-0")
