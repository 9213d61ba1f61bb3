"""Installing PostgreSQL, PostGIS and Valkey from conda-forge, with no root and no Docker."""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
lazy import rattler

from wayfold.errors import WayfoldError
from wayfold.settings import cache_folder

POSTGRES_MAJOR = "18"
PACKAGES = (f"postgresql {POSTGRES_MAJOR}.*", "postgis 3.6.*", "valkey-server 9.*")


def prefix() -> Path:
    return cache_folder() / f"postgres-{POSTGRES_MAJOR}"


def install(say: Callable[[str], None]) -> None:
    """Download the servers, unless they are there."""
    done = prefix() / "installed"
    if done.exists():
        return
    say("Installing PostgreSQL, PostGIS and Valkey (about 100 MB, once)")
    umask = os.umask(0o022)  # The server account must be able to run them.
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        with FileLock(cache_folder() / "install.lock"):
            if not done.exists():
                asyncio.run(_download())
                done.touch()
    except Exception as error:  # Rattler's errors share no base class.
        raise WayfoldError(
            f"Could not install the servers from conda-forge into {prefix()}: {error}. Check the network, "
            "or set WAYFOLD_CACHE to a folder that you can write to."
        ) from None
    finally:
        os.umask(umask)


async def _download() -> None:
    downloads = cache_folder() / "downloads"
    records = await rattler.solve(
        ["conda-forge"],
        PACKAGES,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix(), cache_dir=downloads / "packages", show_progress=False)


if __name__ == "__main__":
    install(print)
