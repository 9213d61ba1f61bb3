"""Where the database and the broker are: named by the environment, or private to a home."""

import os
from dataclasses import dataclass, field

from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict

from wayfold.errors import WayfoldError
from wayfold.local.home import Home
from wayfold.store import roles

VARIABLES = ("WAYFOLD_DATABASE_URL", "WAYFOLD_READER_URL", "WAYFOLD_BROKER_URL")
BROKERS = ("redis://", "rediss://", "redis+socket://", "amqp://", "amqps://")


@dataclass(frozen=True)
class Servers:
    database_url: str = field(repr=False)
    reader_url: str = field(repr=False)
    broker_url: str = field(repr=False)
    owner_url: str = field(repr=False)

    def roles(self, default: str) -> tuple[str, str]:
        """The application's role and the reader's. `default` stands in where an address names no user."""
        application, reader = (
            str(conninfo_to_dict(url).get("user", default)) for url in (self.database_url, self.reader_url)
        )
        return application, reader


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
    owner = os.environ.get("WAYFOLD_OWNER_URL") or database
    for name, url in {"DATABASE": database, "READER": reader, "OWNER": owner}.items():
        try:
            conninfo_to_dict(url)
        except ProgrammingError:
            raise WayfoldError(
                f"WAYFOLD_{name}_URL must look like postgresql://user:password@host/database."
            ) from None
    if not broker.startswith(BROKERS):
        raise WayfoldError(f"WAYFOLD_BROKER_URL must start with one of {', '.join(BROKERS)}.")
    return Servers(database, reader, broker, owner)


def private(home: Home) -> Servers:
    database, reader, owner = (
        f"postgresql://{role}:{home.secret(role)}@/{roles.DATABASE}?host={home.sockets}&port=5432"
        for role in (roles.APPLICATION, roles.READER, roles.OWNER)
    )
    return Servers(database, reader, f"redis+socket://{home.sockets}/valkey.sock", owner)


def configured() -> Servers:
    return external() or private(Home.locate())
