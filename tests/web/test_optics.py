"""The pages and routes of OPTICS and linkage runs."""

import re

import pytest
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def ordered(db, junction):
    return db.run("optics", junction)


def test_a_cut_is_dragged_without_a_run_and_then_saved(db, page, ordered):
    page.goto(f"/runs/{ordered.name}")
    expect(page.locator(".map[data-status=drawn] .tag")).to_have_count(12)
    expect(page.locator(".valleys .bars path")).to_have_count(12)
    expect(page.get_by_role("button", name="Save cut")).to_be_disabled()

    handle = page.get_by_role("slider", name="Cut").locator("circle").bounding_box()
    page.mouse.move(handle["x"] - 50, handle["y"] + 5)
    page.mouse.down()
    bars = page.locator(".valleys .bars").bounding_box()
    page.mouse.move(
        handle["x"] - 50, bars["y"] + bars["height"] * (1 - 1.8 / ordered.parameters["eps"]), steps=4
    )
    page.mouse.up()
    expect(page.get_by_label("Cluster -1")).to_be_visible()
    expect(page.locator(".bars path", has_text="Noise")).to_have_attribute("fill", "rgb(154 161 170)")
    cut = float(page.get_by_label("Cut at").input_value())
    assert cut == pytest.approx(1.8, abs=0.2)
    assert [run.name for run in ordered.family()] == [ordered.name]

    page.get_by_role("button", name="Save cut").click()
    expect(page).not_to_have_url(re.compile(rf"{ordered.name}\b"))
    saved = ordered.family()[-1].wait()
    assert (saved.kind, saved.parameters["cut"]) == ("cut", cut)
    expect(page.get_by_label("This cut")).to_contain_text(f"{saved.metrics['noise'] / 120:.0%} noise")


def test_the_routes_give_the_plot_and_any_cut_of_its_sample(db, api, junction, trial):
    run = db.run("optics", junction, sample=100, min_pts=3)
    base = f"/api/runs/{run.name}/reachability"
    plot = api.get(base).json()
    assert (len(plot["trajectories"]), plot["reachability"][0]) == (100, None)
    for query, total in (("", 120), ("?cut=2", 100)):
        found = api.get(f"{base}/clusters{query}").json()
        assert found["noise"] + sum(one["size"] for one in found["clusters"]) == total
    assert api.get(f"{base}/colouring?cut=2").json()["plot"].count(-1) == found["noise"] > 0
    assert api.get(f"{base}/colouring?cut=0").json()["plot"] == [-1] * 100
    assert "beyond eps" in api.get(f"{base}/clusters?cut=1e6").json()["error"]
    assert "no reachability plot" in api.get(f"/api/runs/{trial.name}/reachability").json()["error"]


def test_a_linkage_has_the_dendrogram_and_replay(db, page, junction):
    page.goto(f"/runs/{db.run('linkage', junction).name}")
    expect(page.locator(".map[data-status=drawn] .tag")).to_have_count(12)
    page.get_by_role("slider", name="Cut").press("ArrowUp")
    expect(page.locator(".map .tag")).to_have_count(11)
    page.get_by_label("Step number").fill("117")
    page.get_by_role("button", name="Replay").click()
    expect(page.locator(".legend")).to_contain_text("node 237")
