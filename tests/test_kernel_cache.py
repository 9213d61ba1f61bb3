import os
import subprocess
import sys
import time

from wayfold import kernel_cache


def test_kernels_are_cached_by_version_and_the_users_own_are_left_alone(tmp_path):
    (tmp_path / "own.py").write_text(
        "import numba\nimport numpy as np\nfrom wayfold.methods.cells import squared_distance\n"
        "squared_distance(np.zeros((3, 1)), 0, np.ones((3, 1)), 0)\n"
        "@numba.njit(cache=True)\ndef own(): return 1\nown()\n"
    )
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    subprocess.run(
        [sys.executable, tmp_path / "own.py"], env=environment | {"WAYFOLD_CACHE": tmp_path}, check=True
    )
    (ours,) = (tmp_path / "kernels" / kernel_cache.folder().name).rglob("*.nbi")
    (theirs,) = (tmp_path / "__pycache__").glob("*.nbi")
    assert "squared_distance" in ours.name
    assert "own" in theirs.name


def test_kernel_caches_that_are_old_or_too_many_are_pruned(tmp_path):
    def cache(name, days):
        (folder := tmp_path / name).mkdir()
        (folder / "kernel.nbc").touch()
        os.utime(folder, (when := time.time() - days * 86400, when))
        return folder

    current, recent, _ = cache("current", 90), cache("recent", 13), cache("old", 15)
    kernel_cache.prune(current)
    assert set(tmp_path.iterdir()) == {current, recent}
    newer = [cache(f"newer{number}", 1 + number / 100) for number in range(20)]
    kernel_cache.prune(current)
    assert set(tmp_path.iterdir()) == {current, *newer[:15]}
