"""A home: the folder that holds one installation's data, secrets and sockets."""

import hashlib
import json
import os
import pwd
import re
import secrets
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from wayfold.errors import WayfoldError

LONGEST_SOCKET_FOLDER = 75  # A socket's whole path holds about 100 bytes.


def server_account() -> pwd.struct_passwd | None:
    """Whom PostgreSQL and Valkey run as when Wayfold is root, which PostgreSQL refuses to be."""
    if os.geteuid() != 0:
        return None
    try:
        return pwd.getpwnam("wayfold")
    except KeyError:
        return pwd.getpwnam("nobody")


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def locate(cls, path: str | Path | None = None) -> Home:
        default = "/var/lib/wayfold" if os.geteuid() == 0 else platformdirs.user_data_dir("wayfold")
        return cls(Path(path or os.environ.get("WAYFOLD_HOME") or default).expanduser().resolve())

    @property
    def server_data(self) -> Path:
        return self.path / "servers"

    @property
    def cluster(self) -> Path:
        return self.server_data / "postgres"

    @property
    def runtime(self) -> Path:
        """The folder for sockets: in the home if its path is short and plain, else a private one in /tmp."""
        if re.fullmatch(rf"[\w./-]{{1,{LONGEST_SOCKET_FOLDER - 4}}}", str(self.path), re.ASCII):
            return self.path / "run"
        return Path("/tmp") / f"wayfold-{hashlib.sha256(bytes(self.path)).hexdigest()[:16]}"

    @property
    def sockets(self) -> Path:
        return self.runtime / "servers"

    @property
    def backups(self) -> Path:
        return self.path / "backups"

    def log(self, service: str) -> Path:
        return self.path / "logs" / f"{service}.log"

    def create(self) -> None:
        """Make the folders. Nobody else can read them; the server account can reach its own."""
        account = server_account()
        passable = 0o711 if account else 0o700
        try:
            for parent in reversed(self.path.parents):
                if not parent.exists():
                    _folder(parent, passable, os.geteuid())
            self.path.mkdir(passable, exist_ok=True)
            if account:
                self.path.chmod(self.path.stat().st_mode | 0o011)
            _folder(self.runtime, passable, os.geteuid())
            _folder(self.path / "logs", 0o700, os.geteuid())
            for folder in (self.server_data, self.sockets):
                _folder(folder, 0o700, account.pw_uid if account else os.geteuid())
        except OSError as error:
            raise WayfoldError(
                f"Cannot use {error.filename}: {error.strerror}. Set WAYFOLD_HOME to a folder that you own."
            ) from None

    def secret(self, name: str) -> str:
        """A random password or token, made the first time that it is asked for."""
        path = self.path / "secrets" / name
        if not path.exists():
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            draft = path.with_name(f"{name}.{secrets.token_hex(4)}")
            draft.touch(0o600)
            with draft.open("w") as file:
                file.write(secrets.token_hex(24))
                file.flush()
                os.fsync(file.fileno())  # A power cut must not leave an empty secret.
            try:
                path.hardlink_to(draft)  # Fails, rather than replaces, if another command was first.
            except FileExistsError:
                pass
            finally:
                draft.unlink()
        return path.read_text()

    @property
    def port(self) -> int | None:
        """The port that the web app last used."""
        try:
            return int(json.loads((self.path / "web.json").read_text())["port"])
        except FileNotFoundError, ValueError:  # A power cut may have left it empty.
            return None

    def remember_port(self, port: int) -> None:
        (self.path / "web.json").write_text(json.dumps({"port": port}))


def _folder(path: Path, mode: int, owner: int) -> None:
    path.mkdir(mode, exist_ok=True)
    status = path.lstat()
    if status.st_uid not in (owner, os.geteuid()):
        raise PermissionError(0, "it belongs to another user", str(path))
    path.chmod(mode)
    if status.st_uid != owner:
        os.chown(path, owner, -1)
