import re

from playwright.sync_api import expect

from tests.conftest import load
from wayfold.client.demo import as_frame
from wayfold.tracks.convoys import convoys


def test_a_group_is_found_by_a_member_and_played_back(db, page):
    run = db.run("companions", load(db, convoys(), "convoys"), eps=60, min_duration="5min")
    page.goto(f"/runs/{run.name}")
    rows = page.locator(".groups tbody tr")
    expect(page.locator(".timeline rect")).to_have_count(8)
    expect(rows.first).to_contain_text("00, 01, 02, 03, 04, 05")
    page.get_by_role("button", name="Duration").click()
    expect(rows.last).to_contain_text("00, 01, 02, 03, 04, 05")
    page.get_by_label("Object").fill("05")
    expect(rows).to_have_count(1)
    rows.click()
    expect(page.locator(".member-name")).to_have_count(6)
    expect(page.locator("circle.member:not(.apart)")).to_have_count(6)
    page.get_by_label("Time", exact=True).fill("0")
    expect(page.locator("circle.member.apart")).to_have_count(6)
    expect(page).to_have_url(re.compile(r"group=2.*t=\d+"))
    page.get_by_role("button", name="Play").click()
    expect(page.locator("circle.member:not(.apart)")).to_have_count(6)


def test_a_monitor_is_started_on_the_page_fed_over_http_and_stopped(api, page, name):
    page.goto("/monitors")
    page.get_by_role("button", name="Start a monitor").click()
    for label, value in {"Name": name, "Eps": "60m", "Interval": "10s", "Min Duration": "5min"}.items():
        page.get_by_role("textbox", name=label).fill(value)
    page.get_by_role("button", name="Start", exact=True).click()
    expect(page.get_by_text("Waiting for fixes")).to_be_visible()

    fixes = f"/api/monitors/{name}/fixes?object=unit"
    refused = api.post(fixes, data=b"unit,t,x,y\na,0,0,0\nb,0,,0\n")
    assert refused.status == 400 and "line 3" in refused.json()["error"]
    frame = as_frame(convoys()).rename({"id": "unit"})
    as_curl_sends_it = {"Content-Type": "application/x-www-form-urlencoded"}
    assert api.post(fixes, data=frame.write_csv().encode(), headers=as_curl_sends_it).json()["ended"] == 2
    expect(page.get_by_label("Together now").locator("tbody tr")).to_have_count(6)
    expect(page.locator(".map .tag").first).to_have_text("5")

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_label("Ended").locator("tbody tr")).to_have_count(8)
