"""Writing a dataset, or what a run found, to a file."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO, Protocol

import polars as pl
from sqlalchemy import Connection

from wayfold.datasets import attributes, stored
from wayfold.datasets.reports import Exported
from wayfold.datasets.vocabulary import ATTRIBUTE_PREFIX, exported_name
from wayfold.errors import WayfoldError
from wayfold.files import targets, writers
from wayfold.files.csv_writer import write_csv
from wayfold.files.features import Features
from wayfold.progress import Progress, silent
from wayfold.store import clusters
from wayfold.store.datasets import Dataset
from wayfold.store.layers import Layer
from wayfold.store.runs import RunRecord

TRAJECTORIES = "trajectories"


class Shapes(Protocol):
    """Rows with a geometry: a `Layer`, or an answer that is not stored."""

    @property
    def view(self) -> str: ...

    @property
    def geographic(self) -> bool: ...

    def read(self, format: str) -> pl.DataFrame: ...


@dataclass(frozen=True)
class Source:
    """What can be exported. Each layer is `trajectories`, or a view that `reader_url` can read."""

    dataset: Dataset
    run: RunRecord | None
    layers: Sequence[str]
    reader_url: str
    report: Callable[[], str] | None = None

    @property
    def name(self) -> str:
        return (self.run or self.dataset).name

    def layer(self, view: str) -> Layer:
        return Layer(self.reader_url, view, self.name, self.dataset.geographic)


def export(
    connection: Connection,
    source: Source,
    path: Path | None,
    format: str | None = None,
    layer: str | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Exported:
    """Write to a path, whole or not at all, or to standard output. A GeoPackage takes every layer, others the first."""
    format, dataset = targets.format_of(format, path), source.dataset
    exported = partial(
        Exported,
        name=source.name,
        path=path and str(path),
        format=format,
        trajectories=dataset.trajectories,
        points=dataset.points,
    )
    if format == "html":
        if not source.report:
            raise WayfoldError(
                f"A report is of a run, and {source.name!r} is a dataset. `wayfold runs` lists the runs."
            )
        with targets.stream(path, overwrite) as file:
            file.write(source.report().encode())
        return exported(layers=["report"])
    if not source.layers:
        raise WayfoldError(f"{source.name} has nothing to draw on a map. `wayfold sql` reads its results.")
    if layer and layer not in source.layers:
        raise WayfoldError(f"{source.name} has no layer {layer!r}. It has: {', '.join(source.layers)}.")
    chosen = [layer] if layer else source.layers[: None if format == "gpkg" else 1]
    if path and format == "gpkg":
        with targets.whole(path, overwrite) as draft:
            for one in chosen:
                if one == TRAJECTORIES:
                    writers.write_geopackage(
                        _batches(connection, source, format, progress), draft, source.name
                    )
                else:
                    _add_layer(source.layer(one), draft)
    elif chosen[0] == TRAJECTORIES:
        with targets.stream(path, overwrite) as file:
            _writer(format, source)(_batches(connection, source, format, progress), file)
    else:
        export_layer(source.layer(chosen[0]), path, format, overwrite)
    return exported(layers=list(chosen))


def export_layer(layer: Shapes, path: Path | None, format: str, overwrite: bool) -> int:
    """Write one layer in the same way, and return the number of its rows."""
    if format in ("mfjson", "html"):
        holds = "MF-JSON holds only trajectories" if format == "mfjson" else "A report is of a run"
        raise WayfoldError(f"{holds}. Export the layer {layer.view} as GeoJSON.")
    if path and format == "gpkg":
        with targets.whole(path, overwrite) as draft:
            return _add_layer(layer, draft)
    with targets.stream(path, overwrite) as file:
        frame = layer.read(format)
        if format == "csv":
            write_csv(frame.rename({"geometry": "wkt"}), file)
        elif format == "geojson":
            writers.geojson(frame, layer.geographic, file)
        else:
            writers.geoparquet(iter([frame]), layer.geographic, file)
    return len(frame)


def _add_layer(layer: Shapes, geopackage: Path) -> int:
    frame = layer.read("gpkg")
    writers.geopackage(iter([frame]), layer.geographic, geopackage, layer.view)
    return len(frame)


def _writer(format: str, source: Source) -> Callable[[writers.Batches, BinaryIO], None]:
    return {
        "csv": writers.write_lines if source.run else writers.write_points,
        "geojson": writers.write_geojson,
        "mfjson": writers.write_mfjson,
        "parquet": writers.write_geoparquet,
    }[format]


def _batches(connection: Connection, source: Source, format: str, progress: Progress) -> Iterator[Features]:
    table = stored.catalogue(connection, source.dataset)
    own = table.select("id", "object", "label", trajectory="name")
    found = _with_results(connection, source.run, own) if source.run else own
    first = [name for name in ("trajectory", "cluster", "object", "label") if name in found.columns]
    properties = found.select(*first, pl.exclude("id", *first))
    for column in attributes.to_columns(table["attributes"].to_list()):
        name = ATTRIBUTE_PREFIX + column.name if column.name in properties else exported_name(column.name)
        properties.insert_column(
            properties.width, (column if format == "csv" else attributes.typed(column)).alias(name)
        )
    for rows, tracks in stored.parts(connection, source.dataset, table):
        yield Features(properties[rows], tracks, source.dataset.times)
        progress("Writing", rows.stop / len(table))


def _with_results(connection: Connection, run: RunRecord, table: pl.DataFrame) -> pl.DataFrame:
    """Each trajectory's cluster and, where the run has any, its name and the outlier score."""
    schema = {"id": pl.Int64, "cluster": pl.Int32, "outlier_score": pl.Float64}
    found = pl.DataFrame(clusters.memberships(connection, run.id), schema)
    if names := clusters.names(connection, run.id):
        found = found.with_columns(cluster_name=pl.col("cluster").replace_strict(names, default=None))
    if found["outlier_score"].is_null().all():
        found = found.drop("outlier_score")
    return table.join(found, on="id", maintain_order="left")
