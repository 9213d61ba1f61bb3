import subprocess
import sys

import pytest
from sqlalchemy import text
from sqlalchemy.exc import ProgrammingError

from wayfold import WayfoldError
from wayfold.store import schema
from wayfold.store.database import open_engine

PROMISED = {
    "datasets": "name, version, trajectories, points, parent",
    "trajectories": "dataset, trajectory, object, label, start_time, end_time, points, length, attributes, geom",
    "points": "dataset, trajectory, seq, time, x, y",
    "rejected_rows": "dataset, file, line, reason",
    "runs": "run, method, kind, dataset, dataset_version, state, parent, parameters, actor, seconds",
    "metrics": "run, name, value",
    "assignments": "run, trajectory, cluster, tree_cluster, leaf, geom, attributes",
    "densities": "run, trajectory, bin, probability",
    "merges": "run, step, left_node, right_node, loss, size, retained, manual",
    "merge_candidates": "run, step, rank, left_node, right_node, loss",
    "audit_log": "time, actor, action, subject, details",
}


def test_the_models_match_the_migrations(db, wayfold, pytestconfig):
    db.upgrade()
    command = [sys.executable, "-m", "alembic", "check"]
    done = subprocess.run(
        command, cwd=pytestconfig.rootpath, env=wayfold.environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("view", PROMISED)
def test_a_view_has_its_public_columns(db, view):
    assert (
        ", ".join(db.sql(f"SELECT {PROMISED[view]} FROM analytics.{view} LIMIT 0").columns) == PROMISED[view]
    )


def test_every_view_has_a_comment(db):
    views = db.sql("SELECT obj_description(oid) FROM pg_class WHERE relnamespace = 'analytics'::regnamespace")
    assert len(views) >= len(PROMISED)
    assert views.null_count().item() == 0


@pytest.mark.parametrize(
    "statement", ["DELETE FROM audit_log", "DROP TABLE runs CASCADE", "CREATE TABLE extra ()"]
)
def test_the_application_owns_nothing_and_cannot_edit_the_log(db, statement):
    with (
        db.engine.connect() as connection,
        pytest.raises(ProgrammingError, match=r"permission denied|must be owner"),
    ):
        connection.execute(text(statement))


def test_a_newer_schema_is_refused(db):
    db.upgrade()
    with open_engine(db.servers.owner_url).connect() as uncommitted:
        uncommitted.execute(text("UPDATE alembic_version SET version_num = '9999'"))
        with pytest.raises(WayfoldError, match="newer Wayfold"):
            schema.require_current(uncommitted)
