"""The client's actions on tokens, backups and the checking of runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Self

from sqlalchemy import Engine
from sqlalchemy.exc import NotSupportedError, ProgrammingError

from wayfold.client.runs import RunActions
from wayfold.client.session import name_of
from wayfold.errors import WayfoldError
from wayfold.runs import verification
from wayfold.runs.verification import Verification
from wayfold.store import audit, schema, tokens
from wayfold.store.database import open_owner
from wayfold.store.tokens import NewToken, Role, Token, TokenRequest
from wayfold.validation import validated

if TYPE_CHECKING:
    from wayfold.local.backups import Backup


class TeamActions(RunActions):
    def acting_as(self, actor: str) -> Self:
        """A client on the same connections whose changes are logged under another name."""
        other = copy(self)
        other.actor, other._pool, other._broker = actor, self._pool, self._broker
        return other

    def create_token(self, name: str, role: Role = "viewer", days: float | None = None) -> NewToken:
        """Make a token for the web app and the API. Its secret is in this answer and nowhere else."""
        asked = validated(TokenRequest, {"name": name, "role": role, "days": days})
        with self.engine.begin() as connection:
            return tokens.create(connection, self.actor, asked)

    def tokens(self) -> list[Token]:
        """Every named token, oldest first, the revoked and expired ones too."""
        with self.engine.connect() as connection:
            return tokens.listing(connection)

    def revoke_token(self, name: str) -> Token:
        """End a token at once, also in the browsers that signed in with it."""
        with self.engine.begin() as connection:
            return tokens.revoke(connection, self.actor, name_of(name))

    def verify(self, name: str, *, alone: bool = False, wait: bool = True) -> Verification:
        """Compute a run again on a worker and compare. Unless `alone`, also the runs that it builds on."""
        self._queue(
            lambda connection: verification.submit(connection, self.actor, name_of(name), alone), wait
        )
        return self.verification(name, alone=alone)

    def verification(self, name: str, *, alone: bool = False) -> Verification:
        """What the last `verify` of a run found, or how far it has come."""
        with self.engine.begin() as connection:
            return verification.standing(connection, name_of(name), alone)

    def report(self, name: str) -> str:
        """A finished run's map, scores and provenance as one HTML page that needs nothing else."""
        from wayfold.runs.report import render

        with self.engine.begin() as connection:
            return render(connection, name_of(name))

    def backup(self, path: str | Path | None = None, *, overwrite: bool = False) -> "Backup":
        """Save everything in one file, while work goes on. In a folder, the file is named for the time."""
        from wayfold.local import backups

        target = Path(path or ".").expanduser()
        if target.is_dir():
            target /= f"backup-{datetime.now(UTC):%Y%m%d-%H%M%S}{backups.SUFFIX}"
        with self._owner() as owner, self.progress() as progress:
            saved = backups.save(owner, target, overwrite, progress)
            with owner.begin() as connection:
                audit.record(connection, self.actor, audit.Action.BACKUP, target.name, bytes=saved.bytes)
        return saved

    def restore_backup(self, path: str | Path, *, upgrade: bool = True) -> "Backup":
        """Load a backup into a home or a database that was never used: all of it, or nothing."""
        from wayfold.local import backups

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
