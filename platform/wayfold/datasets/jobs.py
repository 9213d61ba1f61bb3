"""Loads, preparations and their previews as jobs for a worker."""

import io
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any

from sqlalchemy import Connection, Engine

from wayfold.datasets.ingest import ingest_within
from wayfold.datasets.prepare import prepare
from wayfold.datasets.previews import preview_load, preview_trips
from wayfold.datasets.requests import REQUESTS, ApplyRecipe, LoadUpload, PreviewRecipe, PreviewUpload
from wayfold.files.sources import LITTER, Source
from wayfold.queueing.attempt import Attempt
from wayfold.records import Record
from wayfold.store import jobs, uploads
from wayfold.store.uploads import PIECE_BYTES
from wayfold.tracks import Tracks
from wayfold.tracks.spikes import plausible
from wayfold.tracks.stops import find_stops


def perform(attempt: Attempt) -> None:
    """The dataset, the job's result and its state commit together."""
    with attempt.finishing() as connection:
        job, progress = jobs.find(connection, attempt.key), attempt.progress
        result: Record
        match REQUESTS.validate_python(job.request):
            case PreviewUpload(upload=upload, options=options):
                result = preview_load(_sources(attempt.engine, connection, upload), options, progress)
            case LoadUpload(upload=upload, name=name, options=options):
                sources = _sources(attempt.engine, connection, upload)
                result = ingest_within(connection, sources, name, options, job.actor, progress)
                uploads.discard(connection, upload)
            case PreviewRecipe(dataset=dataset, recipe=recipe):
                progress("Trying the thresholds")
                result = preview_trips(connection, dataset, recipe)
            case ApplyRecipe(dataset=dataset, name=name, recipe=recipe):
                result = prepare(connection, dataset, name, recipe, job.actor, progress)
        jobs.set_result(connection, job.id, result.model_dump(mode="json"))


def warm_up() -> None:
    """Compile the kernels of `prepare`, or load them from the cache, before a user waits for them."""
    tracks = Tracks.from_arrays([[(0, 0, 0), (1, 0, 1), (900, 0, 2), (3, 0, 3)]])
    plausible(tracks, max_speed=2.0)
    find_stops(tracks, tracks.positions == 0, radius=1.0, duration=1.0)


def _sources(engine: Engine, connection: Connection, key: int) -> list[Source]:
    """An upload's files, read straight from the database. Their names never become paths."""
    files = uploads.complete(connection, key).files

    @lru_cache(2)
    def piece(number: int) -> bytes:
        with engine.connect() as own:  # Files are read on another thread than the one that stores.
            return uploads.piece(own, key, number)

    def opened(start: int, size: int) -> io.BufferedReader:
        return io.BufferedReader(_Stretch(piece, start, size))

    starts = accumulate((file.size for file in files), initial=0)
    return [
        Source(file.name, file.size, partial(opened, start, file.size), named=len(files) == 1)
        for file, start in zip(files, starts, strict=False)
        if len(files) == 1 or not LITTER.search(file.name)
    ]


class _Stretch(io.RawIOBase):
    """One file among the pieces of an upload."""

    def __init__(self, piece: Callable[[int], bytes], start: int, size: int) -> None:
        self._piece, self._start, self._size, self._at = piece, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = max((0, self._at, self._size)[whence] + offset, 0)
        return self._at

    def readinto(self, buffer: Any) -> int:
        if self._at >= self._size:
            return 0
        number, within = divmod(self._start + self._at, PIECE_BYTES)
        data = memoryview(self._piece(number))[within : within + min(len(buffer), self._size - self._at)]
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)
