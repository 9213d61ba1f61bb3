import os
import subprocess
from contextlib import contextmanager

import pytest

from tests.conftest import eventually, scratch_home
from tests.queueing.rig import Rig, worker
from wayfold import connect
from wayfold.client import Client


@contextmanager
def small_disk(path, megabytes):
    """Mount a disk of that size in memory, where this user may."""
    command = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=700", "tmpfs", path]
    mounted = os.geteuid() == 0 and subprocess.run(command, capture_output=True).returncode == 0
    try:
        yield mounted
    finally:
        if mounted:
            subprocess.run(["umount", "--lazy", path], check=True)


@pytest.fixture(scope="package")
def rig():
    """A home on a small disk, and a worker with two processes for trials and one for previews and cuts."""
    with scratch_home() as path, small_disk(path, 700):
        owner = connect(path)
        try:
            owner.start_servers()
            with worker(owner, 2, WAYFOLD_TIME_LIMIT="600", WAYFOLD_MEMORY_LIMIT_GB="1"):
                yield Rig(Client(path, serving=True))
        finally:
            owner.down()


@pytest.fixture
def all_processes(rig):
    """Wait for those that an earlier test ended."""
    eventually(lambda: len(rig.db.workers().processes) == 3, 300)
