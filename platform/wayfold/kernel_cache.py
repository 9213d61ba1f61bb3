"""Where compiled kernels are kept.

Numba does not notice a change to a kernel that another file calls, so each version of the kernels has its own folder.
"""

import os
import shutil
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from wayfold.settings import cache_folder
from wayfold.version import PACKAGE, fingerprint

VERSIONS_KEPT, DAYS_KEPT = 16, 14


@cache
def folder() -> Path:
    return cache_folder() / "kernels" / (fingerprint(PACKAGE / "methods") + fingerprint(PACKAGE / "tracks"))


def prune(current: Path) -> None:
    """Remove the folders of versions that have not started lately. A process that loses its own compiles again."""
    with suppress(OSError):  # Another service is pruning, or the cache is another user's.
        current.mkdir(parents=True, exist_ok=True)
        os.utime(current)
        used = sorted(((one.stat().st_mtime, one) for one in current.parent.iterdir()), reverse=True)
        for rank, (when, one) in enumerate(used):
            if rank >= VERSIONS_KEPT or time.time() - when > DAYS_KEPT * 86400:
                shutil.rmtree(one, ignore_errors=True)
