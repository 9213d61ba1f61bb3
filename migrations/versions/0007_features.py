"""Features of trajectories, projections, flow maps and the times of the space-time cube."""

from alembic import op

from wayfold.store.views import define_view

revision = "0007"
down_revision = "0006"

FEATURES = [
    *("points", "duration", "length", "displacement", "direction", "straightness", "sinuosity", "tortuosity"),
    *("benhamou", "mean_speed", "median_speed", "max_speed", "stops", "stop_duration", "longest_stop"),
]
CYCLES = ["year", "season", "month", "week", "day", "hour"]

TABLES = f"""
CREATE TABLE feature_models (
    run_id integer PRIMARY KEY,
    source_id integer NOT NULL,
    model jsonb
);

CREATE TABLE features (
    run_id integer,
    leaf integer,
    {", ".join(f"{name} float8" for name in FEATURES)},
    PRIMARY KEY (run_id, leaf)
);

CREATE TABLE projections (
    run_id integer PRIMARY KEY,
    source_id integer NOT NULL,
    infinity float8 NOT NULL
);

CREATE TABLE projection_points (
    run_id integer,
    leaf integer,
    x float8 NOT NULL,
    y float8 NOT NULL,
    landmark boolean NOT NULL,
    PRIMARY KEY (run_id, leaf)
);

CREATE TABLE projection_cells (
    run_id integer,
    cluster integer,
    x float8 NOT NULL,
    y float8 NOT NULL,
    colour integer NOT NULL,
    PRIMARY KEY (run_id, cluster)
);

CREATE TABLE flow_cells (
    run_id integer,
    cell integer,
    x float8 NOT NULL,
    y float8 NOT NULL,
    geom geometry(MultiPolygon, 4326),
    geom_planar geometry(MultiPolygon),
    PRIMARY KEY (run_id, cell)
);

CREATE TABLE flow_visits (
    run_id integer,
    number integer,
    cluster integer,
    cell integer NOT NULL,
    visits bigint NOT NULL,
    trajectories bigint NOT NULL,
    starts bigint NOT NULL,
    ends bigint NOT NULL,
    PRIMARY KEY (run_id, number)
);

CREATE TABLE flow_moves (
    run_id integer,
    number integer,
    cluster integer,
    bin integer,
    origin integer NOT NULL,
    destination integer NOT NULL,
    moves bigint NOT NULL,
    trajectories bigint NOT NULL,
    seconds float8,
    geom geometry(GeometryM, 4326),
    geom_planar geometry(GeometryM),
    PRIMARY KEY (run_id, number)
);

CREATE FUNCTION analytics.cube_time(kind text, t float8, start_t float8, end_t float8, zone text DEFAULT 'UTC')
RETURNS float8 LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
    IF kind IN ('year', 'month', 'week', 'day', 'hour') THEN
        RETURN t - date_part('epoch', date_trunc(kind, to_timestamp(start_t), zone));
    ELSIF kind = 'season' THEN
        RETURN t - date_part('epoch', (
            date_trunc('quarter', (to_timestamp(start_t) AT TIME ZONE zone) + interval '1 month') - interval '1 month'
        ) AT TIME ZONE zone);
    ELSIF kind IN ('recorded', 'start', 'end') THEN
        RETURN t - CASE kind WHEN 'start' THEN start_t WHEN 'end' THEN end_t ELSE 0 END;
    ELSIF kind = 'both' THEN
        RETURN coalesce((t - start_t) / nullif(end_t - start_t, 0), 0);
    END IF;
    RAISE invalid_parameter_value USING MESSAGE = 'There is no transformation ' || quote_literal(kind)
        || '. Choose recorded, {", ".join(CYCLES)}, start, end or both.';
END $$;
COMMENT ON FUNCTION analytics.cube_time IS
    'A time t on the axis of a space-time cube, for a trajectory that lasts from start_t to end_t';
"""


def upgrade() -> None:
    op.execute(TABLES)
    define_feature_views()
    define_projection_views()
    define_flow_views()
    in_cycles = (
        f"""CASE WHEN d.times = 'absolute' THEN
            analytics.cube_time('{cycle}', ST_M(p.geom), t.start_t, t.end_t, current_setting('TimeZone'))
        END AS in_{cycle}"""
        for cycle in CYCLES
    )
    define_view(
        "cube_times",
        "Each fix that has a time, with that time under every transformation of the space-time cube",
        f"""
        SELECT d.name AS dataset, t.name AS trajectory, coalesce(p.path[1], 1) - 1 AS seq,
               ST_X(p.geom) AS x, ST_Y(p.geom) AS y, ST_M(p.geom) AS t, t.start_t, t.end_t,
               ST_M(p.geom) - t.start_t AS from_start, ST_M(p.geom) - t.end_t AS from_end,
               analytics.cube_time('both', ST_M(p.geom), t.start_t, t.end_t) AS share,
               current_setting('TimeZone') AS timezone, {", ".join(in_cycles)}
        FROM datasets d JOIN trajectories t ON t.dataset_id = d.id,
             ST_DumpPoints(coalesce(t.geom_unsplit, t.geom, t.geom_planar)) p
        WHERE d.deleted_at IS NULL AND t.superseded_in IS NULL AND d.times <> 'absent'
        """,
        share="Of the trajectory's duration, from 0 to 1",
        timezone="The session's, in which the cycles are taken. analytics.cube_time takes any other",
        in_day="Seconds since the start of the day of the trajectory's first fix; likewise for the other cycles",
    )


