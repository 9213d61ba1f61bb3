import polars as pl
from playwright.sync_api import expect

from tests.conftest import load
from wayfold.client.demo import as_frame
from wayfold.tracks.herds import herds, migration

MARKUP = "<img src=x>"


def test_a_corridor_shows_its_segments(page, db):
    run = db.run("traclus", load(db, migration(30)))
    page.goto(f"/runs/{run.name}")
    expect(page.locator(".corridors tbody tr")).to_have_count(int(run.metrics["corridors"]))
    expect(page.get_by_role("img", name="The entropy at each eps").locator("canvas")).to_be_visible()
    with page.expect_response("**/segments?cluster=1") as answer:
        page.locator(".corridors").get_by_role("button", name="1").click()
    assert answer.value.ok
    expect(page.locator(".arrowhead")).to_have_count(1)


def test_the_confusion_matrix_leads_to_trajectories_and_their_reasons(page, db, name):
    def frame(seed):
        return as_frame(herds(18, seed)).with_columns(pl.col("label").replace("elk", MARKUP))

    trained = db.run("traclass", db.ingest(frame(0), name).name, folds=2, repeats=1)
    page.goto(f"/runs/{trained.name}")
    expect(page.locator(".confusion")).to_contain_text("Held-out answers of 2 folds")
    expect(page.locator(".class-features")).to_contain_text("region 0")
    page.get_by_label("Trajectory id").fill("02")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Give the reasons").click()
    expect(page.locator(".reasons tr").first).to_be_visible()
    mistaken = frame(1).with_columns(
        label=pl.when(pl.col("id") == "02").then(pl.lit("deer")).otherwise("label")
    )
    page.goto(f"/runs/{trained.apply(db.ingest(mistaken, f'{name}_new').name).name}")
    page.get_by_role("button", name=f"deer as {MARKUP}").click()
    listed = page.get_by_role("group", name="The trajectories of the chosen cell").get_by_role("button")
    expect(listed).to_have_text(["02"])
    listed.click()
    expect(page.locator(".trajectory .facts")).to_contain_text(f"Classed as {MARKUP}, and labelled deer")
    expect(page.locator(".reasons")).to_contain_text(f"({MARKUP})")
    expect(page.locator(".map")).to_have_attribute("data-status", "drawn")
