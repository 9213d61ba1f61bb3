"""Parquet and GeoParquet."""

import json
from collections.abc import Iterator

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from wayfold.files.formats import damaged
from wayfold.files.rows import BATCH_BYTES, BATCH_ROWS, DEGREES, Reading, Rows, Traits, numbered
from wayfold.files.sources import Source, require_unpackable


def read_parquet(source: Source, reading: Reading) -> Iterator[Rows]:
    try:
        with source.on_disk() as path, pq.ParquetFile(path, pre_buffer=False) as file:
            about = file.metadata
            shape, crs = _geometry(json.loads((about.metadata or {}).get(b"geo", "{}")))
            size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
            require_unpackable(source.name, path.stat().st_size, max(size, about.num_rows * 8))
            step, done = min(max(about.num_rows * BATCH_BYTES // (size + 1), 1), BATCH_ROWS), 0
            for batch in file.iter_batches(step):
                frame = numbered(from_arrow(batch), source.index, done + 1, shape)
                done += len(frame)
                yield Rows(frame, Traits(crs), done / about.num_rows)
    except (pa.ArrowException, ValueError, LookupError, TypeError) as error:
        raise damaged(source, error) from None


def _geometry(geo: dict[str, object]) -> tuple[str | None, str | None]:
    """GeoParquet's geometry column and its CRS, which is WGS 84 if it is left out and unknown if it is null."""
    columns = geo.get("columns")
    if not isinstance(columns, dict):
        return None, None
    name = str(geo["primary_column"])
    crs = columns[name].get("crs", DEGREES)
    return name, json.dumps(crs) if isinstance(crs, dict) else crs


def from_arrow(batch: pa.RecordBatch) -> pl.DataFrame:
    """A batch without its extension types, so that a geometry is plain WKB or plain lists."""
    columns = [getattr(column, "storage", column) for column in batch.columns]
    return pl.DataFrame(pa.RecordBatch.from_arrays(columns, batch.schema.names))
