"""The client's actions on backups."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Engine
from sqlalchemy.exc import NotSupportedError, ProgrammingError

from wayfold.client.session import Session
from wayfold.errors import WayfoldError
from wayfold.store import audit, schema
from wayfold.store.database import open_owner
lazy from wayfold.local import backups
lazy from wayfold.local.backups import Backup


class BackupActions(Session):
    def backup(self, path: str | Path | None = None, *, overwrite: bool = False) -> Backup:
        """Save everything in one file, while work goes on. In a folder, the file is named for the time."""
        target = Path(path or ".").expanduser()
        if target.is_dir():
            target /= f"backup-{datetime.now(UTC):%Y%m%d-%H%M%S}{backups.SUFFIX}"
        with self._owner() as owner, self.progress() as progress:
            saved = backups.save(owner, target, overwrite, progress)
            with owner.begin() as connection:
                audit.record(connection, self.actor, audit.Action.BACKUP, target.name, bytes=saved.bytes)
        return saved

    def restore_backup(self, path: str | Path, *, upgrade: bool = True) -> Backup:
        """Load a backup into a home or a database that was never used: all of it, or nothing."""
        source = Path(path).expanduser()
        backups.describe(source)  # A wrong path starts no server.
        try:
            with self._owner() as owner, owner.begin() as connection, self.progress() as progress:
                loaded = backups.load(connection, source, self.actor, progress)
                if upgrade:
                    schema.advance(connection, schema.needed_revision(), self.actor)
                schema.grant(connection, *self.servers.roles(self.actor))
        except (ProgrammingError, NotSupportedError) as error:
            raise WayfoldError(
                f"Nothing was restored: {str(error.orig).splitlines()[0]}. A restore needs what `wayfold upgrade` "
                "needs: PostGIS, both roles, and the owner's login in WAYFOLD_OWNER_URL if there is one."
            ) from None
        return loaded

    @contextmanager
    def _owner(self) -> Iterator[Engine]:
        """The database as its owner. One of the user's own may be at any schema."""
        if self._services:
            self._services.start_database(self._pool)
        owner = open_owner(self.servers.owner_url)
        try:
            yield owner
        finally:
            owner.dispose()
