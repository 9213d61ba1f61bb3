import gzip
import io
import zipfile

import numpy as np
import pytest
import scipy.io

from tests.datasets.loading import CLEAN, CLEAN_POINTS
from wayfold.files import limits

WALK = "t,x,y\n0,0,0\n1,1,1\n"


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_gzip_and_zip(load):
    assert load.points(load(gzip.compress(CLEAN.encode()), "a.csv.gz")) == CLEAN_POINTS
    assert (
        load.points(load(zipped({"deep/a.csv.gz": gzip.compress(CLEAN.encode())}), "a.zip")) == CLEAN_POINTS
    )


def test_a_files_name_is_the_id_and_litter_is_passed_over(load):
    litter = {
        "__MACOSX/._a.csv": b"\0\5",
        "w/.DS_Store": b"\0",
        "w/LICENSE.txt": "1 2 3\n",
        "w/map.png": b"\x89",
        "w/notes.txt": "Two walks.",
    }
    made = load(zipped({"w/a.csv": WALK, "w/b.csv": WALK + "2,,\n", **litter}), "walks.zip")
    assert load.trajectories(made) == [("a", 2), ("b", 2)]
    assert load.rows(made, "file, line", "rejected_rows", "line") == [("walks.zip/w/b.csv", 4)]
    assert any("map.png" in note and "notes.txt" in note for note in made.notes)


def test_files_of_one_name_stay_apart_and_a_file_named_twice_is_read_once(load, tmp_path):
    first, second = load.write(WALK, "days/mon/walk.csv"), load.write(WALK, "days/tue/walk.csv")
    assert load.trajectories(load([tmp_path / "days", first])) == [("days/mon/walk", 2), ("days/tue/walk", 2)]
    assert load.trajectories(load([first, second])) == [("mon/walk", 2), ("tue/walk", 2)]


def test_an_archive_writes_nothing_outside(load, tmp_path):
    before = {tmp_path / "a.zip"}
    made = load(
        zipped({f"../../../../../../..{tmp_path}/up.csv": WALK, f"{tmp_path}/root.csv": WALK}), "a.zip"
    )
    assert made.trajectories == 2
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize("file", ["a.zip", "a.csv.gz"])
def test_what_unpacks_too_far_is_refused(load, monkeypatch, file):
    text = WALK + "\n" * 3_000_000
    packed = zipped({"a.csv": text}) if file == "a.zip" else gzip.compress(text.encode())
    monkeypatch.setattr(limits, "PACKING_RATIO_FROM", 1_000_000)
    assert "more than 300 times its size" in load.refusal(packed, file)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 500_000)
    assert "the limit of 0.5 MB" in load.refusal(packed, file)


def test_missing_things_are_named(load, tmp_path):
    assert "nowhere.csv does not exist" in load.refusal(tmp_path / "nowhere.csv")
    assert "no files" in load.refusal(tmp_path)
    assert ".dbf and .shx" in load.refusal(b"\0\0\x27\x0a", "alone.shp")
    assert "archive inside an archive" in load.refusal(zipped({"inner.zip": b""}), "a.zip")


def test_a_mat_file_that_unpacks_too_far_is_refused(load, tmp_path, monkeypatch):
    scipy.io.savemat(tmp_path / "a.mat", {"tracks": np.zeros((2, 200_000))}, do_compression=True)
    monkeypatch.setattr(limits, "PACKING_RATIO_FROM", 1_000_000)
    assert "times its size" in load.refusal(tmp_path / "a.mat")


def test_files_that_each_poll_a_fleet_share_their_ids(load, tmp_path):
    for poll in range(3):
        load.write(
            "id,t,x,y\n" + "".join(f"{bus},{60 * poll + bus},0,{poll}\n" for bus in (31, 7, 12)),
            f"{poll}.csv",
        )
    assert load.trajectories(load(tmp_path)) == [("12", 3), ("31", 3), ("7", 3)]
