"""The orderings and prototypes of OPTICS runs."""

from alembic import op

from wayfold.store.views import define_view

revision = "0006"
down_revision = "0005"

TABLES = """
CREATE TABLE orderings (
    run_id integer PRIMARY KEY REFERENCES runs,
    source_id integer NOT NULL REFERENCES runs
);
CREATE INDEX ix_orderings_source_id ON orderings (source_id);

CREATE TABLE reachabilities (
    run_id integer,
    position integer,
    leaf integer NOT NULL,
    trajectory_id bigint NOT NULL,
    reach float8 NOT NULL,
    core float8 NOT NULL,
    borders bytea NOT NULL,
    joins bytea NOT NULL,
    PRIMARY KEY (run_id, position)
);

CREATE TABLE prototype_members (
    run_id integer,
    leaf integer,
    trajectory_id bigint NOT NULL,
    cluster integer NOT NULL,
    round integer NOT NULL,
    PRIMARY KEY (run_id, leaf)
);
"""


def upgrade() -> None:
    op.execute(TABLES)
    define_view(
        "reachability",
        "The reachability plot of each OPTICS run: its sample of trajectories in the order of the walk",
        """
        SELECT r.name AS run, p.position, t.name AS trajectory, nullif(p.reach, 'Infinity') AS reachability,
               nullif(p.core, 'Infinity') AS core_distance, a.cluster
        FROM visible_runs r
        JOIN orderings o ON o.run_id = r.id
        JOIN reachabilities p ON p.run_id = o.source_id
        JOIN assignments a ON (a.run_id, a.trajectory_id) = (r.id, p.trajectory_id)
        JOIN trajectories t ON t.id = p.trajectory_id
        """,
        position="From 0",
        reachability="The least cut at which an earlier trajectory reaches it; NULL if that is beyond eps",
        core_distance="The least cut at which it has min_pts neighbours; NULL if that is beyond eps",
        cluster="At the run's cut; -1 is noise",
    )
    define_view(
        "prototypes",
        "The trajectories by which an OPTICS run assigns others to its clusters",
        """
        SELECT (v.id::bigint << 40) + t.id AS id, v.name AS run, p.cluster, t.name AS trajectory, p.round,
               (r.parameters ->> 'cut')::float8 AS threshold, t.geom, t.geom_planar
        FROM visible_runs v
        JOIN runs r ON r.id = v.id
        JOIN prototype_members p ON p.run_id = v.id
        JOIN trajectories t ON t.id = p.trajectory_id
        """,
        round="1 if it is of the first sample; later rounds sample what was left unassigned",
        threshold="A trajectory joins the cluster of the nearest prototype within this distance",
    )
