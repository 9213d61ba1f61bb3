"""Backups: a zip archive with a manifest and each table's rows.

It holds no SQL and needs none of PostgreSQL's programs, so it moves freely between private and other servers.
"""

import zlib
from datetime import UTC, datetime
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import psycopg
from pydantic import Field, ValidationError
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import IntegrityError

from wayfold.errors import WayfoldError
from wayfold.files.targets import whole
from wayfold.progress import Progress, silent
from wayfold.records import Record
from wayfold.store import audit, schema, snapshots
from wayfold.store.snapshots import StoredTable
from wayfold.version import code_version

SUFFIX = ".wayfold"
MANIFEST = "wayfold.json"
DAMAGE = (
    BadZipFile,
    KeyError,
    EOFError,
    zlib.error,
    ValidationError,
    psycopg.DataError,
    psycopg.IntegrityError,
    IntegrityError,
)


class Summary(Record):
    revision: str = Field(pattern=r"^\d{4}$", description="The version of the schema")
    code_version: str
    created_at: datetime
    datasets: int
    runs: int


class Manifest(Summary):
    tables: list[StoredTable]


class Backup(Summary):
    path: str
    bytes: int


def save(engine: Engine, path: Path, overwrite: bool = False, progress: Progress = silent) -> Backup:
    """Write the database as it is at one moment. Only the file's owner can read it."""
    with snapshots.frozen(engine) as connection:
        if not (revision := schema.stored_revision(connection)):
            raise WayfoldError(
                "This database holds nothing of Wayfold's to back up. Check WAYFOLD_DATABASE_URL."
            )
        manifest = Manifest(
            revision=revision,
            code_version=code_version(),
            created_at=datetime.now(UTC),
            tables=snapshots.tables(connection),
            **snapshots.contents(connection),
        )
        total, done = sum(table.size for table in manifest.tables), 0
        with whole(path, overwrite) as draft:
            draft.touch(0o600)
            with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                archive.writestr(MANIFEST, manifest.model_dump_json())
                for table in manifest.tables:
                    end = done + table.size
                    with archive.open(_member(table), "w", force_zip64=True) as file:
                        for piece in snapshots.read(connection, table):
                            done = min(done + file.write(piece), end)
                            progress("Saving", done / total)
                    done = end
    return _described(manifest, path)


def describe(path: Path) -> Backup:
    """What a backup holds. One that this Wayfold could not restore is refused."""
    try:
        with ZipFile(path) as archive:
            manifest = Manifest.model_validate_json(archive.read(MANIFEST))
    except OSError as error:
        raise WayfoldError(f"{path} cannot be read: {error.strerror}. Give the path of a backup.") from None
    except DAMAGE:
        raise WayfoldError(
            f"{path} is not a whole backup. Give a file that `wayfold backup` wrote."
        ) from None
    if manifest.revision > schema.needed_revision():
        raise WayfoldError(
            f"{path} has schema {manifest.revision}, from a newer Wayfold than this one, which knows "
            f"{schema.needed_revision()}. Install the newer Wayfold."
        )
    return _described(manifest, path)


def load(connection: Connection, path: Path, actor: str, progress: Progress = silent) -> Backup:
    """Fill an unused database, as its owner and in the caller's transaction. It then has the backup's schema."""
    backup = describe(path)
    if not snapshots.is_unused(connection):
        raise WayfoldError(
            "This database is in use, and a restore never replaces data or an audit log. "
            "Set WAYFOLD_HOME to a new folder, or name an empty database of your own, and restore there."
        )
    try:
        with ZipFile(path) as archive, snapshots.rebuilt(connection, backup.revision, actor) as empty:
            saved = {
                table.name: table for table in Manifest.model_validate_json(archive.read(MANIFEST)).tables
            }
            total, done = sum(member.file_size for member in archive.infolist()), 0
            for table in (saved[one.name] for one in empty):
                with archive.open(_member(table)) as file:
                    for size in snapshots.write(connection, table, file):
                        done += size
                        progress("Restoring", done / total)
    except DAMAGE as error:
        cause = str(getattr(error, "orig", error)).splitlines()[:1]
        raise WayfoldError(
            f"{path} is damaged, so nothing was restored: {''.join(cause)}. Use another copy of it."
        ) from None
    audit.record(connection, actor, audit.Action.RECOVER, path.name, saved_at=backup.created_at.isoformat())
    return backup


def _member(table: StoredTable) -> str:
    return f"tables/{table.name}.copy"


def _described(manifest: Manifest, path: Path) -> Backup:
    return Backup(**manifest.model_dump(exclude={"tables"}), path=str(path), bytes=path.stat().st_size)
