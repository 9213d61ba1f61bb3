"""The schema's version: checking it, and migrating to the one that this code needs."""

import getpass
from pathlib import Path

from sqlalchemy import Connection, Engine, text
lazy from alembic import command
lazy from alembic.config import Config

from wayfold.errors import WayfoldError
from wayfold.store import audit
from wayfold.store.database import SCHEMA
from wayfold.version import PACKAGE


def migrations() -> Path:
    """The migrations: inside the package when it came from a wheel, else at the root of the checkout."""
    packaged = PACKAGE / "migrations"
    return packaged if packaged.is_dir() else PACKAGE.parents[1] / "migrations"


def needed_revision() -> str:
    """Each migration's file starts with its revision, so this needs no slow import of Alembic."""
    return max(path.name[:4] for path in (migrations() / "versions").glob("[0-9]*.py"))


def stored_revision(connection: Connection) -> str:
    """The database's revision; empty before the first migration."""
    if not connection.scalar(text("SELECT to_regclass('alembic_version') IS NOT NULL")):
        return ""
    return connection.scalar(text("SELECT version_num FROM alembic_version")) or ""


def is_behind(connection: Connection) -> bool:
    """Whether migrations are due. A schema that is newer than this code is refused."""
    stored, needed = stored_revision(connection), needed_revision()
    if stored > needed:
        raise WayfoldError(
            f"The database has schema {stored}, from a newer Wayfold than this one, which knows {needed}. "
            "Install the newer Wayfold."
        )
    return stored < needed


def require_current(connection: Connection) -> None:
    if is_behind(connection):
        raise WayfoldError(f"The database is not at schema {needed_revision()}. Run `wayfold upgrade`.")


def migrate(owner: Engine, application: str, reader: str, actor: str | None = None) -> None:
    """Apply the migrations and grant the two named roles their rights, in one transaction."""
    with owner.begin() as connection:
        advance(connection, needed_revision(), actor or getpass.getuser())
        grant(connection, application, reader)


def advance(connection: Connection, revision: str, actor: str) -> None:
    """Apply the migrations up to a revision. That is logged, unless they create the schema."""
    is_behind(connection)
    before = stored_revision(connection)
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(migrations()).replace("%", "%%"))
    command.upgrade(config, revision)
    if before not in ("", revision):
        audit.record(connection, actor, audit.Action.UPGRADE, "schema", before=before, after=revision)


def grant(connection: Connection, application: str, reader: str) -> None:
    quote = connection.dialect.identifier_preparer.quote_identifier
    grants = f"""
        GRANT USAGE ON SCHEMA analytics TO {quote(application)}, {quote(reader)};
        GRANT SELECT ON ALL TABLES IN SCHEMA analytics TO {quote(application)}, {quote(reader)};
        GRANT USAGE ON SCHEMA {SCHEMA} TO {quote(application)};
        GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA {SCHEMA} TO {quote(application)};
        GRANT SELECT ON ALL SEQUENCES IN SCHEMA {SCHEMA} TO {quote(application)};
    """
    if connection.scalar(text("SELECT current_user")) != application:
        grants += f"""
            REVOKE INSERT, UPDATE, DELETE ON audit_log, alembic_version FROM {quote(application)};
            GRANT INSERT (actor, action, subject, details) ON audit_log TO {quote(application)};
        """
    connection.exec_driver_sql(grants)
