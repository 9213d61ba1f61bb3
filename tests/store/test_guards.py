"""The database itself keeps the log and finished runs as they are, even from the schema's owner."""

import pytest
from sqlalchemy import text
from sqlalchemy.exc import IntegrityError, ProgrammingError

from tests.conftest import load
from wayfold.store.database import open_engine
from wayfold.tracks.scenes import crossroads

RUN, SET = "(SELECT id FROM runs WHERE name = :run)", "(SELECT density_set_id FROM runs WHERE name = :run)"
SEEN = f"(SELECT min(trajectory_id) FROM assignments WHERE run_id = {RUN})"
REFUSED = [
    "UPDATE audit_log SET actor = 'someone else'",
    "DELETE FROM audit_log WHERE subject = :run",
    "TRUNCATE audit_log",
    "UPDATE runs SET state = 'queued' WHERE name = :run",
    "UPDATE runs SET parameters = '{}', deleted_at = now() WHERE name = :run",
    "DELETE FROM runs WHERE name = :run",
    "TRUNCATE runs CASCADE",
    f"UPDATE metrics SET value = 1 WHERE run_id = {RUN}",
    f"INSERT INTO metrics VALUES ({RUN}, 'praise', 1)",
    f"UPDATE assignments SET run_id = -1 WHERE run_id = {RUN}",
    f"DELETE FROM merges WHERE run_id = {RUN} AND step = 1",
    f"INSERT INTO metrics VALUES ({RUN}, 'clusters', 1) ON CONFLICT (run_id, name) DO UPDATE SET value = 1",
    "TRUNCATE assignments",
    f"DELETE FROM densities WHERE set_id = {SET} AND leaf = 0",
    f"UPDATE density_sets SET grid = '{{}}' WHERE id = {SET}",
    f"UPDATE trajectories SET label = 'other' WHERE id = {SEEN}",
    f"DELETE FROM trajectories WHERE id = {SEEN}",
    "UPDATE dataset_versions SET content_hash = ''",
]


@pytest.fixture(scope="module")
def owner(db, trial):
    engine = open_engine(db.servers.owner_url)
    yield engine
    engine.dispose()


@pytest.mark.parametrize("statement", REFUSED)
def test_a_change_to_the_log_or_a_finished_run_is_refused(owner, trial, statement):
    with (
        owner.connect() as connection,
        pytest.raises(IntegrityError, match=r"is refused|only a logged purge"),
    ):
        connection.execute(text(statement), {"run": trial.name})


def test_every_table_of_results_is_guarded(owner):
    """A migration that adds one must `CALL guard_results('name')`."""
    query = """
        SELECT relname::text, ARRAY(SELECT tgname::text FROM pg_trigger WHERE tgrelid = c.oid AND tgenabled = 'O')
        FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
        WHERE relnamespace = 'wayfold'::regnamespace AND relkind IN ('r', 'p') AND attname IN ('run_id', 'set_id')
    """
    with owner.connect() as connection:
        triggers = dict(connection.execute(text(query)).all())
    guards = {"guard", "guard_insert", "guard_update", "guard_delete"}
    assert len(triggers) > 6
    assert [table for table, found in triggers.items() if not guards <= set(found)] == ["cluster_names"]


def test_deleting_a_run_does_not_open_it_to_changes(db):
    run = db.run("ib", load(db, crossroads(12)))
    db.delete(run.name)
    with db.engine.connect() as connection, pytest.raises(IntegrityError, match=f"{run.name} is finished"):
        connection.execute(text("DELETE FROM assignments WHERE run_id = :key"), {"key": run.id})


def test_a_temporary_table_cannot_stand_in_for_the_runs(db, trial):
    with db.engine.connect() as connection:
        connection.execute(text("CREATE TEMPORARY TABLE runs (LIKE wayfold.runs)"))
        with pytest.raises(IntegrityError, match="is finished"):
            connection.execute(text("DELETE FROM merges WHERE run_id = :key"), {"key": trial.id})


def test_the_application_cannot_date_an_entry(db):
    entry = "INSERT INTO audit_log (time, actor, action, subject, details) VALUES ('2000-01-01', '', '', '', '{}')"
    with db.engine.connect() as connection, pytest.raises(ProgrammingError, match="permission denied"):
        connection.execute(text(entry))


def test_a_change_whose_entry_cannot_be_written_is_not_made(db, trial):
    with pytest.raises(IntegrityError, match="audit_log"):
        db.acting_as(None).delete(trial.name)
    assert not db.show(trial.name).deleted
