"""Which code this is."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

PACKAGE = Path(__file__).parent


def fingerprint(folder: Path) -> str:
    """A short hash of the Python source under a folder."""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*.py")):
        if "migrations" not in path.relative_to(folder).parts:  # Only a wheel has them inside the package.
            digest.update(path.read_bytes())
    return digest.hexdigest()[:10]


@cache
def code_version() -> str:
    """The release and a hash of the source, which tells apart the commits of one release."""
    return f"{version('wayfold')}+{fingerprint(PACKAGE)}"
