"""The tutorial's scenarios, in a real browser, on the demo's data. They follow section 7 of the IBVis paper.

With WAYFOLD_SCREENSHOTS=docs/images, running this file alone makes the tutorial's pictures.
"""

import io
import os
import re
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from wayfold.client.demo import TUTORIAL, populate


@pytest.fixture(scope="module")
def demo(db):
    return {
        (run.dataset, run.parameters["attribute"]): run
        for run in populate(db, TUTORIAL)
        if run.kind == "trial"
    }


def picture(page, name, height=900):
    if folder := os.environ.get("WAYFOLD_SCREENSHOTS"):
        page.wait_for_timeout(2500)
        shot = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
        small = shot.crop((0, 0, shot.width, height)).quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=2)
        small.save(Path(folder) / f"{name}.png", optimize=True)


def preview(page, rank):
    page.get_by_label(f"Candidate {rank}", exact=True).check()
    page.get_by_role("button", name="Preview").click()
    return page.get_by_role("dialog")


def accuracy(dialog, side):
    return dialog.get_by_role("region", name=side).locator("[data-score=accuracy] dd")


def column(page, name):
    return page.locator(f"[data-column={name}]")


def test_a_harmless_forced_merge_leaves_the_result_unchanged(page, demo):
    page.goto(f"/runs/{demo['crossroads', 'route'].name}")
    expect(page.locator(".tag")).to_have_count(12)
    page.get_by_label("Step number").fill("540")
    expect(page.get_by_role("heading", name="Candidates at step 540")).to_be_visible()
    page.get_by_label("Candidate 14").check()
    picture(page, "candidates")
    dialog = preview(page, 14)
    expect(dialog).to_contain_text("The clusters are unchanged.")
    expect(accuracy(dialog, "After")).to_have_text("1.000")


def test_a_harmful_forced_merge_lowers_the_scores(page, db, demo):
    run = demo["crossroads", "route"]
    page.goto(f"/runs/{run.name}?step=585")
    dialog = preview(page, 18)
    expect(dialog).to_contain_text(re.compile(r"\d+ of 600 trajectories change cluster"))
    expect(accuracy(dialog, "Before")).to_have_text("1.000")
    expect(accuracy(dialog, "After")).to_contain_text("▼")
    picture(page, "preview")
    dialog.get_by_role("button", name="Discard").click()
    expect(dialog).to_be_hidden()
    assert [one.name for one in run.family()] == [run.name]


def test_a_lone_outlier_is_traced_to_its_first_merge_and_repaired(page, demo):
    run = demo["lone-outlier", "route"]
    assert run.metrics["accuracy"] < 0.7
    page.goto(f"/runs/{run.name}")
    page.get_by_label("Trajectory id").fill("60")
    page.keyboard.press("Enter")
    expect(page.get_by_text("label outlier")).to_be_visible()
    page.get_by_role("group", name="The steps that it took part in").get_by_role("button").first.click()
    expect(page.locator(".legend")).to_contain_text("node 60 (1)")
    picture(page, "outlier")
    dialog = preview(page, 4)
    expect(accuracy(dialog, "After")).to_contain_text("1.000")
    dialog.get_by_role("button", name="Keep").click()
    expect(page.locator(".page-heading")).to_contain_text("branch of")
    page.get_by_role("tab", name="Provenance").click()
    expect(page.locator(".family li li")).to_contain_text("branch")
    parent, branch = run.family()
    assert f"/runs/{branch.name}" in page.url
    assert (parent.metrics, branch.metrics["accuracy"]) == (run.metrics, 1)


def test_location_outranks_angle(page, demo):
    page.goto("/runs?dataset=crossroads")
    page.get_by_role("button", name="Precision").click()
    expect(column(page, "attribute").last).to_have_text("angle")
    for attribute in ("location", "angle"):
        page.get_by_label(f"Tick {demo['crossroads', attribute].name}", exact=True).check()
    page.get_by_role("button", name="Compare 2").click()
    expect(page.get_by_role("table", name="Parameters that differ")).to_contain_text("attributelocationangle")
    expect(page.get_by_role("heading", name="200 of 600 trajectories moved")).to_be_visible()
    expect(page.locator(".map[data-status=drawn]")).to_have_count(2)
    picture(page, "comparison")


def test_bins_are_ranked_against_runtime(page, db, demo):
    page.goto("/?dataset=crossroads")
    page.get_by_role("button", name="Model").click()
    page.get_by_role("textbox", name="Bins").fill("2, 8, 128")
    page.get_by_role("button", name="Queue 3 trials").click()
    expect(page.locator(".trials .state.done")).to_have_count(6)
    page.get_by_role("link", name="Rank all").click()
    page.get_by_role("button", name="Runtime").click()
    stored = db.runs("crossroads", sort="seconds")
    expect(column(page, "run")).to_have_text([run.name for run in stored])
    picture(page, "ranking", height=360)
    page.get_by_label("Filter").fill("route")
    page.get_by_role("button", name="Bins").click()
    expect(column(page, "bins")).to_have_text(["2", "8", "32", "128"])
    page.get_by_label("Filter").fill("bins=3")
    expect(page.get_by_text("No run matches")).to_be_visible()


def test_the_front_picture_shows_clusters_a_trajectory_and_its_density(page, demo):
    page.goto(f"/runs/{demo['crossroads', 'route'].name}?trajectory=017")
    expect(page.get_by_role("img", name="density, as a grid")).to_be_visible()
    expect(page.locator(".map[data-status=drawn] .trace circle")).to_be_visible()
    picture(page, "workbench")
