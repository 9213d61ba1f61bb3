import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.conftest import eventually, load
from tests.web.test_workbench import pixels
from wayfold.tracks.scenes import crossroads

MONDAY = 1_704_067_200  # 1 January 2024


@pytest.fixture(scope="module")
def projected(db):
    scene = crossroads(36)
    dated = replace(scene, tracks=replace(scene.tracks, t=MONDAY + 60 * scene.tracks.t))
    return db.run("sammon", load(db, dated))


def drag(page, area, start, end):
    box = area.bounding_box()
    for (across, down), press in ((start, page.mouse.down), (end, page.mouse.up)):
        page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=2)
        press()


def test_a_projection_is_brushed_from_both_sides_and_cut_with_the_slider(page, db, projected):
    page.goto(f"/runs/{projected.name}")
    expect(page.locator(".plane .centre")).to_have_count(12)
    expect(page.locator(".map[data-status=drawn] .tag")).to_have_count(12)
    coloured = pixels(page)
    drag(page, page.locator(".plane .brush"), (0.01, 0.01), (0.55, 0.99))
    expect(page.get_by_text(re.compile(r"^\d+ marked"))).to_be_visible()
    box = eventually(lambda: page.evaluate("new URLSearchParams(location.search).get('brush')"))
    west, south, east, north = map(float, box.split(","))
    inside = sum(
        west <= x <= east and south <= y <= north for x, y in db.projection(projected)["x", "y"].rows()
    )
    assert 0 < inside < 36
    expect(page.get_by_text(f"{inside} marked")).to_be_visible()
    eventually(lambda: pixels(page) != coloured)

    page.get_by_role("button", name="Clear").click()
    page.get_by_role("button", name="Brush").click()
    drag(page, page.locator(".map .brush"), (0.35, 0.65), (0.65, 0.7))
    expect(page.get_by_text("18 marked")).to_be_visible()  # Six of the twelve routes use the southern arm.

    page.get_by_label("Radius").fill("0.8")
    expect(page.locator(".plane .centre")).not_to_have_count(12)
    count = page.locator(".plane .centre").count()
    page.get_by_role("button", name="Save cut").click()
    expect(page.locator(".page-heading")).to_contain_text(f"cut of {projected.name}")
    expect(page.locator(".plane .centre")).to_have_count(count)
    assert projected.family()[-1].metrics["clusters"] == count


def test_ticked_clusters_show_as_distributions_a_cube_and_flows_that_can_be_saved(page, db, projected):
    page.goto(f"/runs/{projected.name}?tab=Features&hide=all,0,3")
    lengths = page.get_by_role("figure", name="length")
    expect(lengths.locator(".name")).to_have_text(["0", "3"])
    median = next(one for one in db.distributions(projected, 3).features if one.feature == "length")
    expect(lengths.locator(".median").last).to_have_text(f"{median.clusters[0].quartiles[2]:.0f}")

    page.get_by_role("tab", name="Cube").click()
    expect(page.locator(".orbit[data-status=drawn] .title")).to_have_text(["x", "y", "Time, 2024, UTC"])
    eventually(lambda: pixels(page))
    page.get_by_label("Time", exact=True).select_option("week")
    page.get_by_label("Time zone").select_option("Asia/Tokyo")
    expect(page.locator(".axis").last).to_have_text("MonTueWedThuFriSatSunMonTime of week, Asia/Tokyo")
    page.get_by_label("Time", exact=True).select_option("both")
    expect(page.locator(".axis").last).to_contain_text("100%")
    edges = page.locator(".frame path").last.get_attribute("d")
    drag(page, page.locator(".orbit canvas"), (0.5, 0.5), (0.6, 0.5))
    expect(page.locator(".frame path").last).not_to_have_attribute("d", edges)

    page.get_by_role("tab", name="Flows").click()
    expect(page.get_by_text("from 6 trajectories")).to_be_visible()
    page.get_by_label("Radius").fill("0.5")
    page.get_by_label("Count by").select_option("weekday")
    expect(page.get_by_label("Time bin")).to_contain_text("Monday")
    summary = page.get_by_text("from 6 trajectories").inner_text()
    page.get_by_role("button", name="Save as a run").click()
    expect(page.get_by_role("heading", name=re.compile(r"FLOWS-\d+ done"))).to_be_visible()
    expect(page.get_by_text(summary)).to_be_visible()
    eventually(lambda: pixels(page))


def test_a_dataset_has_the_same_summaries_and_its_mixed_runs_fit_a_small_screen(page, db, projected):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"/?dataset={projected.dataset}")
    page.get_by_role("tab", name="Cube").click()
    expect(page.locator(".orbit[data-status=drawn] .footing")).to_contain_text("36 trajectories")
    page.get_by_role("tab", name="Features").click()
    expect(page.get_by_role("figure", name="length").locator("rect").first).to_be_visible()

    db.run("ib", projected.dataset).cut(3)
    page.goto(f"/runs?dataset={projected.dataset}")
    expect(page.locator("[data-column=parameters]").first).to_be_visible()
    assert page.locator(".scrolls").evaluate("box => box.scrollWidth <= box.clientWidth")
    page.get_by_label("Method").select_option("ib")
    expect(page.locator("[data-column=run]")).to_have_count(2)


def test_a_run_of_features_shows_what_it_was_clustered_by(page, db, projected):
    page.goto(f"/runs/{db.run('features', projected.dataset, features='direction+length', clusters=3).name}")
    expect(page.locator(".clustered-by figcaption b")).to_have_count(2)
    expect(page.get_by_role("figure", name="direction").locator(".name")).to_have_text(["0", "1", "2"])


def test_the_api_pages_the_cube_and_refuses_with_reasons(api, db, projected):
    found = api.get(f"/api/cube/{projected.name}?time=end&clusters=1,2&offset=4").json()
    rows = db.cube(projected, [1, 2], time="end")
    assert (found["total"], len(set(found["trajectory"]))) == (6, 2)
    assert found["z"] == rows["z"].tail(len(found["z"])).to_list()
    assert api.get(f"/api/cube/{projected.dataset}?offset=99").json()["z"] == []
    refusals = {
        f"flows/{projected.name}?clusters=first": "not a cluster",
        f"flows/{projected.name}?radius=-1": "radius",
        f"distributions/{projected.name}?clusters=noise": "nothing in cluster noise",
        f"runs/{projected.name}/tessellation?radius=0": "radius",
    }
    for route, words in refusals.items():
        answer = api.get(f"/api/{route}")
        assert 400 <= answer.status < 500
        assert words in answer.json()["error"]
