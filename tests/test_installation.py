"""Wayfold as a user gets it: built from a git URL into an empty environment, and run far from the checkout."""

import json
import os
import subprocess
import sys
from urllib.request import Request, urlopen

import pytest

from tests.conftest import scratch_home


def test_the_demo_works_when_installed_from_git(pytestconfig, tmp_path):
    root = pytestconfig.rootpath
    if not (root / ".git").exists():
        pytest.skip("this is not a git checkout")
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    uv = (sys.executable, "-m", "uv")
    run(*uv, "venv", "--python", sys.executable, "env")
    run(
        *uv,
        "pip",
        "install",
        "--python",
        "env",
        "--constraint",
        root / "requirements.txt",
        f"git+{root.as_uri()}",
    )
    with scratch_home() as home:
        environment["WAYFOLD_HOME"] = str(home)
        demo = json.loads(run(tmp_path / "env/bin/wayfold", "demo", "--json"))
        assert {trial["state"] for trial in demo["runs"]} == {"done"}
        assert demo["runs"][0]["metrics"]["accuracy"] == 1
        site, token = demo["web_url"].split("/?token=")
        script = urlopen(Request(f"{site}/static/app.js", headers={"Authorization": f"Bearer {token}"}))
        assert len(script.read()) > 100_000
