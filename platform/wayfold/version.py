"""Which code this is."""

import hashlib
import os
from functools import cache
from importlib.metadata import version
from pathlib import Path

PACKAGE = Path(__file__).parent
# Only a wheel has the migrations inside the package. The others would only take time to search.
NOT_SOURCE = {"migrations", "__pycache__", "frontend", "static"}


def fingerprint(folder: Path) -> str:
    """A short hash of the Python source under a folder."""
    digest = hashlib.sha256()
    for root, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - NOT_SOURCE)
        for name in sorted(name for name in names if name.endswith(".py")):
            digest.update(Path(root, name).read_bytes())
    return digest.hexdigest()[:10]


@cache
def code_version() -> str:
    """The release and a hash of the source, which tells apart the commits of one release."""
    return f"{version('wayfold')}+{fingerprint(PACKAGE)}"
