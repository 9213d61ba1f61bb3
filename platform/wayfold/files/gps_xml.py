"""GPX and KML, through Python's XML parser, which follows no link and no external entity.

GDAL is not used here: it drops the times of a KML track, and chooses its driver by the file's content.
"""

import io
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, ParseError, XMLParser, iterparse

import numpy as np
import polars as pl

from wayfold.files.formats import damaged
from wayfold.files.rows import DEGREES, FAULT, FILE, LINE, Reading, Rows, Traits, plain_name
from wayfold.files.sources import Source

TRAITS = Traits(crs=DEGREES, times_optional=True, local_ids=True)
Texts = list[str | None]


@dataclass
class Track:
    lon: Texts
    lat: Texts
    time: Texts
    about: dict[str, str | None] = field(default_factory=dict)


def _elements(source: Source, reading: Reading, tags: Collection[str]) -> Iterator[Element]:
    """Each element with one of the tags, emptied after use. Namespaces go: files use many, or none."""
    local: dict[str, str] = {}
    document = io.BytesIO(source.document().lstrip())
    try:
        for _, element in iterparse(document, ["end"], XMLParser(encoding=reading.encoding)):
            tag = element.tag
            element.tag = tag = local.get(tag) or local.setdefault(tag, tag.rpartition("}")[2])
            if tag in tags:
                yield element
                element.clear()
    except (ParseError, ValueError, LookupError) as error:
        raise damaged(source, error) from None


def read_gpx(source: Source, reading: Reading) -> Iterator[Rows]:
    """Each track is a trajectory. A file with none gives its routes, or else its waypoints."""
    kinds: dict[str, list[Track]] = {"tracks": [], "routes": [], "waypoints": [markers := Track([], [], [])]}
    current = Track([], [], [])
    for element in _elements(source, reading, {"trk", "rte", "trkpt", "rtept", "wpt"}):
        if element.tag in ("trk", "rte"):
            current.about = {name: element.findtext(name) for name in ("name", "type")}
            kinds["tracks" if element.tag == "trk" else "routes"].append(current)
            current = Track([], [], [])
        else:
            track = markers if element.tag == "wpt" else current
            track.lon.append(element.get("lon"))
            track.lat.append(element.get("lat"))
            track.time.append(element.findtext("time"))
    yield from _rows(kinds, source)


def read_kml(source: Source, reading: Reading) -> Iterator[Rows]:
    """Each gx:Track is a trajectory. A file with none gives its lines, or else its points."""
    kinds: dict[str, list[Track]] = {"tracks": [], "lines": [], "points": [markers := Track([], [], [])]}
    for placemark in _elements(source, reading, {"Placemark"}):
        about = {"name": placemark.findtext("name")}
        about |= {plain_name(data.get("name", "")): data.findtext("value") for data in placemark.iter("Data")}
        about |= {plain_name(data.get("name", "")): data.text for data in placemark.iter("SimpleData")}
        for track in placemark.iter("Track"):
            lon, lat = _pairs([(coord.text or "").split() for coord in track.iter("coord")])
            kinds["tracks"].append(Track(lon, lat, [when.text for when in track.findall("when")], about))
        for line in placemark.iter("LineString"):
            kinds["lines"].append(Track(*_coordinates(line), [], about))
        for point in placemark.iter("Point"):
            lon, lat = _coordinates(point)
            markers.lon += lon
            markers.lat += lat
            markers.time += [
                placemark.findtext("TimeStamp/when") or placemark.findtext("TimeSpan/begin")
            ] * len(lon)
    yield from _rows(kinds, source)


def _coordinates(shape: Element) -> tuple[Texts, Texts]:
    return _pairs(
        [one.split(",") for one in re.sub(r"\s*,\s*", ",", shape.findtext("coordinates", "")).split()]
    )


def _pairs(tuples: list[list[str]]) -> tuple[Texts, Texts]:
    return [one[0] if one else None for one in tuples], [one[1] if len(one) > 1 else None for one in tuples]


def _rows(kinds: dict[str, list[Track]], source: Source) -> Iterator[Rows]:
    filled = {kind: found for kind, tracks in kinds.items() if (found := [one for one in tracks if one.lon])}
    if not filled:
        return
    kind, *others = filled
    tracks = filled[kind]
    columns: dict[str, Texts] = defaultdict(list)
    names = sorted({name for track in tracks for name in track.about if name.strip()})
    for number, track in enumerate(tracks, 1):
        count = len(track.lon)
        uneven = len(track.time) not in (0, count)
        columns["trajectory"] += [source.stem if len(tracks) == 1 else f"{source.stem}/{number}"] * count
        columns["time"] += track.time if len(track.time) == count else [None] * count
        columns["lon"] += track.lon
        columns["lat"] += track.lat
        columns[FAULT] += ["not as many times as points" if uneven else None] * count
        for name in names:
            own = name in ("trajectory", "time", "lon", "lat")
            columns[f"attributes.{name}" if own else name] += [track.about.get(name)] * count
    count = len(columns["lon"])
    series = [pl.Series(name, texts, pl.String) for name, texts in columns.items()]
    places = [
        pl.Series(LINE, np.arange(1, count + 1)),
        pl.Series(FILE, np.full(count, source.index, np.uint32)),
    ]
    notes = tuple(f"The {other} in a file that has {kind} were left out." for other in others)
    yield Rows(pl.DataFrame([*series, *places]), TRAITS, notes=notes)
