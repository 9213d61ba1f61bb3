"""The programs that stand for a team's own servers. `python -m tests.deployment.programs` installs them."""

import asyncio
import os

import pytest

from wayfold.settings import cache_folder

# They need different versions of some libraries, so each set has its own folder.
SETS = {
    "postgres-15": ["postgresql 15.*", "postgis", "redis-server"],
    "rabbitmq": ["rabbitmq-server 4.2.*", "docker-compose"],
}


def folder(name):
    return cache_folder() / "tests" / name


def require(name):
    if not (folder(name) / "installed").exists():
        pytest.skip("`python -m tests.deployment.programs` has not installed the servers")
    return folder(name)


async def install(name):
    import rattler

    downloads = cache_folder() / "downloads"
    records = await rattler.solve(
        ["conda-forge"],
        SETS[name],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, folder(name), cache_dir=downloads / "packages", show_progress=False)
    (folder(name) / "installed").touch()


if __name__ == "__main__":
    os.umask(0o022)
    for missing in (name for name in SETS if not (folder(name) / "installed").exists()):
        asyncio.run(install(missing))
