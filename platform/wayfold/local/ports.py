"""Where the web app listens: by default on the loopback interface."""

import errno
import os
import socket
from contextlib import suppress
from urllib.parse import SplitResult, urlsplit

from wayfold.errors import WayfoldError
from wayfold.local.home import Home

HOST = "127.0.0.1"
FIRST_PORT = 8470


def listen(port: int, host: str = HOST) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.getaddrinfo(host, port, family)
        return socket.create_server((host, port), family=family)
    except (OSError, UnicodeError) as error:
        if isinstance(error, socket.gaierror | UnicodeError) or error.errno == errno.EADDRNOTAVAIL:
            raise WayfoldError(
                f"Cannot listen on {host!r}, which is no address of this machine. "
                "Give --host one that is, or 0.0.0.0 for all of them."
            ) from None
        reason = "another program has taken it" if error.errno == errno.EADDRINUSE else error.strerror
        raise WayfoldError(f"Cannot listen on port {port}: {reason}. Choose another with --port.") from None


def listen_for(home: Home) -> socket.socket:
    """Take a home's port, or another if that was taken meanwhile, and note that this process has it."""
    while True:
        port = free_port(home.port)
        with suppress(WayfoldError):
            listener = listen(port)
            break
    if port != home.port:
        home.remember_port(port)
    (home.path / "web.pid").write_text(str(os.getpid()))
    return listener


def is_held_by(home: Home, pid: int | None) -> bool:
    """Whether that process listens on the home's port. If not, another program may, and must not get the token."""
    note = home.path / "web.pid"
    return note.exists() and note.read_text() == str(pid)


def is_private(host: str) -> bool:
    return host in (HOST, "localhost")


def public_address(url: str) -> SplitResult:
    """The address at which a proxy offers the web app."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if (
            parts.scheme in ("http", "https")
            and parts.hostname
            and url.rstrip("/").endswith(f"//{parts.netloc}")
        ):
            return parts
    raise WayfoldError(
        f"The public address is {url!r}. Give one like https://wayfold.example.org, with no path."
    )


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def free_port(preferred: int | None) -> int:
    """The preferred port if it is free, so that saved links keep working, or else the first free one."""
    for port in (preferred or FIRST_PORT, *range(FIRST_PORT, FIRST_PORT + 100), 0):
        try:
            with socket.create_server((HOST, port)) as server:
                return int(server.getsockname()[1])
        except OSError:
            continue
    raise WayfoldError("No port is free on this machine. Close a program that holds many, and try again.")


def address(port: int, token: str) -> str:
    return f"http://{HOST}:{port}/?token={token}"
