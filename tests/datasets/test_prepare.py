import numpy as np
import polars as pl
import pytest

from tests.datasets.loading import NOON, new_name
from wayfold import WayfoldError
from wayfold.datasets import stored

HERD = "id,t,x,y,label,weight,tag\n" + "".join(
    f"{name},{t},{t * pace},0,{label},{weight},{tag}\n"
    for name, pace, label, weight, tag in [
        ("a", 1, "elk", "60.0", "007"),
        ("b", 10, "deer", 9, 7),
        ("c", 5, "elk", "", "it's"),
    ]
    for t in range(3)
)


def ferry(name, west=10.0, crossings=5):
    """A fix a minute: ten at a pier, then nine on the way to the other, 0.05 degrees off."""
    there = np.concatenate([np.zeros(10), np.arange(1, 10) / 10])
    shares = np.concatenate([there if i % 2 == 0 else 1 - there for i in range(crossings)] + [np.ones(10)])
    lon = (west + 0.05 * shares + 180) % 360 - 180
    return pl.DataFrame(
        {"mmsi": name, "time": NOON + 60 * np.arange(len(lon)), "lon": lon, "lat": 55.0, "flag": "DK"}
    )


@pytest.fixture
def prepare(db):
    def prepared(parent, **options):
        made = db.prepare(parent.name, new_name(), **options)
        assert "resample" in options or made.points + sum(one.points for one in made.dropped) == parent.points
        return made

    return prepared


@pytest.mark.parametrize("west", [10, 179.97])
def test_trips_run_from_stop_to_stop_and_are_counted_between_places(load, prepare, monkeypatch, west):
    parent = load(pl.concat([ferry("Alma", west), ferry("Bris", west)]))
    assert any("--trips" in note for note in parent.notes)
    monkeypatch.setattr(stored, "PART_FIXES", 50)
    made = prepare(parent, trips=True)
    assert (made.trajectories, made.points, made.stops, made.places) == (10, 110, 12, 2)
    assert {"split_gap": 600, "stop_duration": 300, "stop_radius": 100}.items() <= made.recipe.items()
    assert load.trajectories(made, "trajectory, source, object, attributes->>'flag'")[1] == (
        "Alma#2",
        "Alma",
        "Alma",
        "DK",
    )
    assert load.rows(made, "seconds, points", "stops", "stop") == [(540, 10)] * 12
    places = dict(load.rows(made, "place, round(ST_X(geom)::numeric, 6)::float8", "places", "place"))
    flows = load.rows(made, "origin, destination, trips, ST_Length(geom)", "origin_destination", "trips DESC")
    assert (places[flows[0][0]], [flow[2] for flow in flows]) == (west, [6, 4])
    assert flows[0][3] == pytest.approx(0.05)
    assert load.rows(made, "origin, destination", "trips", "trajectory")[:2] == [flow[:2] for flow in flows]


def test_labelled_trajectories_are_not_offered_for_splitting(load):
    assert not any(
        "--trips" in note for note in load(ferry("Alma").with_columns(label=pl.lit("ferry"))).notes
    )


def test_the_command_prints_the_thresholds_and_what_it_dropped(wayfold, db, load, name):
    parent = load(ferry("Alma")).name
    printed = wayfold("prepare", parent, "--name", name, "--trips", "--stop-radius", "50m")
    assert "--split-gap 10min --stop-duration 5min" in printed
    assert "50  inside a stop" in printed
    assert db.sql(f"SELECT parent, recipe->>'stop_radius' FROM datasets WHERE name = '{name}'").rows() == [
        (parent, "50.0")
    ]


def test_a_stop_ends_at_its_last_fix_and_not_after_a_gap(load, prepare):
    parent = load("id,t,x,y\na,0,-99,0\na,10,0,0\na,20,0,0\na,30,0,0\na,5000,1,0\na,5010,99,0\n")
    made = prepare(parent, split_gap="1min", stop_radius=5, stop_duration="20s")
    assert load.rows(made, "start_t, end_t", "stops", "stop") == [(10, 30)]
    assert load.trajectories(made, "start_t, end_t") == [(0, 10), (5000, 5010)]
    assert load.rows(made, "origin, destination", "trips", "trajectory") == [(None, 1), (1, None)]


