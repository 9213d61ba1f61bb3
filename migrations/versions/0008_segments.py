"""Segments, representatives, regions and classifiers."""

from alembic import op

from wayfold.store.views import define_view

revision = "0008"
down_revision = "0007"

TABLES = """
CREATE TABLE segments (
    run_id integer,
    segment integer,
    trajectory_id bigint NOT NULL,
    seq integer NOT NULL,
    cluster integer NOT NULL,
    length float8 NOT NULL,
    geom geometry(GeometryM, 4326),
    geom_planar geometry(GeometryM),
    PRIMARY KEY (run_id, segment)
);

CREATE TABLE representatives (
    run_id integer,
    cluster integer,
    label text,
    trajectories integer NOT NULL,
    segments integer NOT NULL,
    length float8 NOT NULL,
    reach float8 NOT NULL,
    geom geometry(GeometryM, 4326),
    geom_planar geometry(GeometryM),
    PRIMARY KEY (run_id, cluster)
);

CREATE TABLE entropy_curves (
    run_id integer,
    eps float8,
    entropy float8 NOT NULL,
    neighbours float8 NOT NULL,
    PRIMARY KEY (run_id, eps)
);

CREATE TABLE classifiers (
    run_id integer PRIMARY KEY,
    settings jsonb NOT NULL
);

CREATE TABLE classifier_arrays (
    run_id integer,
    name text,
    dtype text NOT NULL,
    shape integer[] NOT NULL,
    data bytea NOT NULL,
    PRIMARY KEY (run_id, name)
);

CREATE TABLE class_features (
    run_id integer,
    feature integer,
    kind text NOT NULL,
    name text NOT NULL,
    label text,
    importance float8 NOT NULL,
    trajectories integer,
    purity float8,
    gain float8,
    routes integer[] NOT NULL,
    geom geometry(Geometry, 4326),
    geom_planar geometry,
    PRIMARY KEY (run_id, feature)
);

CREATE TABLE predictions (
    run_id integer,
    trajectory_id bigint,
    label text NOT NULL,
    margin float8 NOT NULL,
    matched boolean NOT NULL,
    held_out boolean NOT NULL,
    PRIMARY KEY (run_id, trajectory_id)
);

CREATE TABLE prediction_reasons (
    run_id integer,
    trajectory_id bigint,
    rank integer,
    feature integer NOT NULL,
    contribution float8 NOT NULL,
    amount float8,
    PRIMARY KEY (run_id, trajectory_id, rank)
);

CREATE TABLE held_out_answers (
    run_id integer,
    trajectory_id bigint,
    repeat integer,
    fold integer NOT NULL,
    label text NOT NULL,
    PRIMARY KEY (run_id, trajectory_id, repeat)
);

CREATE TABLE confusion (
    run_id integer,
    actual text,
    predicted text,
    count integer NOT NULL,
    PRIMARY KEY (run_id, actual, predicted)
);

-- An apply shows the model of its parent as its own.
CREATE VIEW modelled_runs AS
SELECT v.id, v.name, CASE r.kind WHEN 'apply' THEN r.parent_id ELSE r.id END AS model_id
FROM visible_runs v JOIN runs r ON r.id = v.id;

CREATE VIEW worded_reasons AS
SELECT w.*, f.kind, f.name,
       CASE WHEN f.kind = 'number' AND w.amount IS NOT NULL THEN f.name || ' ' || CASE WHEN abs(w.amount) >= 1000
                THEN round(w.amount::numeric) ELSE trim_scale(to_char(w.amount, '9.999EEEE')::numeric) END
            WHEN f.name IN ('start', 'end', 'centre') THEN 'the place of its ' || f.name
            WHEN f.kind = 'number' THEN f.name || ' is undefined'
            WHEN w.amount = 0 THEN 'avoids ' || f.name || ' (' || f.label || ')'
            WHEN f.kind = 'region' THEN 'in ' || f.name || ' (' || f.label || ')'
            ELSE 'follows ' || f.name || ' (' || f.label || ')'
       END AS reason
FROM prediction_reasons w JOIN runs r ON r.id = w.run_id
JOIN class_features f ON f.run_id = CASE r.kind WHEN 'apply' THEN r.parent_id ELSE r.id END AND f.feature = w.feature;
"""
FLAT = "ST_Force2D(s.geom)::geometry(Geometry, 4326) AS geom, ST_Force2D(s.geom_planar) AS geom_planar"


def upgrade() -> None:
    op.execute(TABLES)
    _define_segments()
    _define_features()
    _define_answers()


def _define_segments() -> None:
    define_view(
        "segments",
        "The straight segments that TRACLUS or TraClass cut each trajectory into",
        f"""
        SELECT (r.id::bigint << 32) + s.segment AS id, r.name AS run, t.name AS trajectory, s.seq, s.cluster,
               s.length, t.label, {FLAT}
        FROM visible_runs r JOIN segments s ON s.run_id = r.id JOIN trajectories t ON t.id = s.trajectory_id
        """,
        seq="Its place in the trajectory, from 1",
        cluster="Its corridor or, in TraClass, the first route of its own class that it lies on; -1 for none",
    )
    define_view(
        "representatives",
        "The corridors of TRACLUS and the routes of TraClass, each with its representative trajectory",
        f"""
        SELECT (r.id::bigint << 32) + s.cluster AS id, r.name AS run, s.cluster, s.label, s.trajectories,
               s.segments, s.length, s.reach, {FLAT}
        FROM modelled_runs r JOIN representatives s ON s.run_id = r.model_id
        """,
        label="The class of a route",
        trajectories="Those that have a segment on it",
        reach="A segment is on it if it is within this distance of one of its cores",
        geom="NULL where too few segments lie side by side to give a line",
    )
    define_view(
        "entropy_curves",
        "How TRACLUS chose eps: it took the least entropy",
        """
        SELECT r.name AS run, c.eps, c.entropy, c.neighbours
        FROM visible_runs r JOIN entropy_curves c ON c.run_id = r.id
        """,
        entropy="Of the neighbourhoods' sizes, in bits",
        neighbours="Their mean size",
    )


