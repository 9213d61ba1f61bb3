"""JSON: records, one to a line or in a list, and the features of GeoJSON and OGC MF-JSON.

msgspec finds the records without decoding them, and Polars parses them a batch at a time. GDAL is not used
here, because it fetches a CRS that a file links to, and does not read MF-JSON.
"""

import io
import re
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import polars as pl
from msgspec import UNSET, Raw, Struct, UnsetType

from wayfold.errors import WayfoldError
from wayfold.files import delimited
from wayfold.files.rows import (
    BATCH_BYTES,
    DEGREES,
    FAULT,
    LINE,
    PLANAR,
    SHAPE,
    NoTableError,
    Reading,
    Rows,
    Traits,
    numbered,
)
from wayfold.files.sources import Source

NOTHING = Raw(b"null")
TRACKS = {"Point", "MultiPoint", "LineString", "MultiLineString", "MovingPoint", "MovingGeometryCollection"}


class Geometry(Struct, gc=False):
    type: str = ""
    coordinates: Raw = NOTHING
    datetimes: Raw = NOTHING
    prisms: tuple[Geometry, ...] = ()
    members: tuple[Geometry, ...] = ()


class Feature(Struct, gc=False):
    id: str | int | float | None = None
    geometry: Geometry | None = None
    temporal: Geometry | None = msgspec.field(name="temporalGeometry", default=None)
    properties: Raw = NOTHING
    crs: dict[str, Any] | UnsetType | None = UNSET


class Document(Struct):
    type: Any = None
    crs: dict[str, Any] | UnsetType | None = UNSET
    features: list[Raw] | None = None


