import re

import polars as pl
import pytest
from playwright.sync_api import expect

from tests.conftest import eventually, held_at, load
from wayfold.tracks.scenes import crossroads

RED, BLUE = (209, 36, 47), (21, 101, 216)
COUNT_PIXELS = """async ([bytes, colour]) => {
    const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
    const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
    pen.drawImage(image, 0, 0);
    const { data } = pen.getImageData(0, 40, image.width, image.height - 80);
    let count = 0;
    for (let i = 0; i < data.length; i += 4) {
        count += colour ? colour.every((value, c) => Math.abs(data[i + c] - value) < 12) : data[i] + data[i + 2] < 400;
    }
    return count;
}"""


def pixels(page, colour=None):
    """How much of the map, inside its controls, is in a colour or in any."""
    return page.evaluate(COUNT_PIXELS, [list(page.locator(".map[data-status]").first.screenshot()), colour])


@pytest.fixture
def bench(page, trial):
    page.goto(f"/runs/{trial.name}")
    expect(page.locator(".map[data-status=drawn] .tag")).to_have_count(12)
    return page


def at_step(page, step):
    expect(page.get_by_label("Step number")).to_have_value(str(step))
    expect(page.get_by_label("Step slider")).to_have_value(str(step))
    expect(page.get_by_role("heading", name=f"Candidates at step {step}", exact=True)).to_be_visible()


def test_the_four_ways_to_a_step_stay_in_sync(bench, trial):
    bench.get_by_label("Step slider").fill("30")
    at_step(bench, 30)
    bench.get_by_label("Step number").fill("77")
    at_step(bench, 77)
    bench.get_by_label("Trajectory id").fill("017")
    bench.keyboard.press("Enter")
    bench.get_by_role("group", name="The steps that it took part in").get_by_role("button").nth(1).click()
    at_step(bench, trial.trajectory("017").steps[1])
    bench.locator(".loss .u-over").click()
    at_step(bench, 60)


def test_the_merging_nodes_are_red_and_blue_and_replay_moves_on(bench, trial):
    assert pixels(bench, RED) == 0
    bench.get_by_label("Step number").fill("110")
    eventually(lambda: pixels(bench, RED) > 200 and pixels(bench, BLUE) > 200)
    bench.get_by_label("Candidate 3").check()
    expect(bench.locator(".legend")).to_contain_text(f"node {trial.step(110).candidates[2].right_node}")
    bench.get_by_label("Step number").fill("116")
    bench.get_by_role("button", name="Replay").click()
    at_step(bench, 119)


def test_checkboxes_hide_clusters_and_a_click_picks_a_trajectory(bench, trial):
    everything = pixels(bench)
    bench.get_by_role("button", name="None").click()
    eventually(lambda: pixels(bench) < everything / 50)
    bench.get_by_label("Cluster 4").check()
    eventually(lambda: everything / 50 < pixels(bench) < everything / 3)
    tag = bench.locator(".tag").bounding_box()
    bench.mouse.click(tag["x"] + tag["width"] / 2, tag["y"] + tag["height"] / 2)
    expect(bench.locator(".facts")).to_contain_text(f"in cluster 4 of {trial.name}")


def test_a_dragged_cut_is_stored_only_when_it_is_saved(bench, db, trial):
    before, handle = len(trial.family()), bench.locator(".cut circle").bounding_box()
    bench.mouse.move(handle["x"] - 20, handle["y"] + 5)
    bench.mouse.down()
    bench.mouse.move(handle["x"] - 20, bench.locator(".dendrogram").bounding_box()["y"] + 17, steps=4)
    bench.mouse.up()
    expect(bench.get_by_label("Clusters in the cut")).to_have_value("2")
    bench.get_by_role("slider", name="Cut").press("ArrowDown")
    expect(bench.locator(".clusters tbody tr")).to_have_count(3)
    assert len(trial.family()) == before
    bench.get_by_role("button", name="Save cut").click()
    expect(bench.locator(".page-heading")).to_contain_text(
        re.compile(f"done.*cut of {trial.name}.*Clusters3")
    )


def test_a_link_reproduces_the_view_and_holds_no_token(page, trial, token):
    page.goto(f"/runs/{trial.name}?token={token}")
    page.get_by_label("Step number").fill("100")
    page.get_by_label("Candidate 5").check()
    page.get_by_label("Cluster 2").uncheck()
    page.get_by_role("button", name="Log scale").click()
    plot = page.locator(".loss .u-over")
    plot.drag_to(plot, source_position={"x": 100, "y": 20}, target_position={"x": 200, "y": 20})
    page.get_by_role("img", name="Map").press("ArrowLeft")
    page.wait_for_url(re.compile("view="))
    page.get_by_role("button", name="Zoom in").click()
    page.wait_for_timeout(1500)  # The camera glides, and the address follows it.
    scale = page.locator(".scale").inner_text()
    assert token not in page.url
    page.goto(page.url)
    at_step(page, 100)
    expect(page.get_by_label("Candidate 5")).to_be_checked()
    expect(page.get_by_label("Cluster 2")).not_to_be_checked()
    expect(page.get_by_role("button", name="Log scale")).to_have_attribute("aria-pressed", "false")
    expect(page.get_by_role("button", name="All steps")).to_be_visible()
    expect(page.locator(".scale")).to_have_text(scale)


