"""Features, projections, flow maps and the cube, through the worker, SQL and the commands."""

import io
import json

import numpy as np
import polars as pl
import pyogrio
import pytest
from polars.testing import assert_frame_equal

from wayfold import WayfoldError
from wayfold.methods.cube.parameters import CYCLES
from wayfold.methods.features.catalogue import FEATURES
from wayfold.methods.features.measuring import measure
from wayfold.runs import distributions
from wayfold.tracks.scenes import crossroads

CLOCKS_CHANGE = 1_698_537_600  # 29 October 2023, an hour before they go back in Europe.


@pytest.fixture(scope="module")
def voyages(db):
    """Dated tracks over the antimeridian and past the pole, and a single fix."""
    rows = [
        (
            f"ship {ship}",
            CLOCKS_CHANGE + 86_400 * 17 * ship + 7000 * (i - 1),
            (358 + i) % 360 - 180,
            50 + ship / 9,
        )
        for ship in range(6)
        for i in range(5)
    ]
    rows += [("polar", CLOCKS_CHANGE + 3600 * i, lon, 89.9) for i, lon in enumerate([10, -170])]
    frame = pl.DataFrame(
        [*rows, ("buoy", CLOCKS_CHANGE, 179, 50)], ["id", "time", "lon", "lat"], orient="row"
    )
    return db.ingest(frame, name="voyages_summarised").name


@pytest.fixture(scope="module")
def untimed(db):
    return db.ingest(
        pl.DataFrame({"id": [1, 2], "x": [0, 1], "y": [0, 0]}), name="two_untimed_fixes", id="id"
    ).name


@pytest.fixture(scope="module")
def by_features(db, junction):
    return db.run("features", junction, features="direction+straightness", clusters=4)


def test_features_are_stored_cut_again_and_applied(db, junction, by_features):
    table, expected = db.features(by_features), measure(crossroads(120).tracks)
    for name in FEATURES:
        np.testing.assert_allclose(table[name], expected[name], err_msg=name)
    dense = by_features.cut(min_size=5)
    assert (dense.parameters["algorithm"], dense.parameters["clusters"]) == ("hdbscan", None)
    assert dense.metrics["accuracy"] > by_features.metrics["accuracy"]
    assert_frame_equal(db.features(dense).drop("cluster"), table.drop("cluster"))
    assert_frame_equal(db.features(dense.apply(junction)), db.features(dense))


def test_distributions_of_any_run_agree_in_sql_and_by_command(db, wayfold, trial, by_features):
    query = "SELECT minimum, q1, median, q3, maximum FROM feature_distributions"
    rows = db.sql(
        f"{query} WHERE run = '{trial.name}' AND feature = 'length' AND cluster < 2 ORDER BY cluster"
    )
    found = wayfold.json("features", trial.name, "--cluster", "0,1")
    (length,) = (one for one in found["features"] if one["feature"] == "length")
    np.testing.assert_allclose([own["quartiles"] for own in length["clusters"]], rows.rows())


def test_a_sample_for_distributions_leaves_out_no_cluster(db, trial, monkeypatch):
    monkeypatch.setattr(distributions, "MOST_FIXES", 650)
    assert {group.measured for group in db.distributions(trial).clusters} == {2, 3}


def test_a_projection_is_cut_at_a_new_radius_and_applied(db, junction):
    run = db.run("sammon", junction, landmarks=60)
    points = db.projection(run)
    assert run.metrics["stress"] < run.metrics["stress_at_start"]
    assert run.metrics["accuracy"] > 0.9
    assert (points["landmark"].sum(), points["colour"].n_unique()) == (60, run.metrics["clusters"])
    coarse = run.cut(radius=5 * run.parameters["radius"])
    assert coarse.metrics["clusters"] < run.metrics["clusters"]
    assert_frame_equal(db.projection(coarse)["trajectory", "x", "y"], points["trajectory", "x", "y"])
    assert_frame_equal(db.projection(run.apply(junction)).drop("landmark"), points.drop("landmark"))


def test_chosen_clusters_of_another_run_are_projected(db, trial):
    members = trial.assignments().filter(pl.col("cluster").is_in([1, 4]))["trajectory"]
    run = trial.recluster([1, 4], "sammon", radius=20)
    assert db.projection(run)["trajectory"].to_list() == members.to_list()
    assert run.metrics["accuracy"] == 1