def _define_features() -> None:
    define_view(
        "regions",
        "The rectangles that one class has nearly to itself",
        """
        SELECT (r.id::bigint << 32) + f.feature AS id, r.name AS run, f.feature AS region, f.label, f.trajectories,
               f.purity, f.importance, f.geom, f.geom_planar
        FROM modelled_runs r JOIN class_features f ON f.run_id = r.model_id WHERE f.kind = 'region'
        """,
        trajectories="The training trajectories that enter it",
        purity="The share of those that are of its class",
    )
    define_view(
        "class_features",
        "What a classifier looks at: its regions, routes, links and numbers",
        """
        SELECT (r.id::bigint << 32) + f.feature AS id, r.name AS run, f.feature, f.kind, f.name, f.label, f.importance,
               f.trajectories, f.purity, f.gain, f.routes,
               coalesce(f.geom, s.geom)::geometry(Geometry, 4326) AS geom,
               coalesce(f.geom_planar, s.geom_planar) AS geom_planar
        FROM modelled_runs r JOIN class_features f ON f.run_id = r.model_id
        CROSS JOIN LATERAL (
            SELECT ST_CollectionExtract(ST_Force2D(ST_Collect(geom ORDER BY place)), 2) AS geom,
                   ST_CollectionExtract(ST_Force2D(ST_Collect(geom_planar ORDER BY place)), 2) AS geom_planar
            FROM unnest(f.routes) WITH ORDINALITY taken (route, place)
            JOIN representatives ON (run_id, cluster) = (f.run_id, route)
        ) s
        """,
        label="The class that it is typical of",
        importance="Its share of all contributions to the answers for the training trajectories",
        trajectories="The training trajectories that have it",
        purity="The share of those that are of its class",
        gain="A route's separation gain: its mean distance to the routes of other classes",
        routes="The clusters of `representatives` that it consists of, in order",
    )


def _define_answers() -> None:
    define_view(
        "predictions",
        "The class that a classifier gives each trajectory, and why",
        """
        SELECT (r.id::bigint << 40) + t.id AS id, r.name AS run, t.name AS trajectory, p.label, t.label AS actual,
               p.margin, p.matched, p.held_out,
               (SELECT string_agg(reason, '; ' ORDER BY rank) FROM worded_reasons w
                WHERE (w.run_id, w.trajectory_id) = (p.run_id, p.trajectory_id)) AS reasons,
               t.object, t.geom, t.geom_planar
        FROM visible_runs r JOIN predictions p ON p.run_id = r.id JOIN trajectories t ON t.id = p.trajectory_id
        """,
        label="The predicted class",
        actual="The trajectory's own label, if it has one",
        margin="The lead over the next class: in a forest's share of votes, or in an SVM's score",
        matched="Whether it meets any region or route",
        held_out="If true, this is its usual answer in cross-validation, from models that did not see it",
    )
    define_view(
        "reasons",
        "The features that spoke most for each prediction",
        """
        SELECT r.name AS run, t.name AS trajectory, w.rank, w.feature, w.kind, w.name, w.amount,
               w.contribution, w.reason
        FROM visible_runs r JOIN worded_reasons w ON w.run_id = r.id JOIN trajectories t ON t.id = w.trajectory_id
        """,
        amount="The segments in the region or on the route, 1 for a link, or the number's value",
        contribution="Its part in the prediction's margin",
    )
    define_view(
        "folds",
        "Cross-validation: the fold in which each trajectory was held out, and the answer that it got",
        """
        SELECT r.name AS run, a.repeat, a.fold, t.name AS trajectory, t.object, a.label, t.label AS actual
        FROM visible_runs r JOIN held_out_answers a ON a.run_id = r.id JOIN trajectories t ON t.id = a.trajectory_id
        """,
    )
    define_view(
        "confusion",
        "The confusion matrix. Cross-validation counts each trajectory once in each repeat",
        "SELECT r.name AS run, c.actual, c.predicted, c.count FROM visible_runs r JOIN confusion c ON c.run_id = r.id",
    )
    define_view(
        "class_scores",
        "Precision, recall and F1 for each class, from the confusion matrix",
        """
        SELECT r.name AS run, s.label, s.actual AS count, s.hits / greatest(s.predicted, 1) AS precision,
               s.hits / nullif(s.actual, 0) AS recall, 2 * s.hits / (s.actual + s.predicted) AS f1
        FROM visible_runs r CROSS JOIN LATERAL (
            SELECT label, sum(had) AS actual, sum(given) AS predicted, sum(hit)::float8 AS hits
            FROM confusion c, LATERAL (
                VALUES (c.actual, c.count, 0, c.count * (c.actual = c.predicted)::int), (c.predicted, 0, c.count, 0)
            ) sides (label, had, given, hit)
            WHERE c.run_id = r.id GROUP BY label
        ) s
        """,
        count="The answers for trajectories of this class",
    )
