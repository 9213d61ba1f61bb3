import io
import zipfile

import numpy as np
import polars as pl
from playwright.sync_api import expect

from tests.conftest import eventually
from tests.datasets.loading import CLEAN
from tests.datasets.test_prepare import ferry
from wayfold.store.uploads import PIECE_BYTES

UNUSUAL = """<b>ship</b>;when;east;north
<i>Alma</i>;03/04/2025 10:00;3,1;51,3
<i>Alma</i>;05/04/2025 10:00;3,2;51,4
x;;;
"""


def upload(api, files):
    announced = api.post(
        "/api/uploads", data={"files": [{"name": n, "size": len(data)} for n, data in files.items()]}
    )
    key, everything = announced.json()["id"], b"".join(files.values())
    for number, start in enumerate(range(0, len(everything), PIECE_BYTES)):
        assert api.put(f"/api/uploads/{key}/pieces/{number}", data=everything[start : start + PIECE_BYTES]).ok
    return key


def ended(api, **request):
    answer = api.post("/api/jobs", data={"request": request})
    assert answer.ok, answer.text()
    path = f"/api/jobs/{answer.json()['id']}"
    return eventually(lambda: (job := api.get(path).json())["finished_at"] and job)


def fill(dialog, label, value):
    dialog.get_by_label(label, exact=True).fill(value)
    dialog.get_by_label(label, exact=True).press("Enter")


def test_an_upload_of_several_pieces_and_files_is_loaded_by_a_worker(api, db, name):
    rows = np.arange(4_000)
    large = pl.DataFrame(
        {
            "id": rows // 100,
            "time": 1_700_000_000 + rows,
            "lon": rows / 1e4,
            "lat": 1.5,
            "padding": "." * 2_500,
        }
    ).write_csv()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("large.csv", large)
    assert packed.tell() > PIECE_BYTES
    key = upload(
        api, {"../../small.csv": CLEAN.encode(), "large.zip": packed.getvalue(), "more.csv": CLEAN.encode()}
    )
    result = ended(api, kind="load_upload", upload=key, name=name)["result"]
    assert (result["trajectories"], result["points"], result["rows_rejected"]) == (42, 4_003, 3)
    assert db.audit(name)[0].actor.endswith("(web)")
    assert api.delete(f"/api/uploads/{key}").status == 404


def test_a_job_that_fails_says_why_and_stores_nothing(api, db, name):
    job = ended(
        api, kind="load_upload", upload=upload(api, {"/etc/hostname": b"lon,lat\n35,139\n"}), name=name
    )
    assert (job["state"], job["result"]) == ("failed", None)
    assert "look swapped" in job["error"]
    assert name not in [dataset.name for dataset in db.datasets()]


def test_what_cannot_work_is_refused_before_it_is_sent_or_queued(api, junction, name):
    def refusal(path, data):
        return api.post(path, data=data).json()["error"]

    assert "the limit is 4 GB" in refusal("/api/uploads", {"files": [{"name": "a.csv", "size": 5 * 10**9}]})
    key = api.post("/api/uploads", data={"files": [{"name": "a.csv", "size": 5}]}).json()["id"]
    assert api.put(f"/api/uploads/{key}/pieces/0", data=b"too long").status == 400
    load = {"kind": "load_upload", "upload": key, "name": junction}
    assert "has not arrived" in refusal("/api/jobs", {"request": load})
    assert api.put(f"/api/uploads/{key}/pieces/0", data=b"x,y\n1").ok
    assert "already a dataset" in refusal("/api/jobs", {"request": load})


def test_a_file_is_previewed_put_right_and_loaded(page, db, junction, name):
    page.goto(f"/?dataset={junction}")
    page.get_by_label("Files to load").set_input_files(
        {"name": "odd.csv", "mimeType": "text/csv", "buffer": UNUSUAL.encode()}
    )
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("alert")).to_contain_text("no columns that hold a position")
    expect(dialog.get_by_label("First rows")).to_contain_text("<i>Alma</i>")
    for label, value in {"x": "east", "y": "north", "crs": "EPSG:4326"}.items():
        fill(dialog, label, value)
    expect(dialog.get_by_role("alert")).to_contain_text("3 April 2025")
    fill(dialog, "time-format", "%d/%m/%Y %H:%M")
    expect(dialog.get_by_label("Findings")).to_contain_text("3 rows read = 2 kept + 1 rejected")
    expect(dialog.get_by_label("Findings")).to_contain_text("3.1 to 3.2")
    dialog.get_by_label("Name", exact=True).fill(name)
    dialog.get_by_role("button", name="Load").click()
    expect(page.get_by_text(f"Stored 1 trajectory of 2 points as {name}.")).to_be_visible()
    assert db.sql(f"SELECT end_t - start_t FROM trajectories WHERE dataset = '{name}'").item() == 2 * 86_400


def test_the_thresholds_for_trips_are_previewed_before_they_are_applied(page, db, name):
    db.ingest(ferry("Alma"), name)
    page.goto(f"/?dataset={name}")
    page.get_by_role("button", name="Split into trips…").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_label("split-gap")).to_have_attribute("placeholder", "10min")
    expect(dialog.get_by_label("Findings")).to_contain_text("Trips5Points55Stops6")
    fill(dialog, "stop-duration", "1h")
    expect(dialog.get_by_label("Findings")).to_contain_text("Trips1Points105Stops0")
    assert f"{name}-trips" not in [dataset.name for dataset in db.datasets()]
    fill(dialog, "stop-duration", "")
    dialog.get_by_role("button", name="Store").click()
    expect(page.get_by_text(f"Stored 5 trajectories of 55 points as {name}-trips.")).to_be_visible()
