"""Naming, clustering again and applying, in the browser."""

import re

from playwright.sync_api import expect

from tests.conftest import eventually, load
from wayfold.tracks.scenes import crossroads


def test_a_named_cluster_is_found_again_in_new_data(page, db, trial):
    cut, later = trial.cut(12), load(db, crossroads(36, seed=5), "later")
    page.goto(f"/runs/{cut.name}")
    page.get_by_role("tab", name="Profiles").click()
    expect(page.locator(".map[data-status=drawn] .arrowhead")).to_have_count(12)
    page.get_by_label("Name of cluster 3").fill("<i>Left turn</i>")
    page.get_by_label("Name of cluster 3").press("Enter")
    eventually(lambda: cut.profiles()[3].name)
    with page.expect_download() as download:
        page.get_by_role("link", name="GeoJSON").click()
    assert download.value.path().read_text().count('"twin"') == 12

    page.get_by_role("button", name="Apply…").click()
    page.get_by_role("dialog").get_by_label("Dataset").select_option(later)
    page.get_by_role("dialog").get_by_role("button", name="Apply").click()
    expect(page.locator(".page-heading")).to_contain_text(f"apply of {cut.name} on {later}")
    expect(page.locator(".clusters tbody tr").nth(3)).to_contain_text("<i>Left turn</i>")


def test_ticked_clusters_are_clustered_again_and_show_in_the_tree(page, trial):
    page.goto(f"/runs/{trial.name}?hide=all,1,2")
    page.get_by_role("button", name="Cluster the ticked again").click()
    expect(page.get_by_role("dialog")).to_contain_text("On the members of: 1, 2.")
    page.get_by_role("dialog").get_by_role("textbox", name="Clusters").fill("2")
    page.get_by_role("button", name="Queue 1 trial").click()
    expect(page.locator(".page-heading")).to_contain_text(f"trial within 1+2 of {trial.name}")
    expect(page.locator(".map[data-status=drawn] .tag")).to_have_count(2)
    expect(page.locator(".map .footing")).to_contain_text("20 trajectories")
    page.get_by_role("tab", name="Provenance").click()
    expect(page.locator(".family")).to_contain_text(
        re.compile(rf"{trial.name} trial.*within 1\+2.*2 clusters")
    )
