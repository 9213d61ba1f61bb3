from wayfold.store import segments
from wayfold.store.database import open_engine

FILL = """
    INSERT INTO segments (run_id, segment, trajectory_id, seq, cluster, length, geom_planar)
    SELECT {run}, n, n, 1, 0, 1, ST_MakeLine(ST_MakePointM(n, 0, 0), ST_MakePointM(n, 1, 1))
    FROM generate_series(1, {count}) n
"""
READ = """
    SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relnamespace = pg_my_temp_schema()
"""


def test_a_run_that_is_newer_than_the_statistics_is_not_read_again_for_each_row(db):
    db.start_servers()
    owner = open_engine(db.servers.owner_url)
    with owner.connect() as connection:
        run = connection.exec_driver_sql
        run("CREATE TEMP TABLE segments (LIKE segments INCLUDING ALL)")  # It hides the real table.
        for statement in (
            FILL.format(run=1, count=20_000),
            "ANALYZE segments",
            FILL.format(run=2, count=500),
        ):
            run(statement)
        before = run(READ).scalar()
        _, ends = segments.members(connection, 2, None, 100)
        assert ends[:, 0].tolist() == list(range(5, 501, 5))
        assert run(READ).scalar() - before <= 3 * 500
    owner.dispose()
