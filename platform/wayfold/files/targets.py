"""Where an export goes: its format, and a file that appears whole or not at all."""

import gzip
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, cast

from wayfold.errors import WayfoldError

SUFFIXES = {
    "mfjson": (".mfjson", ".mf.json", ".mf-json"),
    "csv": (".csv",),
    "geojson": (".geojson", ".json"),
    "gpkg": (".gpkg",),
    "parquet": (".parquet", ".geoparquet"),
    "html": (".html", ".htm"),
}
ALIASES = {"geopackage": "gpkg", "geoparquet": "parquet", "mf-json": "mfjson"}
TEXT_FORMATS = ("csv", "geojson", "mfjson", "html")


def _gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def format_of(asked: str | None, path: Path | None) -> str:
    ending = path.name.lower().removesuffix(".gz") if path else ".csv"
    implied = next((format for format, suffixes in SUFFIXES.items() if ending.endswith(suffixes)), None)
    format = ALIASES.get(asked.lower(), asked.lower()) if asked else implied
    if format not in SUFFIXES:
        cause = f"There is no format {asked!r}" if asked else f"The name {path} does not tell its format"
        raise WayfoldError(
            f"{cause}. End the name in one of these, or give it as --format: {', '.join(SUFFIXES)}."
        )
    if path is None and format not in TEXT_FORMATS:
        raise WayfoldError(f"{format} cannot go to standard output. Give the path of a file.")
    if path and _gzipped(path) and format not in TEXT_FORMATS:
        raise WayfoldError(f"{format} is not written with gzip. Leave out the .gz.")
    return format


@contextmanager
def whole(path: Path, overwrite: bool) -> Iterator[Path]:
    """A draft that takes the path's place once it is complete."""
    if path.exists() and not path.is_file():
        raise WayfoldError(f"{path} is not a file. Give the path of one, or none for standard output.")
    if path.exists() and path.stat().st_size and not overwrite:
        raise WayfoldError(f"{path} already exists. Choose another name, or give --overwrite.")
    real = path.resolve()
    try:
        with TemporaryDirectory(prefix=".wayfold-", dir=real.parent) as folder:
            yield (draft := Path(folder, real.name))
            if real.exists():
                draft.chmod(real.stat().st_mode)
            with draft.open("rb") as written:
                os.fsync(written.fileno())
            draft.replace(real)
    except OSError as error:
        raise WayfoldError(
            f"{path} cannot be written: {error.strerror or error}. Choose another folder."
        ) from None


@contextmanager
def stream(path: Path | None, overwrite: bool) -> Iterator[BinaryIO]:
    """The same as an open file, or standard output."""
    if path is None:
        yield sys.stdout.buffer
        return
    with (
        whole(path, overwrite) as draft,
        gzip.open(draft, "wb", 3) if _gzipped(path) else draft.open("wb") as file,
    ):
        yield cast("BinaryIO", file)
