import polars as pl
from playwright.sync_api import expect

from tests.conftest import load
from wayfold.tracks.scenes import crossroads

MARKUP = "<img src=x onerror=alert(1)><script>"


def test_runs_are_deleted_restored_and_audited(page, db):
    name = load(db, crossroads(24))
    first, second = db.sweep("ib", name, bins=[8, 16])
    page.goto(f"/runs?dataset={name}")
    page.get_by_label(f"Tick {first.name}", exact=True).check()
    page.get_by_role("button", name="Delete").click()
    expect(page.locator("[data-column=run]")).to_have_text([second.name])
    page.get_by_label("Show deleted").check()
    expect(page.locator("[data-column=run]")).to_have_text([first.name])
    page.get_by_label("Tick all").check()
    page.get_by_role("button", name="Restore").click()
    expect(page.locator("[data-column=run]")).to_have_count(0)
    page.goto("/audit")
    page.get_by_label("Subject").fill(first.name)
    expect(page.locator("tbody td:nth-child(3)")).to_have_text(["restore", "delete", "finish", "queue"])


def test_compared_maps_share_one_camera(page, trial):
    page.goto(f"/compare?runs={trial.name},{trial.cut(clusters=5).name},IB-99999")
    expect(page.get_by_role("alert")).to_contain_text("IB-99999")
    expect(page.locator(".contingency tr")).to_have_count(13)
    scales = page.locator(".scale")
    expect(scales).to_have_count(2)
    before = scales.last.inner_text()
    for _ in range(2):
        page.get_by_role("button", name="Zoom in").first.click()
    expect(scales.last).not_to_have_text(before)
    assert scales.first.inner_text() == scales.last.inner_text()


def test_every_example_in_the_console_runs_and_limits_are_stated(page, trial):
    page.goto("/sql")
    expect(page.locator(".example")).to_have_count(5)
    for example in page.locator(".example").all():
        with page.expect_response("**/api/sql") as answer:
            example.click()
        assert answer.value.json()["rows"]
    page.get_by_label("Query").fill("SELECT generate_series(1, 5000)")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_have_text("The first 1,000 rows")
    page.get_by_label("Query").fill("DROP VIEW runs")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("Only queries that read")


def test_users_text_stays_text_in_pages_and_downloads(page, db):
    name = f"{MARKUP} & 100%?#"
    fixes = {"id": [MARKUP] * 2 + ["=1+1"] * 2, "label": ["=1+1"] * 2 + [MARKUP] * 2}
    db.ingest(pl.DataFrame(fixes | {"x": [0.0, 1, 5, 6], "y": [0.0, 1, 0, 2]}), name=name)
    run = db.run("ib", name)
    for path in ("/", "/runs", "/audit", f"/compare?runs={run.name}", f"/runs/{run.name}?trajectory==1%2B1"):
        page.goto(path)
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("main img, main script").count() == 0
    expect(page.locator(".facts")).to_contain_text(f"label {MARKUP}")
    page.goto("/sql")
    page.get_by_label("Query").fill(
        f"SELECT trajectory FROM assignments WHERE run = '{run.name}' ORDER BY leaf"
    )
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert download.value.path().read_text().splitlines() == ["trajectory", MARKUP, "'=1+1"]


def test_the_api_page_lists_the_routes(page):
    page.goto("/reference")
    expect(page.get_by_role("row", name="POST /api/runs/{name}/branches")).to_contain_text(
        "step, merge, preview"
    )
