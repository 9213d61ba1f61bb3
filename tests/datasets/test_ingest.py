import signal

import numpy as np
import polars as pl
import pytest

from tests.conftest import eventually
from tests.datasets.loading import CLEAN, CLEAN_POINTS, NOON, new_name
from wayfold import WayfoldError
from wayfold.datasets import spill, stored
from wayfold.files import frames, limits

AIS = """MMSI,BaseDateTime,LAT,LON,SOG,VesselName
1,2025-03-13T12:00:00,57.1,10.1,8,
1,2025-03-13T12:01:00,91,181,8,ALMA
1,2025-03-13T12:02:00,,,8,ALMA
1,2025-03-13T12:03:00,57.2,10.2,9,ALMA
1,2025-03-13T12:03:00,57.2,10.2,9,ALMA
,2025-03-13T12:03:00,57.2,10.2,9,
1,,57.3,10.3,9,ALMA
2,2025-03-13T12:00:00,57.5,10.5,3,BRIS
3,2025-03-13T12:00:00,57.7,10.7,0,CORA
3,2025-03-13T12:05:00,57.7,10.7,0,CORA
3,2025-03-13T12:10:00,57.7,10.7,0,CORA
"""


def fleet(vehicles, fixes, seed=0):
    """Shuffled rows, with repeats and with different positions at one instant."""
    rng, rows = np.random.default_rng(seed), vehicles * fixes
    ids = rng.integers(0, vehicles, rows)
    columns = {
        "t": rng.integers(0, fixes, rows),
        "x": rng.integers(0, 3, rows),
        "y": rng.integers(0, 3, rows),
    }
    return pl.DataFrame({"id": ids, **columns, "colour": ids % 7, "speed": rng.random(rows)})


def test_every_row_is_kept_or_rejected_with_its_line_and_reason(load):
    made = load(AIS)
    assert (made.rows_read, made.points, made.rows_rejected) == (11, 6, 5)
    assert load.rejected(made) == [
        (3, "position out of range"),
        (4, "no position"),
        (6, "duplicate: repeats an earlier row"),
        (7, "no id"),
        (8, "no time"),
    ]
    assert load.trajectories(made, "trajectory, ST_GeometryType(geom), length > 0, attributes::text") == [
        ("1", "ST_LineString", True, '{"VesselName": "ALMA"}'),
        ("2", "ST_Point", False, '{"VesselName": "BRIS"}'),
        ("3", "ST_LineString", False, '{"VesselName": "CORA"}'),
    ]


def test_the_command_prints_its_choices_and_its_ledger(wayfold, load, name):
    printed = wayfold("ingest", load.write(AIS), "--name", name)
    assert "id=MMSI" in printed
    assert "11 read = 6 kept + 5 rejected" in printed
    assert "position out of range (first at tracks.csv, line 3: '181, 91')" in printed
    assert "--append" in wayfold.fails("ingest", load.write(AIS), "--name", name)
    assert {"name": name, "points": 6}.items() <= next(
        d for d in wayfold.json("datasets") if d["name"] == name
    ).items()


def test_a_load_that_rejects_most_rows_fails(load):
    message = load.refusal("id,lon,lat\na,500000,4000000\na,500010,4000010\na,5,50\n")
    assert "2 of 3 rows" in message
    assert "--crs" in message


def test_ids_stay_text(load):
    made = load("id,t,x,y\n007,1,1,0\n7,0,0,0\n007,0,0,0\nNA,0,0,0\n7.0,0,0,0\n")
    assert load.trajectories(made) == [("007", 2), ("7", 1), ("7.0", 1), ("NA", 1)]


@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        ("id,vehicle_id,trip_id", ["1,b,x", "2,b,x", "3,b,y"], [("x", "b"), ("y", "b")]),
        ("vehicle_id,trip_id", ["a,1", "a,1", "b,1"], [("a/1", "a"), ("b/1", "b")]),
        ("ID,MMSI", ["1,5", "2,5", "3,6"], [("5", "5"), ("6", "6")]),
        ("id", ["1", "2", "3"], [("tracks", "tracks")]),
        (
            "icao24,callsign",
            ["4b,SWR1", "4b,SWR2", "3c,"],
            [("3c/", "3c"), ("4b/SWR1", "4b"), ("4b/SWR2", "4b")],
        ),
        ("event-id,Individual-Local-Identifier", ["1,Bat", "2,Bat"], [("Bat", "Bat")]),
        ("collar_id", ["k", "k", "m", "m"], [("k", "k"), ("m", "m")]),
    ],
)
def test_the_id_and_the_object_are_recognised(load, header, rows, expected):
    made = load(f"{header},t,lon,lat\n" + "".join(f"{row},{i},8,50\n" for i, row in enumerate(rows)))
    assert load.trajectories(made, "trajectory, object") == expected


def test_options_override_what_is_recognised(load):
    text = "id,a,b,when,e,n,lon,lat,kind\n1,p/q,r,5,1,2,0,0,elk\n1,p,q/r,6,3,4,0,0,deer\n"
    made = load(text, id="A,b", object="id", time="when", x="e", y="n", label="kind")
    assert load.trajectories(made, "trajectory, object, label, start_t") == [
        ("p/q\\/r", "1", "deer", 6),
        ("p\\/q/r", "1", "elk", 5),
    ]
    assert (made.geographic, made.extent) == (False, [1, 2, 3, 4])
    assert "no column 'ship', which --id names" in load.refusal(text, id="ship")


