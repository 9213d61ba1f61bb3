"""Runs on chosen clusters, and clusters as a deliverable."""

from alembic import op

from wayfold.store.views import define_view

revision = "0004"
down_revision = "0003"

TABLES = """
ALTER TABLE runs ADD COLUMN within jsonb;

CREATE TABLE cluster_shapes (
    run_id integer,
    cluster integer,
    width float8 NOT NULL,
    twin integer,
    geom geometry(GeometryM, 4326),
    geom_planar geometry(GeometryM),
    PRIMARY KEY (run_id, cluster)
);

CREATE TABLE cluster_names (
    run_id integer REFERENCES runs,
    cluster integer,
    name text NOT NULL,
    PRIMARY KEY (run_id, cluster)
);

-- The clusters of an apply are its parent's, and so are their names.
CREATE VIEW named_clusters AS
SELECT r.id AS run_id, n.cluster, n.name FROM runs r
JOIN cluster_names n ON n.run_id = CASE r.kind WHEN 'apply' THEN r.parent_id ELSE r.id END;
"""


def upgrade() -> None:
    op.execute(TABLES)
    define_view(
        "clusters",
        "Each cluster of each run, with its centre line and what is typical of its members. Noise is left out",
        """
        SELECT (v.id::bigint << 32) + m.cluster AS id, v.name AS run, m.cluster, n.name,
               concat_ws('.', r.within ->> 'path', m.cluster) AS path, m.trajectories, m.objects,
               m.length, m.duration, m.speed, m.peak_hour,
               CASE WHEN m.peak_hour IS NOT NULL THEN
                   ARRAY(SELECT cardinality(array_positions(m.starts, h)) FROM generate_series(0, 23) h)
               END AS hours,
               s.width, s.twin, ST_Force2D(s.geom)::geometry(Geometry, 4326) AS geom,
               ST_Force2D(s.geom_planar) AS geom_planar
        FROM visible_runs v JOIN runs r ON r.id = v.id JOIN datasets d ON d.id = r.dataset_id
        CROSS JOIN LATERAL (
            SELECT a.cluster, count(*) AS trajectories, count(DISTINCT t.object COLLATE "C") AS objects,
                   percentile_cont(0.5) WITHIN GROUP (ORDER BY t.length) AS length,
                   percentile_cont(0.5) WITHIN GROUP (ORDER BY t.end_t - t.start_t) AS duration,
                   percentile_cont(0.5) WITHIN GROUP (ORDER BY t.length / nullif(t.end_t - t.start_t, 0)) AS speed,
                   mode() WITHIN GROUP (ORDER BY hour) AS peak_hour, array_agg(hour) AS starts
            FROM assignments a JOIN trajectories t ON t.id = a.trajectory_id
            LEFT JOIN LATERAL (
                SELECT (floor(t.start_t / 3600) - 24 * floor(t.start_t / 86400))::int WHERE d.times = 'absolute'
            ) start (hour) ON true
            WHERE a.run_id = v.id AND a.cluster >= 0 GROUP BY a.cluster
        ) m
        LEFT JOIN cluster_shapes s ON (s.run_id, s.cluster) = (v.id, m.cluster)
        LEFT JOIN named_clusters n ON (n.run_id, n.cluster) = (v.id, m.cluster)
        """,
        path="The clusters that it lies within, then its own number, such as 2.1",
        length="The median of its members, as is duration, in seconds",
        speed="The median of its members' mean speeds",
        peak_hour="The hour, in UTC, in which most of its members start",
        hours="The members that start in each hour of the day, in UTC, from 0 to 23",
        width="Of the corridor that holds 90% of its members' paths",
        twin="The cluster that takes the same way in the opposite direction",
        geom="Its centre line, in the direction of travel",
    )
    define_view(
        "steps",
        "Progressive clustering: each run on chosen clusters of another, and those clusters",
        """
        SELECT v.name AS run, r.within ->> 'run' AS within_run, r.within ->> 'path' AS path,
               ARRAY(SELECT jsonb_array_elements(r.within -> 'clusters')::int) AS clusters,
               (r.within ->> 'trajectories')::bigint AS trajectories
        FROM visible_runs v JOIN runs r ON r.id = v.id WHERE r.within IS NOT NULL
        """,
        clusters="-1 is the noise",
    )
