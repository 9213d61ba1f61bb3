"""The web app's port on the loopback interface."""

import errno
import socket

from wayfold.errors import WayfoldError

HOST = "127.0.0.1"
FIRST_PORT = 8470


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        reason = "another program has taken it" if error.errno == errno.EADDRINUSE else error.strerror
        raise WayfoldError(f"Cannot listen on port {port}: {reason}. Choose another with --port.") from None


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
