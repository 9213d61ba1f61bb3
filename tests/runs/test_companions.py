import numpy as np
import polars as pl
import pytest

from tests.conftest import load
from tests.methods.companions.plain import pair_score
from wayfold import WayfoldError
from wayfold.runs.companions import frames
from wayfold.tracks.convoys import convoys

AWKWARD = ['=SUM(1,"2")', "{a\\b}", "NULL", "Ærø <b>"]


@pytest.fixture(scope="module")
def found(db):
    return db.run("companions", load(db, convoys(), "convoys"), eps="60m", min_duration="5min")


def rows_of(db, run, columns="members, start_t, end_t"):
    return db.sql(f"SELECT {columns} FROM companions WHERE run = '{run.name}' ORDER BY number").rows()


def test_a_run_stores_its_groups_their_paths_and_its_choices(db, found):
    assert (
        found.parameters.items()
        >= {"interval": 10, "max_gap": 50, "min_travel": 120, "min_duration": 300}.items()
    )
    assert found.metrics.items() >= {"groups": 8, "largest_group": 6, "parked_groups_left_out": 1}.items()
    columns = "snapshots = ST_NPoints(geom_planar), end_t = ST_M(ST_EndPoint(geom_planar)), geom IS NULL"
    assert set(rows_of(db, found, f"{columns}, abs(length / seconds - 6.2) < 0.2, start_time IS NULL")) == {
        (True,) * 5
    }


def test_groups_are_ranked_and_searched(db, wayfold, found):
    assert [len(one.members) for one in db.companions(found).groups] == [6, 5, 4, 3, 3, 3, 2, 2]
    assert db.companions(found, sort="duration", limit=1).groups[0].members == ["00", "01", "02", "03", "04"]
    assert [
        len(one["members"]) for one in wayfold.json("companions", found.name, "--object", "05")["groups"]
    ] == [6]
    assert (db.companions(found, "1").total, db.companions(found, "%").total) == (6, 0)


def test_the_engines_and_modes_store_the_same_groups(db, found):
    runs = db.sweep(
        "companions", found.dataset, eps=60, min_duration=300, engine=["buddy", "smart"], mode="strict"
    )
    assert [rows_of(db, run) for run in runs] == [rows_of(db, found)] * 2


def test_objects_are_put_together_from_parts(monkeypatch):
    monkeypatch.setattr(frames, "FIXES_AT_ONCE", 1000)
    tracks, objects = convoys().tracks, [f"bus {49 - i}" for i in range(50)]
    names, fixes = frames.fixes_by_object(objects, len(tracks.x), tracks.take, False)
    assert names.to_list() == sorted(objects)
    assert (fixes.x == tracks.take(np.argsort(objects)).x).all() and (fixes.offsets == tracks.offsets).all()


def test_a_group_crosses_the_antimeridian_with_its_names_intact(db, name):
    step = np.tile(np.arange(20), 4)
    fixes = {"id": np.repeat(AWKWARD, 20), "lon": (179.905 + 0.01 * step + 180) % 360 - 180}
    fixes |= {"lat": np.repeat(np.arange(4), 20) / 1e4, "time": 1_700_000_040 + 60 * step}
    run = db.run("companions", db.ingest(pl.DataFrame(fixes), name=name).name)
    columns = (
        "size, extract(epoch FROM start_time)::int, ST_NumGeometries(geom), round(length / 100)::int, open"
    )
    assert db.companions(run).groups[0].members == sorted(AWKWARD)
    assert rows_of(db, run, columns) == [(4, 1_700_000_040, 2, 212, True)]


def test_mistakes_are_refused_before_they_are_queued(db, name, found, trial):
    db.ingest(pl.DataFrame({"id": [1, 1, 2, 2], "x": [0, 1, 0, 1], "y": 0}), name=name)
    with pytest.raises(WayfoldError, match="has no times"):
        db.run("companions", name)
    assert db.runs(name) == []
    with pytest.raises(WayfoldError, match="20min"):
        db.run("companions", found.dataset, min_duration="soon")
    with pytest.raises(WayfoldError, match="at most half of eps"):
        db.run("companions", found.dataset, eps=10, buddy_radius=6)
    with pytest.raises(WayfoldError, match="is a run of ib"):
        db.companions(trial)


def test_pedestrians_who_walk_together_are_found_by_default(db, data, name):
    scores = []
    for scene in ("eth", "zara01", "zara02"):
        run = db.run("companions", db.ingest(data / f"groups/{scene}.csv", name=f"{name}_{scene}").name)
        scores.append(
            pair_score(
                [one.members for one in db.companions(run).groups], data / f"groups/{scene}_groups.txt"
            )
        )
    assert np.mean(scores) >= 0.8, scores


@pytest.mark.parametrize("file", ["ais_new_york_hour.csv", "liverpool_buses.csv"])
def test_defaults_give_a_short_list_of_groups_that_move(db, data, name, file):
    groups = db.companions(db.run("companions", db.ingest(data / "gps" / file, name=name).name)).groups
    assert 1 <= len(groups) <= 25
    assert min(one.length for one in groups) > 200
