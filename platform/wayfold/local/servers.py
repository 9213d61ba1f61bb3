"""Where the database and the broker are: named by the environment, or private to a home."""

import os
from dataclasses import dataclass, field

from wayfold.errors import WayfoldError
from wayfold.local.home import Home
from wayfold.store import roles

VARIABLES = ("WAYFOLD_DATABASE_URL", "WAYFOLD_READER_URL", "WAYFOLD_BROKER_URL")


@dataclass(frozen=True)
class Servers:
    database_url: str = field(repr=False)
    reader_url: str = field(repr=False)
    broker_url: str = field(repr=False)
    owner_url: str = field(repr=False)


def external() -> Servers | None:
    """The user's own servers, if the environment names them."""
    missing = [name for name in VARIABLES if not os.environ.get(name)]
    if len(missing) == len(VARIABLES):
        return None
    if missing:
        raise WayfoldError(
            f"To use your own servers, also set {' and '.join(missing)}. "
            f"To use private ones, unset {' and '.join(name for name in VARIABLES if name not in missing)}."
        )
    database, reader, broker = (os.environ[name] for name in VARIABLES)
    return Servers(database, reader, broker, os.environ.get("WAYFOLD_OWNER_URL") or database)


def private(home: Home) -> Servers:
    database, reader, owner = (
        f"postgresql://{role}:{home.secret(role)}@/{roles.DATABASE}?host={home.sockets}&port=5432"
        for role in (roles.APPLICATION, roles.READER, roles.OWNER)
    )
    return Servers(database, reader, f"redis+socket://{home.sockets}/valkey.sock", owner)


def configured() -> Servers:
    return external() or private(Home.locate())
