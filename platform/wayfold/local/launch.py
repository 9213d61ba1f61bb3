"""Becomes one of a home's processes: `python -m wayfold.local.launch NAME`."""

import ctypes
import fcntl
import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from wayfold import kernel_cache
from wayfold.local.binaries import prefix
from wayfold.local.home import Home, server_account

WORKER_PROCESSES = 2  # For trials and loads. One more is kept for previews and cuts.
PR_SET_PDEATHSIG = 1
POSTGRES_SETTINGS = {
    "listen_addresses": "",
    "unix_socket_permissions": "0700",
    "shared_buffers": "512MB",
    "work_mem": "32MB",
    "max_wal_size": "4GB",
    "wal_level": "minimal",
    "max_wal_senders": "0",
    "random_page_cost": "1.1",
    "timezone": "UTC",
    "jit": "off",
}


def server_environment(home: Home) -> dict[str, str]:
    return {
        "HOME": str(home.server_data),
        "PROJ_DATA": str(prefix() / "share/proj"),
        "PROJ_NETWORK": "OFF",
        "LC_ALL": "C",
    }


def become(name: str, home: Home, *arguments: str) -> NoReturn:
    """Replace this process with the worker or the web app."""
    kernel_cache.prune(kernel_cache.folder())
    environment = {**os.environ, "WAYFOLD_HOME": str(home.path)}
    module = {"worker": "wayfold_workers", "web": "wayfold.web"}[name]
    sys.stdout.flush()
    os.execve(sys.executable, [sys.executable, "-P", "-m", module, *arguments], environment)


def _become_server(name: str, home: Home) -> NoReturn:
    if name == "postgres":
        settings = [f"--{key}={value}" for key, value in POSTGRES_SETTINGS.items()]
        command = [
            str(prefix() / "bin/postgres"),
            "-D",
            str(home.cluster),
            "-k",
            str(home.sockets),
            *settings,
        ]
    else:
        command = [str(prefix() / "bin/valkey-server"), "--port", "0", "--save", "", "--appendonly", "no"]
        command += ["--unixsocket", str(home.sockets / "valkey.sock"), "--unixsocketperm", "700"]
    environment = server_environment(home)
    os.chdir(home.server_data)
    if account := server_account():
        os.setgroups([])
        os.setgid(account.pw_gid)
        os.setuid(account.pw_uid)
    die_with_parent(signal.SIGINT)
    os.execve(command[0], command, environment)


def _become_supervisor(home: Home) -> NoReturn:
    lock = os.open(home.path / "supervisor.lock", os.O_CREAT | os.O_RDWR, 0o600)
    fcntl.flock(lock, fcntl.LOCK_EX)
    os.set_inheritable(lock, True)
    if os.fork():  # Leaves the caller no child to wait for.
        os._exit(0)
    configuration = Path(__file__).with_name("supervisord.conf")
    os.execv(sys.executable, [sys.executable, "-P", "-m", "supervisor.supervisord", "-c", str(configuration)])


def die_with_parent(with_signal: signal.Signals) -> None:
    """A killed supervisor must leave no orphan that holds the data or the port against its successor."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, int(with_signal))


def main(name: str) -> NoReturn:
    home = Home.locate()
    if name == "supervisor":
        _become_supervisor(home)
    if name in ("postgres", "valkey"):
        _become_server(name, home)
    die_with_parent(signal.SIGKILL)
    become(name, home, *([str(WORKER_PROCESSES)] if name == "worker" else []))


if __name__ == "__main__":
    main(sys.argv[1])
