import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pyogrio
import pytest

from tests.conftest import eventually, held_at
from wayfold import WayfoldError, connect
from wayfold.client.demo import as_frame
from wayfold.tracks.convoys import convoys

RULES = {"eps": 60, "interval": "10s", "min_duration": "5min"}
FIXES = as_frame(convoys()).drop("label").sort("t")
COLUMNS = "number, members, start_t, end_t, seconds, open"


@pytest.fixture(scope="module")
def expected(db):
    run = db.run("companions", db.ingest(FIXES, name="streamed").name, **RULES)
    return db.sql(f"SELECT {COLUMNS} FROM companions WHERE run = '{run.name}' ORDER BY number").rows()


@pytest.fixture
def monitor(db, name):
    return db.start_monitor(name, **RULES)


def stored(db, name, condition="true"):
    return db.sql(
        f"SELECT {COLUMNS} FROM monitor_groups WHERE monitor = '{name}' AND {condition} ORDER BY 1"
    ).rows()


def test_batches_in_any_format_give_the_groups_of_a_run(db, home, monitor, expected, tmp_path):
    forms = [
        lambda part: part,
        lambda part: part.write_csv().encode(),
        lambda part: part.write_ndjson().encode(),
        lambda part: part.write_json().encode(),
        lambda part: part.to_dicts(),
        lambda part: part.write_parquet(tmp_path / "part.parquet") or tmp_path / "part.parquet",
    ]
    edges = [0, 1, 30, 31, 700, 2500, 2501, 4000, 6100, 6200, 8000, 8999, 9000]
    for i, start in enumerate(edges[:-1]):
        connect(home).feed(monitor.name, forms[i % len(forms)](FIXES[start : edges[i + 1]].reverse()))
    assert [len(one.members) for one in monitor.groups().groups] == [5, 3, 3, 3, 2, 2]
    assert [one.number for one in monitor.groups(ended=True, limit=1).groups] == [2]
    assert monitor.groups(object="10").total == 2
    assert stored(db, monitor.name, "NOT together") == expected[:2]
    stopped = monitor.stop()
    assert (stopped.state, stopped.fixes, stopped.late, stopped.ended) == ("stopped", 9000, 0, 8)
    assert stored(db, monitor.name) == expected
    assert [entry.action for entry in db.audit(monitor.name)] == ["stop", "start"]


def test_a_monitor_exports_its_groups(wayfold, monitor, expected, tmp_path):
    assert monitor.export(tmp_path / "none.gpkg").groups == 0
    monitor.feed(FIXES)
    table = pl.read_csv(wayfold("monitor", "export", monitor.name).encode())
    assert table["together"].to_list() == [False] * 2 + [True] * 6
    assert sorted(map(json.loads, table["members"])) == sorted(json.loads(row[1]) for row in expected)
    assert table["wkt"].str.starts_with("POINT(").all()
    assert monitor.export(tmp_path / "groups.gpkg").groups == len(
        pyogrio.read_dataframe(tmp_path / "groups.gpkg")
    )
    with pytest.raises(WayfoldError, match="as GeoJSON"):
        monitor.export(tmp_path / "groups.html")


def test_a_batch_that_a_crash_interrupts_is_not_counted_and_can_be_sent_again(
    db, wayfold, monitor, expected, tmp_path
):
    monitor.feed(FIXES[:4000])
    FIXES[4000:].write_csv(tmp_path / "rest.csv")
    with held_at(db, "monitor_states") as waiting:  # By then it has written the groups that ended.
        feeder = wayfold.start("monitor", "feed", monitor.name, tmp_path / "rest.csv")
        waiting()
        feeder.kill()
        feeder.communicate()
    assert (db.monitor(monitor.name).fixes, stored(db, monitor.name, "NOT together")) == (4000, [])
    assert not monitor.feed(tmp_path / "rest.csv").repeated
    assert stored(db, monitor.stop().name) == expected


def test_a_repeated_batch_counts_once_and_late_fixes_are_counted(db, monitor):
    with ThreadPoolExecutor(3) as pool:
        receipts = list(
            pool.map(monitor.feed, [FIXES[:6000], FIXES[:6000].write_csv().encode(), FIXES[:6000]])
        )
    assert sorted(one.repeated for one in receipts) == [False, True, True]
    assert monitor.feed(pl.concat([FIXES[:7], FIXES[5999:6010]])).late == 7
    counts = db.sql(
        f"SELECT batches, repeated_batches, fixes, late, duplicates FROM monitors WHERE id = {monitor.id}"
    )
    assert counts.rows() == [(2, 2, 6018, 7, 1)]


