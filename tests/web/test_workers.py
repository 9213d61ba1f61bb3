from playwright.sync_api import expect

from tests.conftest import held_at


def test_the_page_shows_who_does_a_run_and_cancels_it(page, db, junction):
    with held_at(db, "assignments") as waiting:
        run = db.run("ib", junction, wait=False)
        waiting()
        page.goto("/workers")
        processes, queue = page.get_by_label("Processes"), page.get_by_label("Queue")
        expect(processes.get_by_role("link", name=run.name, exact=True)).to_be_visible()
        expect(processes).to_contain_text("previews and cuts")
        expect(queue).to_contain_text(f"{db.actor}: 1 running, 0 waiting")
        page.get_by_role("button", name=f"Cancel {run.name}").click()
        expect(queue).to_contain_text("Nothing is running or waiting.")
    assert db.show(run.name).state == "cancelled"
