import re

import polars as pl
from playwright.sync_api import expect

HOSTILE = "<script>alert(1)</script>"


def test_a_report_stands_alone_with_its_map_scores_and_provenance(api, browser, db, trial):
    cut = trial.cut(clusters=3)
    cut.name_cluster(0, HOSTILE)
    answer = api.get(f"/api/runs/{cut.name}/report")
    assert f"attachment; filename={cut.name}.html" in answer.headers["content-disposition"]
    page, requests = browser.new_page(offline=True), []
    page.on("request", lambda request: requests.append(request.url))
    page.set_content(answer.text())
    assert (page.locator("script").count(), requests) == (0, [])
    colours = page.locator(".map .track").evaluate_all("all => all.map(path => path.getAttribute('stroke'))")
    assert sorted(map(colours.count, set(colours))) == sorted(
        cut.assignments()["cluster"].value_counts()["count"]
    )
    for fact in (HOSTILE, f"{cut.metrics['accuracy']:.3f}", cut.content_hash, cut.code_version, trial.name):
        expect(page.locator("body")).to_contain_text(fact)
    page.close()


def test_a_map_holds_together_across_the_antimeridian_and_draws_a_single_fix(db, name):
    fixes = {"id": [0, 0, 0, 1], "lon": [178.0, 179.9, -178.0, 179.0], "lat": [-17.0, -17.0, -17.0, -18.0]}
    db.ingest(pl.DataFrame(fixes), name=name)
    report = db.report(db.run("ib", name))
    paths = sorted(re.findall(r'class="track"[^>]* d="M\d+ \d+l([^"]+)"', report), key=len)
    across = [int(step) for step in re.findall(r"-?\d+", paths[1])[::2]]
    assert (paths[0], len(across), min(across) > 1000) == ("0 0", 2, True)
    assert 'class="coast"' in report and "50 km" in report


def test_a_run_is_verified_from_its_page_and_signing_out_ends_the_session(page, trial):
    cut = trial.cut(clusters=2)
    page.goto(f"/runs/{cut.name}?tab=Provenance")
    page.get_by_role("button", name="Verify").click()
    expect(page.locator("[data-verdict=done] .better")).to_have_text(["matches"] * 2)
    expect(page.get_by_role("cell", name="verify", exact=True)).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    assert page.context.cookies() == []


def test_an_upload_and_a_job_are_logged_with_their_actor(api, db, junction):
    key = api.post("/api/uploads", data={"files": [{"name": "a.csv", "size": 5}]}).json()["id"]
    api.delete(f"/api/uploads/{key}")
    request = {
        "kind": "apply_recipe",
        "dataset": junction,
        "name": f"from_upload_{key}",
        "recipe": {"min_points": 2},
    }
    job = api.post("/api/jobs", data={"request": request}).json()
    entries = [*db.audit(f"upload {key}"), db.audit(job["name"])[-1]]
    assert [(one.action, one.actor) for one in entries] == [
        (action, f"{db.actor} (web)") for action in ("discard", "upload", "queue")
    ]
