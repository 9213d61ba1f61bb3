"""The private PostgreSQL's data folder."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from wayfold.errors import WayfoldError
from wayfold.local.binaries import POSTGRES_MAJOR, prefix
from wayfold.local.home import Home, server_account
from wayfold.local.launch import server_environment
from wayfold.store import roles


def require_reachable(folder: Path, variable: str) -> None:
    """Refuse a folder that the server account could not get to."""
    if (account := server_account()) is None:
        return
    for parent in filter(Path.exists, folder.parents):
        status = parent.stat()
        if not status.st_mode & 0o001 and status.st_uid != account.pw_uid:
            raise WayfoldError(
                f"PostgreSQL refuses to run as root, so it runs as {account.pw_name}, who may not enter {parent}. "
                f"Set {variable} to a folder outside it, such as one under /var/lib, or run Wayfold as another user."
            )


def initialise(home: Home) -> None:
    """Create the data folder, whole or not at all, unless it is there."""
    if home.cluster.exists():
        major = (home.cluster / "PG_VERSION").read_text().strip()
        if major != POSTGRES_MAJOR:
            raise WayfoldError(
                f"{home.path} holds data from PostgreSQL {major}, and this Wayfold runs {POSTGRES_MAJOR}. "
                "Open it with the Wayfold that made it, or set WAYFOLD_HOME to another folder."
            )
        return
    draft, password = home.server_data / "draft", home.server_data / "password"
    shutil.rmtree(draft, ignore_errors=True)
    account = server_account()
    password.write_text(home.secret(roles.OWNER))
    os.chown(password, account.pw_uid if account else -1, -1)
    try:
        done = subprocess.run(
            [
                *(
                    prefix() / "bin/initdb",
                    "-D",
                    draft,
                    "-U",
                    roles.OWNER,
                    "-E",
                    "UTF8",
                    f"--pwfile={password}",
                ),
                *("--locale-provider=builtin", "--locale=C", "--builtin-locale=C.UTF-8"),
                *("--auth-local=scram-sha-256", "--auth-host=reject"),
            ],
            cwd=home.server_data,
            env=server_environment(home),
            user=account and account.pw_uid,
            group=account and account.pw_gid,
            extra_groups=[] if account else None,
            capture_output=True,
            text=True,
        )
    finally:
        password.unlink()
    if done.returncode:
        raise WayfoldError(f"PostgreSQL could not create its data in {home.path}: {done.stderr.strip()}")
    draft.rename(home.cluster)


def clear_stale_locks(home: Home) -> None:
    """Remove the lock files of a PostgreSQL that is gone.

    It does so itself only if their process id is unused. After a reboot another program may have it.
    """
    for lock in (home.cluster / "postmaster.pid", *home.sockets.glob(".s.PGSQL.*.lock")):
        with suppress(FileNotFoundError):
            pid = lock.read_bytes().partition(b"\n")[0].lstrip(b"-")
            command = _command_of(int(pid)) if pid.isdigit() else b""
            if bytes(home.cluster) not in command:
                lock.unlink()


def _command_of(pid: int) -> bytes:
    """Empty if there is no such process."""
    if sys.platform != "linux":
        return subprocess.run(["ps", "-ww", "-o", "command=", "-p", str(pid)], capture_output=True).stdout
    try:
        return Path(f"/proc/{pid}/cmdline").read_bytes()
    except FileNotFoundError, ProcessLookupError:
        return b""
