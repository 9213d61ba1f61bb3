"""Accepting an upload or a job. What can be refused at once is, before a worker hears of it."""

from collections.abc import Sequence

from sqlalchemy import Connection

from wayfold.datasets.options import require_valid_name
from wayfold.datasets.requests import ApplyRecipe, LoadUpload, PreviewUpload, Request
from wayfold.errors import WayfoldError
from wayfold.files import limits
from wayfold.store import audit, datasets, jobs, uploads, versions
from wayfold.store.audit import Action
from wayfold.store.jobs import Job
from wayfold.store.uploads import Upload, UploadedFile


def upload(connection: Connection, actor: str, files: Sequence[UploadedFile]) -> Upload:
    size = sum(file.size for file in files)
    if size > limits.UPLOAD_BYTES or len(files) > limits.UPLOAD_FILES:
        raise WayfoldError(
            f"This upload has {limits.size_in_words(size)} in {len(files):,} files, and the limit is "
            f"{limits.size_in_words(limits.UPLOAD_BYTES)} in {limits.UPLOAD_FILES:,}. Pack it in a zip archive, "
            "or load it with `wayfold ingest`."
        )
    made = uploads.create(connection, files)
    audit.record(connection, actor, Action.UPLOAD, f"upload {made.id}", files=len(files), bytes=size)
    return made


def discard(connection: Connection, actor: str, key: int) -> None:
    uploads.discard(connection, uploads.find(connection, key).id)
    audit.record(connection, actor, Action.DISCARD, f"upload {key}")


def job(connection: Connection, actor: str, request: Request) -> Job:
    if isinstance(request, PreviewUpload | LoadUpload):
        uploads.complete(connection, request.upload)
    else:
        datasets.find(connection, request.dataset)
    if isinstance(request, LoadUpload) and request.options.append:
        datasets.find(connection, request.name)
    elif isinstance(request, LoadUpload | ApplyRecipe):
        require_valid_name(request.name)
        versions.require_free(connection, request.name)
    queued = jobs.create(connection, actor, request.model_dump(mode="json", exclude_defaults=True))
    subjects = request.model_dump(include={"upload", "dataset", "name"})
    audit.record(connection, actor, Action.QUEUE, queued.name, **subjects)
    return queued
