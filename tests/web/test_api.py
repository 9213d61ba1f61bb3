import json

import numpy as np
import polars as pl
import pytest

from tests.conftest import load
from wayfold.runs import drawing
from wayfold.tracks import Tracks
from wayfold.tracks.scenes import Scene


def unpacked(answer):
    body = answer.body()
    used = 4 + int.from_bytes(body[:4], "little")
    fields = json.loads(body[4:used])
    for name, kind, size in fields.pop("arrays"):
        used += -used % 8
        fields[name] = np.frombuffer(body, kind, size, used)
        used += fields[name].nbytes
    return fields


def test_every_route_is_described(api):
    paths = api.get("/api/openapi.json").json()["paths"]
    assert "/api/runs/{name}/branches" in paths
    assert all(
        operation["summary"] and operation["responses"]
        for path in paths.values()
        for operation in path.values()
    )


def test_a_sweep_is_queued_and_audited_as_coming_from_the_web(api, db, junction):
    answer = api.post(
        "/api/runs",
        data={"method": "ib", "dataset": junction, "parameters": {"bins": [9, 10], "clusters": 4}},
    )
    assert answer.status == 202
    done = [db.show(run["name"]).wait() for run in answer.json()]
    assert [(run.parameters["bins"], run.metrics["clusters"]) for run in done] == [(9, 4), (10, 4)]
    assert done[0].actor == f"{db.actor} (web)"


def test_the_packed_history_is_the_stored_one(api, trial):
    history = unpacked(api.get(f"/api/runs/{trial.name}/history"))
    assert (
        history["children"].reshape(-1, 2).tolist()
        == trial.merges()["left_node", "right_node"].to_numpy().tolist()
    )


def test_an_unsaved_cut_stores_nothing_and_keeps_the_colours(api, db, trial):
    before = len(db.audit(limit=10**6))
    own, finer = (
        api.get(f"/api/runs/{trial.name}/colouring", params={"count": count}).json() for count in (12, 13)
    )
    colours = [np.array(one["colours"])[one["clusters"]] for one in (own, finer)]
    assert set(colours[1][colours[0] != colours[1]]) == {12}
    assert len(db.audit(limit=10**6)) == before


def test_a_map_is_split_at_the_antimeridian(api, db, name):
    db.ingest(pl.DataFrame({"id": ["ketch"] * 2, "lon": [179.5, -179.5], "lat": [0.0, 1.0]}), name=name)
    shapes = unpacked(api.get(f"/api/datasets/{name}/map"))
    fixes = shapes["fixes"].reshape(-1, 2) + shapes["origin"]
    assert (shapes["offsets"].tolist(), shapes["owners"].tolist()) == ([0, 2, 4], [0, 0])
    assert fixes.tolist() == [[179.5, 0], [180, 0.5], [-180, 0.5], [-179.5, 1]]


def test_a_large_map_is_a_thinned_sample_and_says_so(api, db):
    count, size = drawing.MOST_TRAJECTORIES + 50, 51
    steps = np.tile(np.arange(size, dtype=float), count)
    name = load(
        db,
        Scene(
            Tracks(steps, np.repeat(np.arange(count, dtype=float), size), np.arange(count + 1) * size, steps)
        ),
    )
    shapes = unpacked(api.get(f"/api/datasets/{name}/map"))
    assert (shapes["total"], len(shapes["names"]), shapes["thinned"]) == (
        count,
        drawing.MOST_TRAJECTORIES,
        True,
    )
    assert len(shapes["fixes"]) <= 2 * drawing.MOST_FIXES_DRAWN


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        ("/api/runs/IB-99999", 404, "no run named"),
        ("/api/runs/%00", 400, "NUL"),
        ("/api/runs/{run}/steps/500", 400, "no step 500"),
        ("/api/runs/{run}/steps/last", 400, "step cannot be 'last'"),
        ("/api/runs/{run}/clusters?count=0", 400, "Choose 1 to 120"),
        ("/api/runs/{run}/trajectory?id=nobody", 404, "no trajectory 'nobody'"),
        ("/api/comparison?first={run}", 400, "Give a value for second"),
        ("/api/runs?sort=beauty", 400, "cannot be sorted by 'beauty'"),
    ],
)
def test_a_mistake_gets_its_cause(api, trial, path, status, message):
    answer = api.get(path.format(run=trial.name))
    assert (answer.status, message in answer.json()["error"]) == (status, True)
