"""Becomes one of a home's processes: `python -m wayfold.local.launch NAME`."""

import ctypes
import fcntl
import os
import shutil
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from wayfold.local.binaries import prefix
from wayfold.local.home import Home, cache_folder, server_account
from wayfold.version import PACKAGE, fingerprint

WORKER_PROCESSES = 2  # For trials and loads. One more is kept for previews and cuts.
CACHES_KEPT, CACHE_DAYS = 16, 14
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


def kernel_cache() -> Path:
    """Numba does not notice a change to a kernel that another file calls, so each version has its own cache."""
    folder = cache_folder() / "kernels" / fingerprint(PACKAGE / "methods")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def prune_kernel_caches(current: Path) -> None:
    """Remove the caches of versions that have not started lately. A worker that loses its own compiles again."""
    with suppress(OSError):  # Another service is pruning, or the cache is another user's.
        os.utime(current)
        used = sorted(((one.stat().st_mtime, one) for one in current.parent.iterdir()), reverse=True)
        for rank, (when, folder) in enumerate(used):
            if rank >= CACHES_KEPT or time.time() - when > CACHE_DAYS * 86400:
                shutil.rmtree(folder, ignore_errors=True)


def become(name: str, home: Home, *arguments: str) -> NoReturn:
    """Replace this process with the worker or the web app."""
    prune_kernel_caches(kernels := kernel_cache())
    environment = {"NUMBA_CACHE_DIR": str(kernels), **os.environ, "WAYFOLD_HOME": str(home.path)}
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