def test_several_objects_under_no_known_id_are_refused(load):
    assert "--id" in load.refusal("Kennung,t,x,y\na,0,0,0\nb,0,5,5\na,1,1,0\nb,1,6,5\n")


def test_x_and_y_are_planar_until_a_crs_is_given(load):
    text = "x,y\n500000,0\n500300,400\n"
    planar, projected = load(text), load(text, crs="EPSG:32632")
    assert any("planar" in note and "--crs" in note for note in planar.notes)
    assert load.trajectories(planar, "length, geom IS NULL") == [(500, True)]
    assert projected.extent[:2] == pytest.approx([9, 0])
    assert load.trajectories(projected, "length") == [(pytest.approx(500.2, abs=0.01),)]
    assert "look like degrees" in load.refusal("lon,lat\n9.1,50.2\n", crs="EPSG:32632")
    assert "does not know" in load.refusal(text, crs="EPSG:999999")


def test_swapped_axes_are_refused_and_can_be_put_right(load):
    text = "lon,lat\n37.8,-122.4\n40.7,-74\n37.9,-122.3\n"
    assert "look swapped" in load.refusal(text)
    made = load(text, x="lat", y="lon")
    assert (made.geographic, made.extent) == (True, [-122.4, 37.8, -74, 40.7])


@pytest.mark.parametrize("east", [-179.5, 180.5])
def test_the_antimeridian_is_crossed_the_short_way(load, east):
    made = load(f"lon,lat\n179.5,0\n{east},0\n")
    assert load.trajectories(made, "length, ST_Length(geom), points") == [
        (pytest.approx(111_319, abs=1), 1, 2)
    ]


def test_two_positions_at_one_instant_are_kept_in_the_direction_of_travel(load):
    made = load("id,t,x,y\na,0,9,0\na,60,4,0\na,60,6,0\na,120,1,0\n")
    assert [point[2] for point in load.points(made)] == [9, 6, 4, 1]
    assert any("second position at the same time" in note for note in made.notes)


def test_a_sequence_number_orders_points_that_have_no_times(load):
    made = load("id,seq,x,y\na,10,3,0\na,2,1,0\na,9,1,0\n")
    assert load.points(made) == [("a", None, 1, 0), ("a", None, 1, 0), ("a", None, 3, 0)]


def test_neither_row_order_nor_spilling_changes_the_result(load, monkeypatch):
    frame = fleet(60, 50)
    whole = load(frame)
    monkeypatch.setattr(spill, "MEMORY_BYTES", 30_000)
    monkeypatch.setattr(stored, "PART_FIXES", 200)
    monkeypatch.setattr(frames, "BATCH_ROWS", 700)
    spilled = load(frame.reverse())
    assert sorted(load.points(whole)) == sorted(
        frame.select(pl.col("id").cast(str), "t", "x", "y").unique().rows()
    )
    assert load.points(spilled) == load.points(whole)
    assert load.content_hash(spilled) == load.content_hash(whole)
    assert spilled.attributes == whole.attributes == ["colour"]
    assert len(load.rejected(spilled)) == spilled.rows_rejected == len(frame) - whole.points


def test_a_spike_is_stored_with_a_hint(load):
    lons = [20, 4.1, 4.102, 0, 4.106, 4.108]
    made = load(pl.DataFrame({"t": NOON + 60 * np.arange(6), "lon": lons, "lat": 52.0}, strict=False))
    assert made.points == 6
    assert any("--max-speed" in note for note in made.notes)


def test_too_long_a_trajectory_is_refused(load, monkeypatch):
    monkeypatch.setattr(limits, "TRAJECTORY_POINTS", 1)
    assert "'Zoë' has more points than the limit of 1" in load.refusal(CLEAN)


@pytest.mark.parametrize("bad", ["IB-3", "", " a", "a/b", "a\nb", "..", "x" * 101])
def test_names_that_could_mislead_are_refused(load, bad):
    with pytest.raises(WayfoldError, match=r"name of a run|cannot name"):
        load.db.ingest(load.write(CLEAN), bad)


def test_a_name_is_free_text(load):
    assert load(CLEAN, name='Zoë\'s "ships"; -- 100% <b>').points == 3


@pytest.mark.parametrize(
    "option",
    [{"timezone": "Mars"}, {"encoding": "zip"}, {"crs": "+init=x"}, {"interval": "5m"}, {"colour": 1}],
)
def test_a_wrong_option_is_named(load, option):
    assert f"--{next(iter(option))}" in load.refusal(CLEAN, **option)


@pytest.mark.parametrize("moment", ["INSERT INTO datasets%", 'COPY "trajectories"%'])
def test_a_killed_load_leaves_nothing_and_can_be_repeated(db, wayfold, load, tmp_path, moment):
    name, rows = new_name(), np.arange(1_200_000)
    pl.DataFrame({"id": rows // 100, "t": rows, "x": rows, "y": rows}).write_csv(
        path := tmp_path / "large.csv"
    )
    process = wayfold.start("ingest", path, "--name", name)
    with db.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        count = "SELECT count(*) FROM trajectories"
        before = connection.exec_driver_sql(count).scalar()
        at_work = "SELECT count(*) FROM pg_stat_activity WHERE query LIKE %s AND backend_xid IS NOT NULL"
        eventually(lambda: connection.exec_driver_sql(at_work, (moment,)).scalar())
        process.kill()
        process.communicate()
        assert process.returncode == -signal.SIGKILL
        assert connection.exec_driver_sql(count).scalar() == before
    assert name not in [dataset.name for dataset in db.datasets()]
    assert load.points(load(CLEAN, name=name)) == CLEAN_POINTS