def test_a_flow_map_of_clusters_is_its_preview_stored_and_balances_in_sql(db, wayfold, trial, tmp_path):
    made = wayfold.json("flows", trial.name, "--cluster", "2,5", "--radius", "15", "-o", tmp_path / "f.gpkg")
    stored, preview = db.flow_map(made["name"]), db.flow_map(trial, [2, 5], radius=15)
    assert stored.model_dump(exclude={"run"}) == preview.model_dump(exclude={"run"})
    assert {move.cluster for move in stored.moves} == {2, 5}
    balance = db.sql(f"""
        SELECT c.starts, c.starts - c.ends + sum(CASE c.cell WHEN m.origin THEN -m.moves ELSE m.moves END) AS rest,
               bool_and(ST_Intersects(c.geom_planar, m.geom_planar)) AS touches
        FROM flow_cells c JOIN flow_moves m USING (run, cluster)
        WHERE run = '{made["name"]}' AND c.cell IN (m.origin, m.destination) GROUP BY c.id, c.starts, c.ends
    """)
    assert (balance["starts"].sum(), set(balance["rest"]), balance["touches"].all()) == (20, {0}, True)
    assert pyogrio.read_info(tmp_path / "f.gpkg", layer="flow_moves")["features"] == len(stored.moves)
    with pytest.raises(WayfoldError, match="finished flow map"):
        db.flows(made["name"], radius=3)


def test_flows_over_the_antimeridian_and_the_pole_have_sound_shapes(db, voyages, tmp_path):
    run = db.flows(voyages, radius="40km", by="month", timezone="Europe/Oslo")
    cells = db.sql(f"""
        SELECT bool_and(ST_IsValid(geom) AND ST_Intersects(geom, ST_Point(x, y, 4326))) AS sound,
               min(ST_XMin(geom)), max(ST_XMax(geom)) AS east, max(ST_YMax(geom)) AS north, max(cluster) AS cluster
        FROM flow_cells WHERE run = '{run.name}'
    """)
    assert cells.row(0) == (True, -180, 180, 90, None)
    db.export(run.name, tmp_path / "flows.geojson")
    moves = json.loads((tmp_path / "flows.geojson").read_text())["features"]
    assert {move["properties"]["bin"] for move in moves} == {10, 11, 12, 1}
    lines = [line for move in moves for line in move["geometry"]["coordinates"]]
    assert max(abs(a[0] - b[0]) for a, b in lines) < 2


def test_data_that_never_moves_runs_with_defaults(db, untimed):
    assert db.flow_map(db.flows(untimed)).moves == []
    assert db.run("features", untimed).metrics["clusters"] == 1
    assert db.run("sammon", untimed).metrics["stress"] == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("zone", ["Europe/Lisbon", "Asia/Kathmandu"])
def test_sql_transforms_times_as_the_client_does(db, voyages, zone):
    kinds = ["recorded", *CYCLES, "start", "end", "both"]
    calls = ", ".join(f"cube_time('{kind}', t, start_t, end_t, '{zone}') AS \"{kind}\"" for kind in kinds)
    rows = db.sql(f"SELECT {calls} FROM cube_times WHERE dataset = '{voyages}' ORDER BY trajectory, seq")
    for kind in kinds:
        np.testing.assert_allclose(rows[kind], db.cube(voyages, time=kind, timezone=zone)["z"], err_msg=kind)


def test_the_cube_view_and_command_state_their_zone(db, wayfold, voyages):
    rows = db.sql(
        f"SELECT in_week, timezone FROM cube_times WHERE dataset = '{voyages}' ORDER BY trajectory, seq"
    )
    arguments = "cube", voyages, "--time", "week", "--timezone", rows["timezone"][0]
    assert pl.read_csv(io.StringIO(wayfold(*arguments)))["z"].to_list() == rows["in_week"].to_list()
    wrapped = wayfold.json("cube", voyages, "--time", "hour", "--wrap")
    assert (max(fix["z"] for fix in wrapped), max(fix["piece"] for fix in wrapped)) == (3600, 7)


def test_what_cannot_be_done_is_refused_before_it_is_queued(db, junction, untimed, trial):
    before = len(db.runs())
    refusals = {
        "no mean_speed": lambda: db.run("features", untimed, features="length+mean_speed"),
        "did you mean length": lambda: db.run("features", junction, features="lenght"),
        "number of clusters itself": lambda: db.run("features", junction, algorithm="hdbscan", clusters=3),
        "Use distance=dtw": lambda: db.run("sammon", untimed, distance="coincidence"),
        "has no dates": lambda: db.flows(junction, by="hour"),
        "nothing in cluster 99": lambda: db.flows(trial, 99),
        "has no clusters": lambda: db.flows(junction, 0),
        "has no times": lambda: db.cube(untimed),
        "relative times": lambda: db.cube(trial, time="day"),
        "Europe/Oslo": lambda: db.cube(junction, timezone="Mars/Olympus"),
        "takes a run of sammon": lambda: db.projection(trial),
        "no transformation": lambda: db.sql("SELECT cube_time('fortnight', 0, 0, 0)"),
    }
    for words, action in refusals.items():
        with pytest.raises(WayfoldError, match=words):
            action()
    assert len(db.runs()) == before
