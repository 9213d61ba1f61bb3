"""Runs whose leaves each stand for several trajectories."""

from alembic import op

from wayfold.store.views import define_view

revision = "0005"
down_revision = "0004"

TABLES = """
ALTER TABLE density_sets
    ADD COLUMN lost float8 NOT NULL DEFAULT 0,
    ADD COLUMN leaves bytea COMPRESSION lz4,
    ADD COLUMN isolated bytea COMPRESSION lz4;
ALTER TABLE assignments ADD COLUMN position integer;
ALTER TABLE runs ADD COLUMN estimate text;

CREATE TABLE prototypes (
    run_id integer,
    cluster integer,
    size integer NOT NULL,
    usual_loss float8 NOT NULL,
    bins bytea COMPRESSION lz4 NOT NULL,
    sums bytea COMPRESSION lz4 NOT NULL,
    PRIMARY KEY (run_id, cluster)
);

COMMENT ON COLUMN analytics.assignments.leaf IS
    'The trajectory''s node in the merge history. In a summarised run, several trajectories share one';
COMMENT ON COLUMN analytics.assignments.tree_cluster IS
    'The cluster in the cut of the merge history, before refinement. In an apply, the nearest cluster';
"""


def upgrade() -> None:
    op.execute(TABLES)
    define_view(
        "densities",
        "The non-zero probabilities of each trajectory, as they were clustered. In a summarised run, its leaf's",
        """
        SELECT r.name AS run, t.name AS trajectory, unpack_int4(d.bins, i) AS bin,
               unpack_float4(d.probabilities, i) AS probability
        FROM visible_runs r
        JOIN runs own ON own.id = r.id AND own.kind <> 'apply'
        JOIN assignments a ON a.run_id = r.id
        JOIN trajectories t ON t.id = a.trajectory_id,
        LATERAL (  -- Unpacked once for each row, not once for each bin.
            SELECT bins || ''::bytea AS bins, probabilities || ''::bytea AS probabilities FROM densities
            WHERE (set_id, leaf) = (r.density_set_id, a.leaf) OFFSET 0
        ) d,
        generate_series(0, length(d.bins) / 4 - 1) i
        """,
    )
