"""Clusters as a deliverable, and as the input of further runs."""

import csv
import io
import json

import geopandas
import numpy as np
import polars as pl
import pyogrio
import pytest

from wayfold import WayfoldError

MONDAY = 1_741_564_800


def ferries(trips=12, week=0):
    """Two ferries go east from 08:00 at 5 m/s, and back from 17:00. One ship a trip goes north, far away."""
    rng, share, frames = np.random.default_rng(week), np.linspace(0, 1, 21), []
    for trip in range(3 * trips):
        way, day = divmod(trip, trips)
        along = 0.09 * (share[::-1] if way == 1 else share)
        aside = np.full(21, rng.uniform(-0.001, 0.001))
        lon, lat = (0.2 + aside, along) if way == 2 else (along, aside)
        start = MONDAY + 86_400 * (100 * week + day) + 3600 * (8, 17, 12)[way]
        mover = f"ship{day}" if way == 2 else f"ferry{day % 2}"
        frames.append(
            pl.DataFrame({"lon": lon, "lat": lat, "time": start + 2000 * share}).with_columns(
                trip=pl.lit(f"{'EWN'[way]}{day}"), vessel=pl.lit(mover)
            )
        )
    return pl.concat(frames)


@pytest.fixture(scope="module")
def harbour(db):
    db.ingest(ferries(), name="ferry_week", id="trip", object="vessel")
    db.prepare("ferry_week", "ferry_trips", min_points=5, until="2025-04-01")
    return db.run("ib", "ferry_trips", clusters=3)


def cluster_of(run, trajectory):
    return dict(run.assignments().select("trajectory", "cluster").rows())[trajectory]


def test_a_profile_gives_what_is_typical_of_a_cluster(harbour):
    east, west, north = (harbour.profiles()[cluster_of(harbour, f"{way}0")] for way in "EWN")
    assert [(one.trajectories, one.objects, one.peak_hour) for one in (east, west, north)] == [
        (12, 2, 8),
        (12, 2, 17),
        (12, 12, 12),
    ]
    assert east.hours == [12 * (hour == 8) for hour in range(24)]
    assert (east.twin, west.twin, north.twin) == (west.cluster, east.cluster, None)
    assert (east.speed, east.duration) == pytest.approx((5, 2000), rel=0.01)
    assert 100 < east.width < 330
    assert np.array(east.line[0])[[0, -1]] == pytest.approx(np.array([[0, 0], [0.09, 0]]), abs=0.001)


