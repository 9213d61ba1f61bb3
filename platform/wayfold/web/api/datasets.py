"""Routes that list, upload, load and prepare datasets."""

from typing import Any

from flask import request
from pydantic import BaseModel, Field, RootModel

from wayfold.datasets import submit
from wayfold.datasets.options import IngestOptions
from wayfold.datasets.recipe import Recipe
from wayfold.datasets.reports import Load, LoadPreview, Preparation, TripsPreview
from wayfold.datasets.requests import Request
from wayfold.records import Record
from wayfold.store import jobs, uploads
from wayfold.store.datasets import Dataset
from wayfold.store.jobs import JOBS, Job
from wayfold.store.queue import Work
from wayfold.store.uploads import Upload, UploadedFile
from wayfold.web.api.routing import Body, Routes, client

api = Routes("Datasets")


class Datasets(RootModel[list[Dataset]]):
    pass


class DatasetFilter(BaseModel):
    deleted: bool = False


class OptionSchemas(Record):
    ingest: dict[str, Any]
    prepare: dict[str, Any]


class Files(Body):
    files: list[UploadedFile] = Field(min_length=1)


class Numbered(BaseModel):
    id: int


class Piece(Numbered):
    number: int


class Nothing(Record):
    pass


class NewJob(Body):
    request: Request


class JobState(Work):
    result: Load | Preparation | LoadPreview | TripsPreview | None = Field(description="Once the job is done")


def _state(job: Job) -> JobState:
    return JobState.model_validate(job)


@api.on("GET", "/datasets")
def list_datasets(query: DatasetFilter) -> Datasets:
    """The datasets in use, or the deleted ones."""
    return Datasets(client().datasets(query.deleted))


@api.on("GET", "/options")
def list_options() -> OptionSchemas:
    """The options of a load and of a preparation, as JSON schemas."""
    return OptionSchemas(ingest=IngestOptions.model_json_schema(), prepare=Recipe.model_json_schema())


@api.on("POST", "/uploads", 201)
def announce_upload(body: Files) -> Upload:
    """Start an upload, by the names and sizes of its files."""
    with client().engine.begin() as connection:
        return submit.upload(connection, client().actor, body.files)


@api.on("PUT", "/uploads/<int:id>/pieces/<int:number>")
def send_piece(path: Piece) -> Nothing:
    """Send a piece of an upload, counted from 0, as the request's body."""
    with client().engine.begin() as connection:
        uploads.put_piece(connection, path.id, path.number, request.get_data())
    return Nothing()


@api.on("DELETE", "/uploads/<int:id>")
def discard_upload(path: Numbered) -> Nothing:
    """Remove an upload that will not be loaded."""
    with client().engine.begin() as connection:
        submit.discard(connection, client().actor, path.id)
    return Nothing()


@api.on("POST", "/jobs", 202)
def queue_job(body: NewJob) -> JobState:
    """Queue the load of an upload, the preparation of a dataset, or a preview of either."""
    (job,) = client().enqueue(JOBS, lambda connection: [submit.job(connection, client().actor, body.request)])
    return _state(job)


@api.on("GET", "/jobs/<int:id>")
def show_job(path: Numbered) -> JobState:
    """A job's state, progress and result."""
    with client().engine.connect() as connection:
        return _state(jobs.find(connection, path.id))


@api.on("POST", "/jobs/<int:id>/cancel")
def cancel_job(path: Numbered) -> JobState:
    """Stop a queued or running job. It then stores nothing."""
    with client().engine.begin() as connection:
        return _state(jobs.cancel(connection, path.id, client().actor))