def read_json(source: Source, reading: Reading) -> Iterator[Rows]:
    data = _strict(source.text(io.BytesIO(source.document()), reading.encoding).read().encode())
    if not data.strip():
        raise NoTableError(f"{source.name} is empty. Export the data again.")
    if re.match(rb"\s*\{[^\n]*\}[ \t]*\n\s*\{", data):
        yield from read_json_lines(source, reading)
        return
    try:
        top = msgspec.json.decode(data, type=list[Raw] | Document)
        crs = DEGREES if isinstance(top, list) else _crs(top.crs)
        records = top if isinstance(top, list) else _records_of(top, data, source)
        step = max(len(records) * BATCH_BYTES // len(data), 1)
        for start in range(0, len(records), step):
            batch = records[start : start + step]
            yield _rows(
                batch,
                range(start + 1, start + len(batch) + 1),
                source,
                crs,
                (start + len(batch)) / len(records),
            )
    except msgspec.DecodeError as error:
        place = re.search(r"\(byte (\d+)\)", str(error))
        line = ", line " + str(data.count(b"\n", 0, int(place[1])) + 1) if place else ""
        raise WayfoldError(f"{source.name}{line}: {error}. Correct the file, or export it again.") from None


def _strict(data: bytes) -> bytes:
    """With null for each NaN and Infinity, which Python and pandas write although JSON has neither."""
    if b"NaN" not in data and b"Infinity" not in data:
        return data
    return re.sub(rb'("(?:[^"\\\n]++|\\.)*+")|NaN|-?Infinity', lambda found: found[1] or b"null", data)


def _records_of(top: Document, data: bytes, source: Source) -> list[Raw]:
    if top.features is not None:
        return top.features
    if top.type == "Feature":
        return [Raw(data)]
    if isinstance(top.type, str) and top.type in TRACKS:
        member = b"temporalGeometry" if top.type.startswith("Moving") else b"geometry"
        return [Raw(b'{"type": "Feature", "%s": %s}' % (member, data))]
    members = msgspec.json.decode(data, type=dict[str, Raw])
    lists = [name for name, value in members.items() if re.match(rb"\[\s*\{", value)]
    if len(lists) > 1:
        raise WayfoldError(
            f"{source.name} holds several lists: {', '.join(lists)}. Save one of them on its own."
        )
    return msgspec.json.decode(members[lists[0]], type=list[Raw]) if lists else [Raw(data)]


def read_json_lines(source: Source, reading: Reading) -> Iterator[Rows]:
    with source.open() as stream:
        text, first = source.text(stream, reading.encoding), 1
        while piece := text.read(BATCH_BYTES) + delimited.read_line(text, source):
            if first == 1 and piece.lstrip().startswith("["):
                yield from read_json(source, reading)
                return
            lines = _strict(piece.encode()).removesuffix(b"\n").split(b"\n")
            numbers = [number for number, line in enumerate(lines, first) if line and not line.isspace()]
            records = lines if len(numbers) == len(lines) else [lines[number - first] for number in numbers]
            first += len(lines)
            if not records:
                continue
            try:
                yield _rows(records, numbers, source, DEGREES, source.share())
            except msgspec.DecodeError, pl.exceptions.PolarsError:
                yield _with_faults(records, numbers, source)


def _with_faults(records: Sequence[bytes], numbers: Sequence[int], source: Source) -> Rows:
    """The rows of a batch in which some lines are damaged, as the last line of a log often is."""
    faults = [_fault(record) for record in records]
    if all(faults):
        raise WayfoldError(
            f"{source.name}, line {numbers[0]}: {faults[0]}. Each line must hold one whole record."
        )
    mended = [b"{}" if fault else record for record, fault in zip(records, faults, strict=True)]
    rows = _rows(mended, numbers, source, DEGREES, source.share())
    return Rows(rows.frame.with_columns(pl.Series(FAULT, faults, pl.String)), rows.traits, rows.share)


def _fault(record: bytes) -> str | None:
    try:
        msgspec.json.decode(record, type=Feature if _is_feature(record) else dict)
    except msgspec.DecodeError:
        return "not a JSON record"
    return None


def _is_feature(record: Raw | bytes) -> bool:
    return bool(re.search(rb'"type"\s*:\s*"Feature"|"temporalGeometry"\s*:', record))


def _rows(
    records: Sequence[Raw | bytes], numbers: Sequence[int], source: Source, crs: str, share: float
) -> Rows:
    if any(map(_is_feature, records[:5])):
        features = msgspec.json.decode(_as_list(records), type=list[Feature])
        if len(features) != len(records):
            raise msgspec.DecodeError("a line holds several records")
        own = {_crs(feature.crs) for feature in features if feature.crs is not UNSET}
        if len(own) > 1:
            raise WayfoldError(f"The features of {source.name} differ in their CRS. Convert them to one.")
        frame, traits = _features(features, source), Traits(own.pop() if own else crs, times_optional=True)
    else:
        frame, traits = numbered(_flat(records), source.index), Traits()
    return Rows(frame.with_columns(pl.Series(LINE, numbers, pl.Int64)), traits, min(share, 1))


def _as_list(records: Sequence[Raw | bytes]) -> bytes:
    return b"[" + b",".join(records) + b"]"


def _flat(records: Sequence[Raw | bytes]) -> pl.DataFrame:
    """A row for each record, with a column such as `position.lat` for each member of an object within it."""
    lines = b"\0".join(records).replace(b"\n", b" ").replace(b"\0", b"\n")
    frame = pl.read_ndjson(b" " + lines, infer_schema_length=None)
    if not frame.width:
        return pl.DataFrame({"no members": pl.repeat(None, len(records), eager=True)})
    if len(frame) != len(records):
        raise msgspec.DecodeError("a record is not an object")
    return pl.DataFrame([part for column in frame for part in _members(column)])


def _members(column: pl.Series) -> Iterator[pl.Series]:
    if column.dtype != pl.Struct:
        yield column
    elif "coordinates" in column.struct.fields:
        yield column.struct.field("coordinates").alias(column.name)
    else:
        for member in column.struct.unnest():
            yield from _members(member.alias(f"{column.name}.{member.name}"))


def _features(features: Sequence[Feature], source: Source) -> pl.DataFrame:
    shapes = [_joined(feature.temporal or feature.geometry) for feature in features]
    frame = _flat([b"{}" if feature.properties == NOTHING else feature.properties for feature in features])
    own = {
        "id": pl.Series(
            [None if feature.id is None else str(feature.id) for feature in features], dtype=pl.String
        ),
        "datetimes": _texts([shape.datetimes for shape in shapes]),
    }
    frame = frame.with_columns(
        **{name: ids for name, ids in own.items() if ids.count() and name not in frame}
    )
    return numbered(frame, source.index).with_columns(
        _texts([shape.coordinates for shape in shapes]).alias(SHAPE)
    )


def _texts(values: Sequence[Raw]) -> pl.Series:
    texts = pl.Series(list(map(bytes, values)), dtype=pl.Binary).cast(pl.String)
    return texts.set(texts == "null", None)


def _joined(shape: Geometry | None) -> Geometry:
    """A geometry's coordinates and times, with the parts of a moving collection one after another."""
    if shape is None:
        return Geometry()
    parts = shape.prisms or shape.members
    if not {shape.type, *(part.type for part in parts)} <= TRACKS:
        return Geometry(coordinates=Raw(b"[%s]" % shape.type.encode()))  # The ledger then shows the type.
    if not parts:
        return shape
    coordinates, datetimes = zip(*((part.coordinates, part.datetimes) for part in parts), strict=True)
    return Geometry(shape.type, Raw(_as_list(coordinates)), Raw(_as_list(datetimes)))


def _crs(member: dict[str, Any] | UnsetType | None) -> str:
    """No member means WGS 84, and null means none. Only a code is taken from it; a link is not followed."""
    if member is UNSET or member is None:
        return DEGREES if member is UNSET else PLANAR
    text = str(member.get("properties"))
    if code := re.search(r"(?i)EPSG(?:[:/][\d.]*)?[:/]+(\d{4,6})\b", text):
        return f"EPSG:{code[1]}"
    return DEGREES if "CRS84" in text.upper() else f"unknown ({text[:40]})"
