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
