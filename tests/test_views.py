"""What holds for every view in `analytics`."""

import pytest

from tests.conftest import scratch_home
from wayfold import connect

FILTERS = """
    SELECT table_name, column_name FROM information_schema.columns
    WHERE table_schema = 'analytics' AND column_name IN ('run', 'dataset')
"""
# These have a row for each run or dataset, not for each trajectory.
SMALL = {"runs", "datasets", "dataset_versions", "density_sets"}


@pytest.fixture
def db():
    """A database of its own: where other tests have left one run in a table, reading all of it is the best plan."""
    with scratch_home() as home:
        yield connect(home)


def whole_scans(plan):
    if plan.get("Relation Name", "runs") not in SMALL and not {"Index Cond", "Recheck Cond"} & plan.keys():
        yield plan["Relation Name"]
    for part in plan.get("Plans", ()):
        yield from whole_scans(part)


def test_one_run_or_dataset_can_be_read_from_any_view_by_index(db):
    filters, scanned = db.sql(FILTERS).rows(), {}
    with db.engine.connect() as connection:
        for setting in ("seqscan", "hashjoin", "mergejoin", "material"):  # On small tables these are cheaper.
            connection.exec_driver_sql(f"SET LOCAL enable_{setting} = off")
        connection.exec_driver_sql("SET LOCAL join_collapse_limit = 1")  # So is starting from them.
        for view, column in filters:
            query = f"EXPLAIN (FORMAT JSON) SELECT * FROM analytics.{view} WHERE {column} = 'IB-1'"
            if tables := list(whole_scans(connection.exec_driver_sql(query).scalar()[0]["Plan"])):
                scanned[view, column] = tables
    assert len(filters) > 25
    assert scanned == {}
