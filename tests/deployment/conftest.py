"""The services of docker/compose.yaml as plain processes on free ports, with PostgreSQL 15 for its database."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.conftest import Command, eventually, scratch_home
from tests.deployment import programs
from wayfold.local import binaries
from wayfold.local.home import server_account

DOCKER = Path(__file__).parents[2] / "docker"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def configuration(folder):
    """What `docker compose config` makes of a copy of docker/."""
    compose = programs.require("rabbitmq") / "bin/docker-compose"
    command = [compose, "--file", folder / "compose.yaml", "config", "--format", "json"]
    return subprocess.run(command, env={"HOME": str(folder)}, capture_output=True, text=True)


@pytest.fixture(scope="package")
def services(tmp_path_factory):
    folder = shutil.copytree(
        DOCKER, tmp_path_factory.mktemp("compose") / "docker", ignore=lambda *_: [".env"]
    )
    subprocess.run([folder / "passwords.sh"], check=True)
    done = configuration(folder)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


class Deployment:
    def __init__(self, services, path):
        self.path, self.postgres = path, programs.require("postgres-15")
        self.ports = {name: free_port() for name in ("database", "broker", "web")}
        text = json.dumps(services).replace("8470", str(self.ports["web"]))
        for name, usual in (("database", 5432), ("broker", 6379)):
            text = text.replace(f"@{name}:{usual}/", f"@127.0.0.1:{self.ports[name]}/")
        self.services = json.loads(text.replace('"0.0.0.0"', '"127.0.0.1"'))
        folders = [
            Path(sys.executable).parent,
            self.postgres / "bin",
            binaries.prefix() / "bin",
            os.environ["PATH"],
        ]
        self.environment = os.environ | {
            "PATH": os.pathsep.join(map(str, folders)),
            "PGPORT": str(self.ports["database"]),
            "PROJ_DATA": str(self.postgres / "share/proj"),
        }
        account = server_account()
        os.chown(path, account.pw_uid if account else -1, -1)
        self.unprivileged = {"user": account and account.pw_uid, "cwd": path}

    def options(self, service, **changes):
        """Each service has a home of its own, as containers share no disk."""
        own = self.services[service]["environment"] | {"WAYFOLD_HOME": str(self.path / service)}
        return {"env": self.environment | own | changes}

    def run(self, service, *command, **options):
        done = subprocess.run(command, capture_output=True, text=True, **self.options(service) | options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    @contextmanager
    def process(self, name, command, stop=signal.SIGTERM, **options):
        with (self.path / f"{name}.log").open("w") as log:
            process = subprocess.Popen(command, stdout=log, stderr=log, **options)
        try:
            yield process
        finally:
            process.send_signal(stop)
            process.wait(60)

    @contextmanager
    def up(self, service, *arguments, check=(), **options):
        """Run a service's own command until its own health check passes."""
        described, options = self.services[service], self.options(service) | options
        stop = signal.Signals[described.get("stop_signal", "SIGINT" if service == "database" else "SIGTERM")]
        _, program, *rest = described["healthcheck"]["test"]

        log = self.path / f"{service}.log"

        def is_healthy():
            assert process.poll() is None, log.read_text()
            if service == "worker" and "ready" not in log.read_text():
                return False  # Its check is a whole command, which would slow the start.
            return not subprocess.run([program, *check, *rest], capture_output=True, **options).returncode

        with self.process(service, [*described["command"], *arguments], stop, **options) as process:
            eventually(is_healthy, 300)
            yield process

    def command(self, **changes):
        """`wayfold` on a member's own machine."""
        return Command(self.path / "member", **self.services["worker"]["environment"] | changes)


@pytest.fixture(scope="package")
def deployment(services):
    """The database, with the roles that its first start makes, and migrated by one that is no superuser."""
    with scratch_home() as path, ExitStack() as running:
        own = Deployment(services, path)
        data, login = path / "data", ("-h", path, "-U", "postgres")
        initdb = ("initdb", "-D", data, "-U", "postgres", "--no-sync", "--auth-host=scram-sha-256")
        own.run("database", *initdb, "--auth-local=trust", **own.unprivileged)
        running.enter_context(
            own.up("database", "-D", data, "-k", path, "-h", "127.0.0.1", **own.unprivileged)
        )
        own.run("database", "psql", *login, "--no-psqlrc", "--file", DOCKER / "database/wayfold.sql")
        own.run("migrate", *services["migrate"]["command"])
        yield own
