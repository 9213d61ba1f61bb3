"""What the pages offer to each role."""

from playwright.sync_api import expect


def test_a_viewer_is_offered_no_change(page, db, name, trial):
    offers = {
        f"/runs/{trial.name}?step=100": [
            "Apply…",
            "Delete",
            "Save cut",
            "Preview",
            "Cluster the ticked again…",
        ],
        f"/runs/{trial.name}?tab=Provenance": ["Verify"],
        f"/?dataset={trial.dataset}&tab=Flows": ["Split into trips…", "Queue 1 trial", "Save as a run"],
        "/runs?deleted=1": ["Restore", "Purge"],
        "/monitors": ["Start a monitor…"],
    }
    for address, titles in offers.items():
        page.goto(address)
        for title in titles:
            expect(page.get_by_role("button", name=title, exact=True)).to_be_visible()
    page.goto(f"/monitors?token={db.create_token(name).token}")
    for address, titles in offers.items():
        page.goto(address)
        expect(page.locator("main .panel").first).to_be_visible()
        expect(page.get_by_text("Loading…")).to_have_count(0)
        assert not {*titles} & {*page.get_by_role("button").all_inner_texts()}
        expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.get_by_role("link", name="Tokens")).to_have_count(0)


def test_an_admin_makes_a_token_sees_its_secret_once_and_revokes_it(page, api, name):
    page.goto("/monitors")
    page.get_by_role("link", name="Tokens").click()
    page.get_by_role("button", name="Create a token").click()
    page.get_by_label("Name", exact=True).fill("two words")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("letters, digits")
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Role", exact=True).select_option("analyst")
    page.get_by_label("Days").fill("30")
    page.get_by_role("button", name="Create", exact=True).click()
    bearer = {"Authorization": f"Bearer {page.get_by_label('Secret').input_value()}"}
    assert api.get("/api/me", headers=bearer).json() == {"name": name, "role": "analyst"}
    page.get_by_role("button", name="Done").click()
    expect(page.get_by_label("Secret")).to_have_count(0)

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name=f"Revoke {name}").click()
    expect(page.get_by_role("row", name=name).locator(".state")).to_have_text("revoked")
    assert api.get("/api/me", headers=bearer).status == 401