@pytest.mark.parametrize(
    ("batch", "message"),
    [
        ("id,t,x,y\na,20,1,2\n\nb,20,east,2\n", r"line 4: unreadable position 'east, 2'"),
        ("id,t,x,y\na,20,1,2\na,21,1,2\nb,noon,1,2\n", "line 4: unreadable time 'noon'"),
        ("id,t,x,y\na,20,1,2\nb,,1,2\n", "line 3: no time"),
        ("id,t,x,y\na,20,,2\n", "line 2: no position"),
        ('# fixes\n{"id": "a", "t": 20, "x": 1, "y": 2}\n', "line 1: JSON is malformed"),
        ("id,t,x,y\n,20,1,2\n", "line 2: no id"),
        ("id,t,x,y\na,20,1,2,3\n", "line 2: more cells than columns"),
        ("id,t,x,y\na,20,inf,2\n", "line 2: position out of range"),
        ('{"id": "a", "t": 20, "x": 1, "y": 2}\n{"id": "b", "t": 2\n', "line 2: not a JSON record"),
        ("id,x,y\na,1,2\n", "no column of times"),
        ("t,x,y\n20,1,2\n", "no column of objects"),
        ("id,t,lon,lat\na,20,1,2\n", "first batch had planar"),
        ("id,t,x,y\na,2020-01-01T00:00:00Z,1,2\n", "line 2: the time is absolute"),
    ],
)
def test_a_malformed_batch_is_refused_whole(db, monitor, batch, message):
    before = monitor.feed(FIXES[:50]).monitor
    with pytest.raises(WayfoldError, match=message):
        monitor.feed(batch.encode())
    assert dict(db.monitor(monitor.name)) == dict(before)
    assert monitor.feed(FIXES[50:100]).monitor.fixes == 100


def test_fixes_too_far_apart_to_interpolate_are_pointed_out(db, name):
    watching = db.start_monitor(name, eps=60, interval=1)
    assert "longer max_gap" in watching.feed(FIXES[:500].with_columns(pl.col("t") + 0.05)).notes[-1]


def test_one_wrong_clock_cannot_make_the_others_late(monitor):
    def at(*delays):
        return [
            {"mmsi": i, "time": time.time() + delay, "lon": 4, "lat": 52} for i, delay in enumerate(delays)
        ]

    monitor.feed(at(-20))
    with pytest.raises(WayfoldError, match=r"line 2: .* is in the future"):
        monitor.feed(at(0, 3600))
    assert monitor.feed(at(0, 1)).late == 0


def test_a_pipe_is_searched_as_it_flows_and_survives_a_bad_line(db, wayfold, name, expected):
    wayfold(
        "monitor", "start", name, *(part for key, value in RULES.items() for part in ("-p", f"{key}={value}"))
    )
    feeder = wayfold.start("monitor", "feed", name, "--json", stdin=subprocess.PIPE)
    first, rest = FIXES[:3000].write_csv(), FIXES[3000:].write_csv(include_header=False)
    print(first, end=rest[:5], file=feeder.stdin, flush=True)
    eventually(lambda: db.monitor(name).fixes == 3000)
    print(rest[5:], end="", file=feeder.stdin, flush=True)
    eventually(lambda: db.monitor(name).fixes == 9000)
    output, errors = feeder.communicate("00,1800,north,0\n")
    assert "standard input, line 9002: unreadable position" in errors
    assert (feeder.returncode, json.loads(output)["refused_batches"]) == (1, 1)
    assert wayfold.json("monitor", "stop", name)["ended"] == 8
    assert stored(db, name) == expected


def test_what_a_monitor_cannot_do_is_explained(db, monitor):
    for values, message in [
        ({"eps": 5}, "Give a value for interval"),
        (RULES | {"mode": "strict"}, "only in cluster mode"),
        (RULES | {"lateness": 9990}, "at most 1,000 intervals"),
        (RULES, "already running"),
    ]:
        with pytest.raises(WayfoldError, match=message):
            db.start_monitor(monitor.name, **values)
    with pytest.raises(WayfoldError, match="stop it first"):
        db.purge_monitor(monitor.name)
    assert monitor.feed(b"id,t,x,y\n").fixes == monitor.feed([]).fixes == 0
    monitor.feed(FIXES)
    with pytest.raises(WayfoldError, match="has been stopped"):
        monitor.stop().feed(FIXES)
    db.purge_monitor(monitor.name)
    assert db.start_monitor(monitor.name, **RULES).groups(ended=True).total == 0