def define_feature_views() -> None:
    columns = (f"f.{name}" + f"::int AS {name}" * (name in ("points", "stops")) for name in FEATURES)
    define_view(
        "features",
        "The features of each trajectory in a run of the method features. NULL where one is not defined",
        f"""
        SELECT (r.id::bigint << 40) + t.id AS id, r.name AS run, t.name AS trajectory, a.cluster, t.object, t.label,
               {", ".join(columns)}, t.geom, t.geom_planar
        FROM visible_runs r JOIN feature_models m ON m.run_id = r.id JOIN assignments a ON a.run_id = r.id
        JOIN features f ON (f.run_id, f.leaf) = (m.source_id, a.leaf) JOIN trajectories t ON t.id = a.trajectory_id
        """,
        duration="In seconds. Lengths are in metres, or in the unit of planar data",
        direction="Degrees clockwise from north, from the first fix to the last",
        straightness="Displacement over length; sinuosity is its inverse",
        tortuosity="Radians of turning for each unit of length",
        stops="Those that hold neither the first fix nor the last",
    )
    pairs = ", ".join(f"('{name}', f.{name})" for name in FEATURES if name != "direction")
    define_view(
        "feature_distributions",
        "The quartiles of each feature in each cluster of any run, once the method features has run on its dataset",
        f"""
        SELECT v.name AS run, s.cluster, s.feature, s.trajectories, s.mean, s.q[1] AS minimum, s.q[2] AS q1,
               s.q[3] AS median, s.q[4] AS q3, s.q[5] AS maximum, measured.name AS features_run
        FROM visible_runs v JOIN runs r ON r.id = v.id,
        LATERAL (
            SELECT o.id, o.name, m.source_id FROM runs o JOIN feature_models m ON m.run_id = o.id
            WHERE (o.dataset_id, o.dataset_version) = (r.dataset_id, r.dataset_version)
              AND o.deleted_at IS NULL AND (o.id = r.id OR o.within IS NULL)
            ORDER BY o.id = r.id DESC, o.id DESC LIMIT 1
        ) measured,
        LATERAL (
            SELECT a.cluster, p.feature, count(*) AS trajectories, avg(p.value) AS mean,
                   percentile_cont(ARRAY[0, 0.25, 0.5, 0.75, 1]) WITHIN GROUP (ORDER BY p.value) AS q
            FROM assignments a JOIN assignments b ON (b.run_id, b.trajectory_id) = (measured.id, a.trajectory_id)
            JOIN features f ON (f.run_id, f.leaf) = (measured.source_id, b.leaf),
            LATERAL (VALUES {pairs}) p (feature, value)
            WHERE a.run_id = v.id AND p.value IS NOT NULL GROUP BY a.cluster, p.feature
        ) s
        """,
        feature="Any but direction, which has no order",
        trajectories="The members for which the feature is defined",
        features_run="The run that measured the features: this one, or else the latest on the whole dataset version",
    )


def define_projection_views() -> None:
    colour = "'#' || lpad(to_hex(c.colour), 6, '0') AS colour"
    define_view(
        "projection",
        "Where each trajectory lies in a Sammon projection",
        f"""
        SELECT (r.id::bigint << 40) + t.id AS id, r.name AS run, t.name AS trajectory, a.cluster, p.x, p.y,
               p.landmark, {colour}, t.geom, t.geom_planar
        FROM visible_runs r JOIN projections s ON s.run_id = r.id JOIN assignments a ON a.run_id = r.id
        JOIN projection_points p ON (p.run_id, p.leaf) = (s.source_id, a.leaf)
        JOIN projection_cells c ON (c.run_id, c.cluster) = (r.id, a.cluster)
        JOIN trajectories t ON t.id = a.trajectory_id
        """,
        x="With y, a place on the plane of the projection, in the unit of the run's distance",
        landmark="Whether it shaped the projection. The others were placed against the landmarks",
        geom="The trajectory itself",
    )
    define_view(
        "projection_cells",
        "The centre of each cluster on the plane of a Sammon projection. A trajectory belongs to the nearest",
        f"""
        SELECT r.name AS run, c.cluster, c.x, c.y, {colour}
        FROM visible_runs r JOIN projection_cells c ON c.run_id = r.id
        """,
    )


def define_flow_views() -> None:
    cluster = "Of the run that is summarised, with -1 for noise; NULL for a whole dataset"
    define_view(
        "flow_cells",
        "The cells of a flow map, once for each cluster that visits them",
        """
        SELECT (r.id::bigint << 32) + v.number AS id, r.name AS run, v.cluster, v.cell, v.visits, v.trajectories,
               v.starts, v.ends, c.x, c.y, c.geom, c.geom_planar
        FROM visible_runs r JOIN flow_visits v ON v.run_id = r.id
        JOIN flow_cells c ON (c.run_id, c.cell) = (r.id, v.cell)
        """,
        cluster=cluster,
        cell="From 0, the most visited first",
        visits="Starts and moves in; also ends and moves out",
        x="With y, the cell's centre",
        geom="The places that are nearest to this centre, up to two radii from it",
    )
    define_view(
        "flow_moves",
        "The moves from one cell of a flow map to the next, for each cluster and time bin",
        """
        SELECT (r.id::bigint << 32) + m.number AS id, r.name AS run, m.cluster, m.bin, m.origin, m.destination,
               m.moves, m.trajectories, m.seconds,
               ST_Multi(ST_Force2D(m.geom))::geometry(MultiLineString, 4326) AS geom,
               ST_Multi(ST_Force2D(m.geom_planar))::geometry(MultiLineString) AS geom_planar
        FROM visible_runs r JOIN flow_moves m ON m.run_id = r.id
        """,
        cluster=cluster,
        bin="As the run's parameter `by` says: the hour from 0, the weekday from 1 for Monday, or the month from 1",
        trajectories="The distinct trajectories that make these moves",
        seconds="The mean time from passing the origin's centre to passing the destination's",
    )
