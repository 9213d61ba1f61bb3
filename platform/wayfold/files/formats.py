"""Which reader takes which file, and what a user is told when one fails."""

import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pkgutil import resolve_name

import polars as pl

from wayfold.errors import WayfoldError
from wayfold.files import delimited, research
from wayfold.files.rows import NoTableError, Reading, Rows, coalesced
from wayfold.files.sources import Source, enrol

Reader = Callable[[Source, Reading], Iterator[Rows | delimited.Block]]

# By name, so that a load imports only the libraries that its files need.
READERS = {
    "delimited:blocks": (".csv", ".tsv", ".tab", ".txt", ".dat", ".psv"),
    "workbook:read_workbook": (".xlsx", ".xlsm"),
    "json_reader:read_json": (".json", ".geojson", ".mfjson"),
    "json_reader:read_json_lines": (".jsonl", ".ndjson", ".geojsonl"),
    "parquet:read_parquet": (".parquet", ".geoparquet", ".pq"),
    "gdal:read_geopackage": (".gpkg",),
    "gdal:read_shapefile": (".shp",),
    "gps_xml:read_gpx": (".gpx",),
    "gps_xml:read_kml": (".kml",),
    "research:read_plt": (".plt",),
    "research:read_tra": (".tra",),
    "research:read_mat": (".mat",),
}
BY_SUFFIX = {suffix: reader for reader, suffixes in READERS.items() for suffix in suffixes}
DAMAGE = (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError, pl.exceptions.PolarsError)


def readable(sources: Sequence[Source]) -> tuple[list[Source], list[str]]:
    """The files to read, numbered, and the names of the others in their folders and archives."""
    geolife = any(map(research.geolife_user, sources))
    chosen, others = [], []
    for source in sources:
        known = source.suffix in BY_SUFFIX and not (geolife and source.plain_name.name == "labels.txt")
        if known or (source.named and (not source.suffix or source.suffix[1:].isdecimal())):
            chosen.append(source)
        else:
            others.append(source)
    unknown = [source.name for source in others if source.named or not chosen]
    if unknown or not chosen:
        raise WayfoldError(
            (
                f"{unknown[0]} is not in a format that Wayfold reads"
                if unknown
                else "There are no files to read"
            )
            + f". Wayfold reads {', '.join(BY_SUFFIX)}, also in folders, .zip and .gz."
        )
    enrol(chosen)
    for source in chosen:
        if user := research.geolife_user(source):
            source.stem = f"{user}/{source.plain_name.stem}"
    return chosen, [source.name for source in others]


def read_files(sources: Sequence[Source], reading: Reading, skipped: list[str]) -> Iterator[Rows]:
    """The rows of all the files, in order. Empty files, and prose in a folder, are added to `skipped`."""
    return coalesced(delimited.parsed(_read_each(sources, reading, skipped)))


def _read_each(
    sources: Sequence[Source], reading: Reading, skipped: list[str]
) -> Iterator[Rows | delimited.Block]:
    refusals = []
    for source in sources:
        reader: Reader = resolve_name("wayfold.files." + BY_SUFFIX.get(source.suffix, BY_SUFFIX[".csv"]))
        try:
            yield from reader(source, reading)
        except NoTableError as error:
            if source.size and (source.named or source.suffix != ".txt"):
                raise
            skipped.append(source.name)
            refusals.append(error)
        except UnicodeError as error:
            raise WayfoldError(
                f"{source.name} is not {reading.encoding or 'UTF-8'} text{_near(error)}. Give its encoding with "
                "--encoding, such as cp1252 for Excel's CSV in Western Europe and the Americas, or utf-16 for "
                "its Unicode text."
            ) from None
        except DAMAGE as error:
            raise damaged(source, error) from None
    if refusals and len(refusals) == len(sources):
        raise refusals[0]


def _near(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return ""
    return f" near {repr(error.object[max(error.start - 15, 0) : error.end + 15])[1:]}"


def damaged(source: Source, error: Exception) -> WayfoldError:
    cause = str(getattr(error, "strerror", None) or error).strip().partition("\n")[0].rstrip(".")
    return WayfoldError(
        f"{source.name} cannot be read: {cause}. Check that it is a whole {source.suffix} file, or export it again."
    )


def chosen_layers(source: Source, layers: Sequence[str], reading: Reading, kind: str) -> list[str]:
    """The sheet or layer that the user names, or all of them."""
    if reading.layer and reading.layer not in layers:
        raise WayfoldError(
            f"{source.name} has no {kind} {reading.layer!r}. Its {kind}s are: {', '.join(layers)}."
        )
    return [reading.layer] if reading.layer else list(layers)