def test_gaps_split_and_short_pieces_are_dropped(load, prepare):
    made = prepare(
        load("id,t,x,y\na,0,0,0\na,1200,1,0\na,2401,2,0\na,9000,3,0\na,9001,4,0\n"),
        split_gap="20min",
        min_points=2,
    )
    assert load.trajectories(made, "trajectory, start_t") == [("a#1", 0), ("a#2", 9000)]
    assert [(one.reason, one.points, one.trajectories) for one in made.dropped] == [
        ("fewer than 2 points", 1, 1)
    ]


def test_only_the_spikes_are_dropped_even_where_one_comes_first(load, prepare):
    frame = pl.DataFrame(
        {"t": 60 * np.arange(6), "lon": [-2, 4.1, 4.102, 0, 4.106, 4.108], "lat": [54, 52, 52, 0, 52, 52]},
        strict=False,
    )
    assert [point[2] for point in load.points(prepare(load(frame), max_speed="30kn"))] == [
        4.1,
        4.102,
        4.106,
        4.108,
    ]


def test_a_trajectory_is_split_where_it_leaves_the_box(load, prepare):
    parent = load("id,x,y\na,0,0\na,1,0\na,9,0\na,2,0\nb,1,1\nc,9,9\n")
    assert load.trajectories(prepare(parent, bbox="0,0,5,5")) == [("a#1", 2), ("a#2", 1), ("b", 1)]
    assert prepare(load(ferry("Alma", 179.97)), bbox="179,50,-179,60").points == 105


def test_a_period_keeps_its_start_and_not_its_end(load, prepare):
    made = prepare(load(ferry("Alma")), since="2025-03-13T13:10+01:00", until="2025-03-13 12:13")
    assert [point[1] - NOON for point in load.points(made)] == [600, 660, 720]


def test_resampling_takes_the_short_way_and_keeps_both_ends(load, prepare):
    made = prepare(load("t,lon,lat\n0,179,0\n50,-178.5,5\n"), resample="20s")
    assert [point[1:] for point in load.points(made)] == [
        (0, 179, 0),
        (20, 180, 2),
        (40, -179, 4),
        (50, -178.5, 5),
    ]


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("label=elk", "ac"),
        ("LABEL = 'elk' AND length > 5", "c"),
        ("weight = 60", "a"),
        ("weight > 10", "a"),
        ("weight != 9", "a"),
        ("weight is null", "c"),
        ("tag = 7", "b"),
        ("attributes->>'tag' in ('007', 'it''s')", "ac"),
        ("not (label = deer or trajectory not in (a, b))", "a"),
    ],
)
def test_where_chooses_trajectories(load, prepare, where, kept):
    assert "".join(row[0] for row in load.trajectories(prepare(load(HERD), where=where))) == kept


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "Say what to do"),
        ({"where": "colour = red"}, "They have: tag, weight"),
        ({"where": "label = 'elk'; DROP TABLE datasets"}, "cannot be read"),
        ({"where": "label = moose"}, "No trajectory"),
        ({"min_points": 99}, "fewer than 99 points: 9 points"),
        ({"split_gap": "soon"}, "--split-gap 'soon'"),
        ({"bbox": "1,2,3"}, "west,south,east,north"),
        ({"since": "2025-03-13"}, "relative"),
        ({"resample": "1e-8s"}, "longer interval"),
    ],
)
def test_a_mistake_is_explained_and_stores_nothing(db, load, name, options, cause):
    with pytest.raises(WayfoldError, match=cause):
        db.prepare(load(HERD).name, name, **options)
    assert name not in [dataset.name for dataset in db.datasets()]


def test_steps_that_need_times_say_so(load, prepare):
    with pytest.raises(WayfoldError, match="--trips needs times"):
        prepare(load("x,y\n0,0\n"), trips=True)


def test_data_with_no_stops_and_ranges_with_nothing_left(load, prepare, monkeypatch):
    monkeypatch.setattr(stored, "PART_FIXES", 3)
    made = prepare(
        load(HERD), trips=True, bbox="4,-1,99,1", max_speed=99, min_length=6, min_duration=1, resample=1
    )
    assert (load.trajectories(made), made.stops) == ([("b#1", 2)], 0)