def test_mistakes_are_explained_on_the_page(page, db, trial):
    page.goto(f"/runs/{trial.name}?step=500")
    expect(page.get_by_role("alert")).to_contain_text("no step 500. Choose one from 1 to 119")
    page.get_by_label("Step number").fill("118")
    page.get_by_label("First node").fill("0")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("alert")).to_contain_text("Node 0 no longer exists at step 118")
    (deleted,) = db.delete(trial.cut(clusters=2).name)
    page.goto(f"/runs/{deleted}")
    expect(page.get_by_role("alert")).to_contain_text(f"{deleted} was deleted")


@pytest.mark.parametrize("attribute", ["angle", "speed"])
def test_a_density_along_one_axis_is_a_curve(page, db, junction, attribute):
    page.goto(f"/runs/{db.run('ib', junction, attribute=attribute).name}?trajectory=017")
    expect(page.get_by_role("img", name="density, as a curve").locator("canvas")).to_be_visible()


def test_a_run_is_followed_while_it_runs_and_can_be_cancelled(page, db):
    name = load(db, crossroads(60))
    with held_at(db, "merges") as waiting:
        run = db.run("ib", name, wait=False)
        waiting()
        page.goto(f"/runs/{run.name}")
        expect(page.locator("h1")).to_contain_text("storing")
        expect(page.get_by_role("img", name="information lost at each step")).to_be_visible()
        eventually(lambda: pixels(page, (0, 158, 115)) > 500)
        page.get_by_role("button", name="Cancel").click()
        expect(page.locator("h1")).to_contain_text("cancelled")


def test_a_geographic_map_fetches_street_tiles_only_when_asked(page, db, name):
    lons = [179.5, -179.5, 179.6, -179.4]
    db.ingest(pl.DataFrame({"id": list("aabb"), "lon": lons, "lat": [-17.0, -17.2, -16.5, -16.4]}), name=name)
    page.goto(f"/runs/{db.run('ib', name).name}")
    expect(page.locator(".scale")).to_have_text(re.compile(r"^\d\d km$"))
    eventually(lambda: pixels(page) > 500)
    tiles = []
    page.route(
        "https://tile.openstreetmap.org/**", lambda route: (tiles.append(route.request.url), route.abort())
    )
    page.get_by_role("button", name="Streets").click()
    expect(page.locator(".footing")).to_contain_text("OpenStreetMap contributors")
    eventually(lambda: page.wait_for_timeout(50) or tiles)
    assert re.search(r"/\d+/\d+/\d+\.png$", tiles[0])


def test_one_trajectory_makes_a_page(page, db, name):
    db.ingest(pl.DataFrame({"id": ["a"], "x": [1.0], "y": [2.0]}), name=name)
    page.goto(f"/runs/{db.run('ib', name).name}?trajectory=a")
    expect(page.locator(".clusters tbody tr")).to_have_count(1)
    expect(page.get_by_role("button", name="Replay")).to_be_disabled()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_outliers_are_marked_and_ranked_and_a_suggested_cut_is_one_click_away(bench, trial):
    bench.get_by_role("button", name="Outliers").click()
    eventually(lambda: pixels(bench, RED) > 100)
    oddest = bench.locator(".outliers tbody tr").first
    oddest.click()
    highest = trial.assignments()["outlier_score"].max()
    expect(bench.locator(".facts")).to_contain_text(f"outlier score {highest:.1f}")
    other = next(cut.clusters for cut in trial.suggested_cuts if cut.clusters != 12)
    bench.get_by_role("group", name="The best cuts").get_by_role(
        "button", name=str(other), exact=True
    ).click()
    expect(bench.locator(".clusters tbody tr")).to_have_count(other)


def test_a_page_recovers_when_the_server_is_back_and_exports_the_run(page, trial):
    page.route("**/api/runs/*", lambda route: route.abort(), times=1)
    page.goto(f"/runs/{trial.name}")
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert download.value.suggested_filename == f"{trial.name}.csv"
    assert pl.read_csv(download.value.path())["cluster"].to_list() == trial.assignments()["cluster"].to_list()