def test_names_reach_sql_and_exports_as_text(db, wayfold, harbour, tmp_path):
    number, name = cluster_of(harbour, "E0"), "=East 'lane' <b>"
    wayfold("name", harbour.name, number, name)
    named = db.sql(f"SELECT cluster, name FROM analytics.clusters WHERE run = '{harbour.name}' AND name > ''")
    assert named.rows() == [(number, name)]
    assert db.audit(harbour.name)[0].details == {"cluster": number, "name": name}

    db.export(harbour.name, tmp_path / "all.gpkg")
    assert pyogrio.list_layers(tmp_path / "all.gpkg")[:, 0].tolist() == [harbour.name, "clusters"]
    lines = geopandas.read_file(tmp_path / "all.gpkg", layer="clusters")
    assert (lines.name[number], lines.crs.to_epsg(), set(lines.geom_type)) == (name, 4326, {"LineString"})
    trips = geopandas.read_file(tmp_path / "all.gpkg", layer=harbour.name).set_index("trajectory")
    assert (trips.cluster_name["E0"], trips.outlier_score.notna().all()) == (name, True)
    rows = list(csv.DictReader(io.StringIO(wayfold("export", harbour.name, "--layer", "clusters"))))
    assert (rows[number]["name"], rows[number]["wkt"][:10]) == ("'" + name, "LINESTRING")
    db.export(harbour.name, tmp_path / "lines.geojson", layer="clusters")
    assert (
        json.loads((tmp_path / "lines.geojson").read_text())["features"][number]["properties"]["name"] == name
    )
    db.export(harbour.name, tmp_path / "lines.parquet", layer="clusters")
    assert geopandas.read_parquet(tmp_path / "lines.parquet").geometry.equals(lines.geometry)

    harbour.name_cluster(number, "")
    assert {one.name for one in harbour.profiles()} == {None}


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda run: run.name_cluster(3, "x"), "has no cluster 3"),
        (lambda run: run.name_cluster(0, "two\nlines"), "one line"),
        (lambda run: run.recluster(7), "nothing in cluster 7"),
        (lambda run: run.recluster(-1), "nothing in cluster noise"),
        (lambda run: run.recluster([]), "Choose one or more"),
        (lambda run: run.recluster(0, clusters=13), "has 12 trajectories"),
        (lambda run: run._client.export(run.name, None, layer="roads"), "It has: trajectories, clusters"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(harbour, act, cause):
    with pytest.raises(WayfoldError, match=cause):
        act(harbour)


def test_chosen_clusters_are_clustered_again_step_by_step(db, wayfold, harbour):
    east, west = (cluster_of(harbour, name) for name in ("E0", "W0"))
    child = db.show(wayfold.json("recluster", harbour.name, east, west, "-p", "attribute=angle")["name"])
    both = f"{min(east, west)}+{max(east, west)}"
    assert (child.parent, child.trajectories, child.within.path) == (harbour.name, 24, both)
    assert {name[0] for name in child.assignments()["trajectory"]} == {"E", "W"}
    assert db.compare(harbour, child).agreement == 1
    assert child.cut(4).trajectories == 24

    grandchild = child.recluster(1, clusters=2)
    assert [one.path for one in grandchild.profiles()] == [f"{both}.1.0", f"{both}.1.1"]
    steps = db.sql(f"SELECT within_run, trajectories FROM analytics.steps WHERE run = '{grandchild.name}'")
    assert steps.rows() == [(child.name, 12)]
    assert grandchild.name in [run.name for run in harbour.family()]
    db.delete(child.name)
    with pytest.raises(WayfoldError, match=grandchild.name):
        db.purge(child.name)
    assert len(grandchild.clusters().clusters) == 2


def test_next_weeks_file_takes_the_same_steps_in_one_command(db, wayfold, harbour, tmp_path):
    stub = ferries(1, week=2).head(3).with_columns(trip=pl.lit("too short"))
    pl.concat([ferries(4, week=1), stub]).write_csv(tmp_path / "next_week.csv")
    harbour.name_cluster(cluster_of(harbour, "W0"), "Homeward")
    applied = db.show(wayfold.json("apply", harbour.name, tmp_path / "next_week.csv")["name"])
    assert (applied.kind, applied.dataset, applied.trajectories) == ("apply", "next_week", 12)
    assert [cluster_of(applied, f"{way}1") for way in "EWN"] == [
        cluster_of(harbour, f"{way}0") for way in "EWN"
    ]
    assert [(one.name, one.objects) for one in applied.profiles() if one.name] == [("Homeward", 2)]
    harbour.name_cluster(cluster_of(harbour, "W0"), "")
    with pytest.raises(WayfoldError, match=f"only applies {harbour.name}, and so has no merge history"):
        applied.step(1)

    again = wayfold.json("repeat", harbour.name, "next_week-raw", "--name", "next_week_again")
    assert (again["kind"], again["trajectories"], again["metrics"]["clusters"]) == ("trial", 12, 3)


def test_a_file_that_fails_a_step_leaves_nothing(db, wayfold, harbour, tmp_path):
    ferries(1).head(3).write_csv(tmp_path / "stubs.csv")
    assert "would be left" in wayfold.fails("apply", harbour.name, tmp_path / "stubs.csv")
    assert not [one for one in db.datasets() if one.name.startswith("stubs")]


def test_a_run_is_not_applied_to_another_kind_of_space(harbour, junction):
    with pytest.raises(WayfoldError, match="planar coordinates"):
        harbour.apply(junction)
