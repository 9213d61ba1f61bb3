"""Whatever a user hands to a load (paths, frames, a database's address) as one stream of rows."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from wayfold.datasets.layout import is_header
from wayfold.datasets.options import IngestOptions
from wayfold.errors import WayfoldError
from wayfold.files import formats, research
from wayfold.files.frames import read_frame
from wayfold.files.rows import FILE, Reading, Rows
from wayfold.files.sources import Source, on_this_machine, unpacked
from wayfold.store import foreign


class Inputs:
    """The files come first and the frames after them, in `names`, `stems` and `users`."""

    def __init__(self, given: Any, name: str, options: IngestOptions, stack: ExitStack) -> None:
        items = list(given) if isinstance(given, list | tuple) else [given]
        addresses = [one for one in items if isinstance(one, str) and re.match("postgres(ql)?://", one)]
        if options.query and not addresses:
            raise WayfoldError("--query reads from a database. Give its postgresql:// address as the path.")
        paths = [one for one in items if isinstance(one, str | os.PathLike) and one not in addresses]
        sources = on_this_machine(Path(path).expanduser() for path in paths)
        sources += [one for one in items if isinstance(one, Source)]
        sources += [_fetched(address, options, stack) for address in addresses]
        self._frames = [one for one in items if not isinstance(one, str | os.PathLike | Source)]
        self._sources, self.skipped = (
            formats.readable(unpacked(sources, stack)) if paths or sources or not self._frames else ([], [])
        )
        frames = [name if len(items) == 1 else f"frame {i}" for i in range(1, len(self._frames) + 1)]
        self.names = [source.name for source in self._sources] + frames
        self.stems = [source.stem for source in self._sources] + frames
        self.users = [research.geolife_user(source) for source in self._sources] + [None] * len(frames)
        self._sizes = np.array([source.size + 1 for source in self._sources] + [1] * len(frames))
        self._reading = Reading(
            partial(is_header, options=options), options.columns, options.encoding, options.layer
        )

    def rows(self) -> Iterator[Rows]:
        yield from formats.read_files(self._sources, self._reading, self.skipped)
        for index, frame in enumerate(self._frames, len(self._sources)):
            yield from read_frame(frame, index)

    def share(self, rows: Rows) -> float | None:
        """How much of all the input has been read once these rows have."""
        if not len(rows.frame):
            return None
        last = rows.frame[FILE][-1]
        return float((self._sizes[:last].sum() + rows.share * self._sizes[last]) / self._sizes.sum())


def _fetched(address: str, options: IngestOptions, stack: ExitStack) -> Source:
    """Another database's rows as CSV, in which a geometry is hexadecimal EWKB."""
    if bool(options.layer) == bool(options.query):
        raise WayfoldError(
            "Say what to read from the database, with either --table NAME or --query 'SELECT ...'."
        )
    file = stack.enter_context(TemporaryFile())  # noqa: SIM115
    foreign.copy_as_csv(address, options.layer, options.query, file)
    size = file.tell()
    file.seek(0)
    return Source(f"{options.layer or 'query'}.csv", size, lambda: file)
