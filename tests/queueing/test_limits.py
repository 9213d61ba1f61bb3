"""A run that exhausts something fails at once with its cause, and the next run is done."""

import os
import shutil

import psycopg
import pytest

from tests.queueing.conftest import small_disk
from tests.queueing.faults import actions

NO_MOUNT = "only a user who may mount a disk can fill one"


def assert_fails(rig, act, cause, **parameters):
    (run,) = rig.db.wait(rig.queue(act, **parameters))
    assert run.state == "failed" and cause in run.error
    assert actions(rig.db, run) == ["fail"]
    assert rig.db.run("ib", rig.dataset).state == "done"


@pytest.mark.parametrize(
    ("act", "parameters", "cause"),
    [
        ("ask_too_much", {}, "ran out of memory"),
        ("spill", {}, "The worker's disk is full"),
        ("grow", {}, "memory limit of 1 GB"),
        ("hang", {"late": 599.5}, "time limit of 600 s"),
    ],
)
def test_a_run_that_takes_too_much_fails(rig, act, parameters, cause):
    assert_fails(rig, act, cause, **parameters)


def test_a_run_fails_before_it_fills_a_private_servers_disk(rig):
    if not os.path.ismount(home := rig.db.home.path):
        pytest.skip(NO_MOUNT)
    with (ballast := rig.file()).open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(home).free - 240_000_000)
    try:
        assert_fails(rig, "flood", f"The disk that holds {home} is full")
    finally:
        ballast.unlink()


def test_a_run_fails_when_the_database_finds_its_disk_full(rig):
    (disk := rig.db.home.server_data / "small").mkdir()
    with small_disk(disk, 4) as mounted, psycopg.connect(rig.db.servers.owner_url, autocommit=True) as owner:
        if not mounted:
            pytest.skip(NO_MOUNT)
        shutil.chown(disk, disk.parent.owner())
        owner.execute(f"CREATE TABLESPACE small LOCATION '{disk}'")
        owner.execute("TRUNCATE wayfold.upload_pieces")
        owner.execute("ALTER TABLE wayfold.upload_pieces SET TABLESPACE small")
        assert_fails(rig, "flood", "The database's disk is full")
        owner.execute("ALTER TABLE wayfold.upload_pieces SET TABLESPACE pg_default")
        owner.execute("DROP TABLESPACE small")
