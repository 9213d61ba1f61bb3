"""The formats of published collections: CVRR `.mat`, TRACLUS `.tra` and GeoLife `.plt`."""

import io
import struct
import zlib
from collections.abc import Iterator

import numpy as np
import polars as pl
lazy from scipy.io import loadmat

from wayfold.errors import WayfoldError
from wayfold.files import delimited
from wayfold.files.rows import FAULT, FILE, LINE, PLANAR, Reading, Rows, Traits
from wayfold.files.sources import Source, require_unpackable

NUMBERED_PLANAR = Traits(crs=PLANAR, local_ids=True)
MAT_HEADER_BYTES, MAT_COMPRESSED = 128, 15
PLT_TITLE_LINES = 6
PLT = delimited.Dialect(",", ("lat", "lon", " zero", " altitude", " days", "date", "time"))


def read_mat(source: Source, reading: Reading) -> Iterator[Rows]:
    """`tracks` is a cell array of 2 x T matrices, and `truth` holds their labels if there are any."""
    document = source.document()
    require_unpackable(source.name, len(document), unpacked := sum(_variable_sizes(document)))
    source.require_document(unpacked)
    try:
        content = loadmat(io.BytesIO(document), variable_names=["tracks", "truth"])
        cells = [np.asarray(cell, np.float64) for cell in content["tracks"].ravel()]
        tracks = [cell[:2] if cell.size else np.full((2, 1), np.nan) for cell in cells]
        x, y = np.concatenate(tracks, axis=1)
        owners = np.repeat(np.arange(len(tracks)), [track.shape[1] for track in tracks])
        frame = pl.DataFrame({"trajectory": owners + 1, "x": x, "y": y, LINE: owners + 1})
        if "truth" in content:
            truth = [np.asarray(label).item() for label in content["truth"].reshape(len(tracks))]
            frame = frame.with_columns(label=pl.Series(truth).gather(owners))
    except Exception as error:  # SciPy reports a damaged file with almost any exception.
        raise WayfoldError(
            f"{source.name} cannot be read ({error!r}). A .mat file must be saved with -v7 or earlier, and "
            "hold `tracks`, a cell array of 2 x T matrices, and optionally `truth`, a label for each."
        ) from None
    yield _numbered_rows(frame, source)


def _variable_sizes(document: bytes) -> Iterator[int]:
    """The bytes that each variable of a .mat file says it unpacks to."""
    tag = struct.Struct("<II" if document[MAT_HEADER_BYTES - 2 : MAT_HEADER_BYTES] == b"IM" else ">II")
    at = MAT_HEADER_BYTES
    while at + tag.size <= len(document):
        kind, size = tag.unpack_from(document, at)
        at += tag.size
        if kind == MAT_COMPRESSED:
            yield tag.unpack(
                zlib.decompressobj().decompress(document[at : at + 4096], tag.size).ljust(tag.size, b"\0")
            )[1]
        at += size


def read_tra(source: Source, reading: Reading) -> Iterator[Rows]:
    """Line 1 gives the dimensions, line 2 the count, and each line after them `id n x y x y ...`."""
    lines = pl.Series(source.text(io.BytesIO(source.document()), reading.encoding).read().split("\n"))
    words = pl.col("words")
    table = pl.DataFrame({"words": lines.str.extract_all(r"\S+")}).with_row_index(LINE, 1)
    table = table.filter(words.list.len() > 0).with_columns(pl.col(LINE).cast(pl.Int64))
    top = [" ".join(row) for row in table["words"][:2].to_list()]
    if len(top) < 2 or top[0] not in ("2", "3") or not top[1].isdecimal():
        raise WayfoldError(
            f"{source.name} must start with a line that gives the dimensions, 2 or 3, and a line that gives "
            "the number of trajectories. Add them, or save the tracks as CSV."
        )
    width, count = map(int, top)
    if count != len(table) - 2:
        raise WayfoldError(
            f"{source.name} announces {count:,} trajectories but holds {len(table) - 2:,}. If it is not cut "
            "short, correct its second line."
        )
    announced = words.list.get(1, null_on_oob=True).cast(pl.Int64, strict=False)
    wrong = (announced * width).ne_missing(words.list.len() - 2)
    values = pl.when(announced > 0).then(words.list.slice(2))
    frame = table[2:].select(
        LINE,
        pl.when(wrong).then(pl.lit("not as many coordinates as announced")).alias(FAULT),
        trajectory=words.list.first(),
        x=pl.when(~wrong).then(values.list.gather_every(width)),
        y=pl.when(~wrong).then(values.list.gather_every(width, 1)),
    )
    yield _numbered_rows(frame.explode("x", "y"), source)


def _numbered_rows(frame: pl.DataFrame, source: Source) -> Rows:
    prefix = "" if source.alone else f"{source.stem}/"
    ids = (prefix + pl.col("trajectory").cast(pl.String)).alias("trajectory")
    return Rows(frame.with_columns(ids, pl.lit(source.index, pl.UInt32).alias(FILE)), NUMBERED_PLANAR)


def read_plt(source: Source, reading: Reading) -> Iterator[delimited.Block]:
    with source.open() as stream:
        text = source.text(stream, reading.encoding)
        title = [delimited.read_line(text, source) for _ in range(PLT_TITLE_LINES)]
        if title[-1].count(",") > 1:
            raise WayfoldError(
                f"{source.name} lacks the {PLT_TITLE_LINES} title lines of a .plt file. Rename it to .csv, "
                "and name its columns with --columns."
            )
        yield from delimited.blocks_from(text, source, PLT, PLT_TITLE_LINES + 1)


def geolife_user(source: Source) -> str | None:
    """GeoLife keeps each person's files in `USER/Trajectory`."""
    parts = source.plain_name.parts
    return parts[-3] if source.suffix == ".plt" and len(parts) > 2 and parts[-2] == "Trajectory" else None
