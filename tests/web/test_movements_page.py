from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from tests.conftest import load
from wayfold.tracks.commutes import commutes


def test_drawing_places_comparing_periods_and_clicking_a_cell(db, page, api):
    run = db.run("movements", load(db, commutes(300, days=2), "town"), holdout=0.05)
    page.goto(f"/runs/{run.name}?view=0,0,-4")  # A pixel is 16 m.
    expect(page.get_by_role("region", name="Validation")).to_contain_text(f"{run.metrics['recovery']:.3f}")
    first = page.get_by_role("region", name="Period", exact=True)
    expect(first.locator(".map")).to_have_attribute("data-status", "drawn")
    expect(first.get_by_role("heading", name="Busiest routes")).to_be_visible()
    with page.expect_download() as download:
        first.get_by_role("button", name="GeoJSON").click()
    assert download.value.path().read_text().count("LineString") == 5
    frame = first.locator(".map").bounding_box()
    x, y = frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2

    page.get_by_role("button", name="Draw origin").click()
    for side, left in (("origin", x - 190), ("destination", x + 110)):
        expect(first.get_by_text(f"for the {side}")).to_be_visible()
        page.mouse.move(left, y - 60)
        page.mouse.down()
        page.mouse.move(left + 80, y + 40)
        page.mouse.up()
    expect(first.get_by_role("heading", name="Most likely movements")).to_be_visible()
    expect(first.locator(".way")).to_have_count(5)
    places = {
        name.lower(): page.get_by_label(name, exact=True).input_value() for name in ("Origin", "Destination")
    }

    def best(**when):
        answer = api.get(f"/api/runs/{run.name}/likely", params=places | when).json()
        return f"{answer['movements'][0]['log_likelihood']:.2f}"

    expect(first.locator("tbody tr").first).to_contain_text(best())
    page.get_by_role("button", name="Compare with another period").click()
    second = page.get_by_role("region", name="Second period")
    second.get_by_role("button", name="Tue").click()
    second.get_by_label("To hour").select_option("11")
    expect(second.locator("tbody tr").first).to_contain_text(best(days="tue", hours="0-11"))
    expect(first.locator("tbody tr").first).to_contain_text(best())
    first.get_by_role("button", name="Highlight 2").click()
    expect(first.locator(".way.chosen")).to_have_count(1)
    page.wait_for_url(lambda url: parse_qs(urlsplit(url).query).get("pick") == ["2"])

    second.get_by_role("button", name="Close").click()
    page.get_by_label("Origin", exact=True).fill("9e5,9e5")
    page.keyboard.press("Enter")
    expect(first).to_contain_text("The origin is outside the data")
    page.mouse.click(x, y - 300 / 16)  # The middle bridge.
    expect(first.get_by_role("heading", name="Frequent routes")).to_be_visible()
    expect(first.locator(".way")).to_have_count(5)
    assert api.get(f"/api/runs/{run.name}/likely", params=places | {"days": "someday"}).status == 400
