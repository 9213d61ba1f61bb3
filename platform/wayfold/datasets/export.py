"""Writing a dataset, or a run's clusters, to a file."""

import gzip
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, cast

import polars as pl
from sqlalchemy import Connection

from wayfold.datasets import attributes, stored
from wayfold.datasets.reports import Exported
from wayfold.datasets.vocabulary import exported_name
from wayfold.errors import NotFoundError, WayfoldError
from wayfold.files import writers
from wayfold.files.features import Features
from wayfold.progress import Progress, silent
from wayfold.store import clusters, datasets, runs
from wayfold.store.datasets import Dataset

SUFFIXES = {
    "mfjson": (".mfjson", ".mf.json", ".mf-json"),
    "csv": (".csv",),
    "geojson": (".geojson", ".json"),
    "gpkg": (".gpkg",),
    "parquet": (".parquet", ".geoparquet"),
}
ALIASES = {"geopackage": "gpkg", "geoparquet": "parquet", "mf-json": "mfjson"}
TEXT_FORMATS = ("csv", "geojson", "mfjson")


def export(
    connection: Connection,
    name: str,
    target: Path | BinaryIO | None,
    format: str | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Exported:
    """Write to a path, whole or not at all, or to a stream; with neither, to standard output."""
    path = target if isinstance(target, Path) else None
    format = _format(format, path)
    dataset, assigned = _subject(connection, name)
    table = stored.catalogue(connection, dataset)
    own = {"trajectory": table["name"]}
    if assigned is not None:
        table = table.join(assigned, on="id", maintain_order="left")
        own = {"trajectory": table["name"], "cluster": table["cluster"]}
    others = [
        attributes.typed(c) if format != "csv" else c
        for c in attributes.to_columns(table["attributes"].to_list())
    ]
    properties = pl.DataFrame(
        own
        | {"object": table["object"], "label": table["label"]}
        | {exported_name(c.name): c for c in others}
    )

    def batches() -> Iterator[Features]:
        for rows, tracks in stored.parts(connection, dataset, table):
            yield Features(properties[rows], tracks, dataset.times)
            progress("Writing", rows.stop / len(table))

    streamed: dict[str, Callable[[writers.Batches, BinaryIO], None]] = {
        "csv": writers.write_points if assigned is None else writers.write_lines,
        "geojson": writers.write_geojson,
        "mfjson": writers.write_mfjson,
        "parquet": writers.write_geoparquet,
    }
    if path is None:
        if format not in TEXT_FORMATS:
            raise WayfoldError(f"{format} cannot go to standard output. Give the path of a file.")
        streamed[format](batches(), cast("BinaryIO", target or sys.stdout.buffer))
    else:
        with _whole(path, overwrite) as draft:
            if format == "gpkg":
                writers.write_geopackage(batches(), draft, name)
            else:
                with gzip.open(draft, "wb", 3) if _gzipped(path) else draft.open("wb") as file:
                    streamed[format](batches(), cast("BinaryIO", file))
    points = int(table["points"].sum())
    return Exported(name=name, path=path and str(path), format=format, trajectories=len(table), points=points)


def _gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _format(asked: str | None, path: Path | None) -> str:
    ending = path.name.lower().removesuffix(".gz") if path else ".csv"
    implied = next((format for format, suffixes in SUFFIXES.items() if ending.endswith(suffixes)), None)
    format = ALIASES.get(asked.lower(), asked.lower()) if asked else implied
    if format not in SUFFIXES:
        cause = f"There is no format {asked!r}" if asked else f"The name {path} does not tell its format"
        raise WayfoldError(
            f"{cause}. End the name in one of these, or give it as --format: {', '.join(SUFFIXES)}."
        )
    if path and _gzipped(path) and format not in TEXT_FORMATS:
        raise WayfoldError(f"{format} is not written with gzip. Leave out the .gz.")
    return format


def _subject(connection: Connection, name: str) -> tuple[Dataset, pl.DataFrame | None]:
    """The dataset; or for a run, the version that it saw and the cluster of each trajectory."""
    try:
        return datasets.find(connection, name), None
    except NotFoundError:
        if not re.fullmatch(r"[A-Za-z]+-\d+", name):
            raise
    run = runs.finished(connection, name)
    found = pl.DataFrame(
        clusters.memberships(connection, run.id), schema_overrides={"id": pl.Int64, "cluster": pl.Int32}
    )
    return runs.dataset_of(connection, run), found


@contextmanager
def _whole(path: Path, overwrite: bool) -> Iterator[Path]:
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
