"""Files on their way from a browser to a worker, which share nothing but the database."""

from collections.abc import Sequence
from datetime import timedelta

from pydantic import Field
from sqlalchemy import Connection, func, select
from sqlalchemy.dialects.postgresql import insert

from wayfold.errors import NotFoundError, WayfoldError
from wayfold.records import Record
from wayfold.store.database import driver
from wayfold.store.tables.jobs import upload_pieces, uploads

PIECE_BYTES = 1 << 23
KEPT_FOR = timedelta(days=1)


class UploadedFile(Record):
    name: str = Field(min_length=1, max_length=1000, pattern=r"^[^\x00]*$")
    size: int = Field(ge=0)


class Upload(Record):
    id: int
    files: list[UploadedFile]
    piece_bytes: int = Field(
        PIECE_BYTES, description="Send the files, one after another, in pieces of this size"
    )

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)


def create(connection: Connection, files: Sequence[UploadedFile]) -> Upload:
    """Announce some files. Uploads that were abandoned go at the same time."""
    connection.execute(uploads.delete().where(uploads.c.created_at < func.now() - KEPT_FOR))
    new = uploads.insert().values(files=[file.model_dump() for file in files]).returning(uploads)
    return Upload.model_validate(connection.execute(new).one())


def find(connection: Connection, key: int) -> Upload:
    if row := 0 < key < 2**31 and connection.execute(uploads.select().where(uploads.c.id == key)).first():
        return Upload.model_validate(row)
    raise _gone()


def _gone() -> NotFoundError:
    return NotFoundError(
        "The upload is no longer there: it was loaded, discarded or left for a day. Upload it again."
    )


def put_piece(connection: Connection, key: int, number: int, data: bytes) -> None:
    """Store a piece. It may be sent again."""
    expected = min(find(connection, key).size - number * PIECE_BYTES, PIECE_BYTES)
    if number < 0 or not data or len(data) != expected:
        raise WayfoldError(
            f"Piece {number} has {len(data):,} bytes, which does not fit the sizes that were announced."
        )
    new = insert(upload_pieces).values(upload_id=key, number=number, data=data)
    connection.execute(new.on_conflict_do_update(upload_pieces.primary_key, set_={"data": new.excluded.data}))


def complete(connection: Connection, key: int) -> Upload:
    upload = find(connection, key)
    arrived = connection.scalar(select(func.count()).where(upload_pieces.c.upload_id == key))
    if arrived != -(-upload.size // PIECE_BYTES):
        raise WayfoldError("Part of the upload has not arrived. Upload it again.")
    return upload


def piece(connection: Connection, key: int, number: int) -> bytes:
    query = "SELECT data FROM upload_pieces WHERE upload_id = %s AND number = %s"
    if row := driver(connection).execute(query, (key, number), binary=True).fetchone():
        return bytes(row[0])
    raise _gone()


def discard(connection: Connection, key: int) -> None:
    connection.execute(uploads.delete().where(uploads.c.id == key))
