"""Frequent routes by time slice."""

from alembic import op

from wayfold.store.views import define_view

revision = "0009"
down_revision = "0008"

TABLES = """
CREATE TABLE movement_models (
    run_id integer PRIMARY KEY REFERENCES runs,
    asked jsonb NOT NULL,
    grid jsonb NOT NULL,
    clock jsonb NOT NULL
);

CREATE TABLE movement_cells (
    run_id integer,
    key bigint,
    visits bigint NOT NULL,
    east bigint NOT NULL,
    north bigint NOT NULL,
    x float8 NOT NULL,
    y float8 NOT NULL,
    PRIMARY KEY (run_id, key)
);

CREATE TABLE movement_slices (
    run_id integer,
    slice bigint,
    period text NOT NULL,
    start_t float8,
    end_t float8,
    trips bigint NOT NULL,
    visits bigint NOT NULL,
    min_sup bigint NOT NULL,
    routes bigint NOT NULL,
    routes_before bigint NOT NULL,
    bytes bigint NOT NULL,
    source_id integer REFERENCES runs,
    PRIMARY KEY (run_id, slice)
);
CREATE INDEX ix_movement_slices_source_id ON movement_slices (source_id);

CREATE TABLE movement_contents (
    run_id integer,
    slice bigint,
    trip_firsts bytea COMPRESSION lz4 NOT NULL,
    trip_sizes bytea COMPRESSION lz4 NOT NULL,
    trip_weights bytea COMPRESSION lz4 NOT NULL,
    trip_steps bytea COMPRESSION lz4 NOT NULL,
    routes bytea COMPRESSION lz4 NOT NULL,
    route_steps bytea COMPRESSION lz4 NOT NULL,
    PRIMARY KEY (run_id, slice)
);
"""

PERIOD = """
    s.period, CASE WHEN d.times = 'absolute' THEN to_timestamp(s.start_t) END AS start_time,
    CASE WHEN d.times = 'absolute' THEN to_timestamp(s.end_t) END AS end_time, s.start_t, s.end_t
"""
SLICES = """
    visible_runs v JOIN runs r ON r.id = v.id JOIN datasets d ON d.id = r.dataset_id
    JOIN movement_slices s ON s.run_id = v.id
"""
PERIOD_COMMENT = "When the slice begins by the run's clock, or 'all' for the whole dataset"
FIELDS = ("first_column", "first_row", "first_step", "steps", "support", "free_demand", "free_supply")


def line(shape: str) -> str:
    """Follow a route's steps, two bits each, from its first cell. `shape` is made of the points `p`."""
    return f"""(
        SELECT {shape} FROM (
            SELECT n, ST_MakePoint(cell.x, cell.y) AS point, abs(cell.x - lag(cell.x) OVER (ORDER BY n)) > 180 AS leaps
            FROM (
                SELECT n, (f.first_row::bigint << 32) + f.first_column + sum(CASE WHEN n = 0 THEN 0 ELSE
                    (ARRAY[1, 4294967296, -1, -4294967296])[
                        (get_byte(c.steps, (f.first_step + n - 1) / 4) >> 2 * mod(f.first_step + n - 1, 4) & 3) + 1
                    ] END) OVER (ORDER BY n)::bigint AS key
                FROM generate_series(0, f.steps) n
            ) walked,
            LATERAL (SELECT x, y FROM movement_cells WHERE (run_id, key) = (v.id, walked.key) OFFSET 0) cell
        ) p
    )"""


def upgrade() -> None:
    op.execute(TABLES)
    define_view(
        "slices",
        "The time slices of each run of movements, and one row for all of them together",
        f"""
        SELECT v.name AS run, {PERIOD}, s.trips, s.min_sup, s.routes, s.bytes,
               coalesce((SELECT name FROM runs WHERE id = s.source_id), v.name) AS mined_by
        FROM {SLICES}
        """,
        period=PERIOD_COMMENT,
        trips="Those that begin in the slice",
        bytes="Of its trips and routes, before the database compresses them",
        mined_by="The run itself, or an earlier one whose slice it shares",
    )
    whole = "ST_MakeLine(point ORDER BY n)"
    split = f"CASE WHEN bool_or(leaps) THEN ST_WrapX(ST_ShiftLongitude({whole}), 180, -360) ELSE {whole} END"
    fields = ", ".join(
        f"unpack_int4(c.routes, {at} * s.routes::int + i) AS {name}" for at, name in enumerate(FIELDS)
    )
    define_view(
        "routes",
        "The closed contiguous frequent routes of each time slice, and of the whole dataset",
        f"""
        SELECT (v.id::bigint << 32) + s.routes_before + i AS id, v.name AS run, {PERIOD}, i + 1 AS route,
               f.steps + 1 AS cells, f.support, f.free_demand, f.free_supply,
               CASE WHEN d.geographic THEN {line(f"ST_SetSRID(ST_Multi({split}), 4326)")}
               END::geometry(MultiLineString, 4326) AS geom,
               CASE WHEN NOT d.geographic THEN {line(whole)} END::geometry(LineString) AS geom_planar
        FROM {SLICES},
        LATERAL (  -- Decompressed once for each slice, not once for each route.
            SELECT routes || ''::bytea AS routes, route_steps || ''::bytea AS steps FROM movement_contents
            WHERE (run_id, slice) = (coalesce(s.source_id, v.id), s.slice) OFFSET 0
        ) c,
        generate_series(0, length(c.routes) / {4 * len(FIELDS)} - 1) i,
        LATERAL (SELECT {fields}) f
        """,
        period=PERIOD_COMMENT,
        route="From 1 within the period, the best supported first",
        support="How often trips of the period travel all of it",
        free_demand="The part of the support that does not come out of a frequent route one cell longer",
        free_supply="The part of the support that does not go on into a frequent route one cell longer",
        geom="Through the mean position of the trips in each cell, in the direction of travel",
    )
