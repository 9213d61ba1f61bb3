"""Bundles the browser code whenever Wayfold is built. `python hatch_build.py SCRIPT...` runs npm scripts."""

import asyncio
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).parent
OLDEST_NODE = 26


def has_node() -> bool:
    if not (shutil.which("node") and shutil.which("npm")):
        return False
    return int(subprocess.check_output(["node", "-p", "parseInt(process.versions.node)"])) >= OLDEST_NODE


def install_node() -> Path:
    """Node from conda-forge, for a machine with none or an older one. Returns the folder of its programs."""
    import rattler  # noqa: PLC0415  # Hatch reads every global of this module, even a lazy one.

    async def download(prefix: Path) -> None:
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], [f"nodejs >={OLDEST_NODE}"], virtual_packages=machine)
        await rattler.install(records, prefix, show_progress=False)

    programs = ROOT / f"build/node-{OLDEST_NODE}/bin"
    if not (programs / "npm").exists():
        asyncio.run(download(programs.parent))
    return programs


def run_scripts(*scripts: str) -> None:
    path = os.environ["PATH"] if has_node() else f"{install_node()}{os.pathsep}{os.environ['PATH']}"
    installed, lock = ROOT / "node_modules/.package-lock.json", ROOT / "package-lock.json"
    commands = [["run", "--silent", script] for script in scripts]
    if not installed.exists() or installed.stat().st_mtime < lock.stat().st_mtime:
        commands.insert(
            0, ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
        )
    for command in commands:
        subprocess.run(["npm", *command], cwd=ROOT, env=os.environ | {"PATH": path}, check=True)


class BrowserCode(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return [] if has_node() else ["py-rattler>=0.30,<0.31"]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        run_scripts("build")


if __name__ == "__main__":
    run_scripts(*sys.argv[1:])
