"""Starting, asking and stopping a home's supervisor."""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPException
from typing import Any
from xmlrpc.client import Fault, ServerProxy

from filelock import FileLock
from supervisor.xmlrpc import Faults, SupervisorTransport

from wayfold.errors import WayfoldError
from wayfold.local.home import Home
from wayfold.version import code_version

LAUNCH = [sys.executable, "-P", "-m", "wayfold.local.launch"]


class Supervisor:
    def __init__(self, home: Home) -> None:
        self.home = home
        self._socket = home.runtime / "supervisor.sock"

    def _call(self, method: str, *arguments: Any) -> Any:
        transport = SupervisorTransport(serverurl=f"unix://{self._socket}")
        with ServerProxy("http://localhost", transport) as proxy:
            return getattr(proxy.supervisor, method)(*arguments)

    def version(self) -> str | None:
        """The version of Wayfold that started the supervisor, or None if none is running."""
        try:
            return str(self._call("getIdentification"))
        except OSError, HTTPException, Fault:
            return None

    def pids(self) -> dict[str, int]:
        """The services that are running or starting."""
        try:
            return {one["name"]: one["pid"] for one in self._call("getAllProcessInfo") if one["pid"]}
        except OSError, HTTPException, Fault:
            return {}

    def launch(self) -> None:
        environment = os.environ | {
            "WAYFOLD_HOME": str(self.home.path),
            "WAYFOLD_CODE_VERSION": code_version(),
            "WAYFOLD_SUPERVISOR_SOCKET": str(self._socket),
            "WAYFOLD_LAUNCH": shlex.join(LAUNCH),
        }
        with self.home.log("supervisor").open("a") as log:
            subprocess.run(
                [*LAUNCH, "supervisor"],
                cwd=self.home.path,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                check=True,
            )
        self.wait_for("supervisor", lambda: self.version() is not None, seconds=30)

    def start(self, service: str) -> None:
        try:
            self._call("startProcess", service, False)
        except Fault as fault:
            if fault.faultCode != Faults.ALREADY_STARTED:
                raise

    def stop(self, service: str) -> None:
        with suppress(Fault):  # It was not running.
            self._call("stopProcess", service)

    def shut_down(self) -> None:
        """Stop every service and the supervisor, and wait until they are gone."""
        if self.version():
            for service in ("web", "worker", "valkey", "postgres"):
                self.stop(service)
            self._call("shutdown")
            with FileLock(self.home.path / "supervisor.lock", mode=0o600):
                pass

    def wait_for(self, service: str, is_ready: Callable[[], bool], seconds: float = 300) -> None:
        """Wait until a service is ready. If it keeps dying or takes too long, show the end of its log."""
        deadline, lives = time.monotonic() + seconds, set()
        while not is_ready():
            lives.add(self.pids().get(service))
            if time.monotonic() > deadline or len(lives - {None}) > 3:
                log = self.home.log(service)
                ending = "\n".join(log.read_text(errors="replace").splitlines()[-8:])
                if service != "supervisor":
                    self.stop(service)
                raise WayfoldError(f"The {service} service did not start. Its log, {log}, ends:\n{ending}")
            time.sleep(0.05)
