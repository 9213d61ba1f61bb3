"""The usual names of columns, best first. Letter case, punctuation and a unit in brackets do not count."""

import re
from collections.abc import Sequence
from functools import lru_cache

LONGITUDES = ("longitude", "lon", "lng", "long", "locationlong", "decimallongitude", "longitud", "längengrad")
LATITUDES = ("latitude", "lat", "locationlat", "decimallatitude", "latitud", "breitengrad")
XS = ("x", "easting", "utmeasting", "utmx", "posx", "xpos", "positionx", "xcoord", "coordx", "pointx", "xm")
YS = ("y", "northing", "utmnorthing", "utmy", "posy", "ypos", "positiony", "ycoord", "coordy", "pointy", "ym")
GEOMETRIES = (
    "geometry",
    "geom",
    "wkt",
    "thegeom",
    "wkbgeometry",
    "geog",
    "polyline",
    "coordinates",
    "linestring",
)
TIMES = (
    *(
        "datetimes",
        "timestamp",
        "datetime",
        "basedatetime",
        "time",
        "timestamputc",
        "datetimeutc",
        "timeutc",
    ),
    *("utctime", "utc", "gpstime", "t", "epoch", "unixtime", "ts", "times", "timestamps", "coordtimes"),
    *("date", "seconds", "frame", "frameid"),
)
START_TIMES = ("starttime", "start", "departure")
DATES = ("date", "dateutc", "utcdate", "gpsdate", "day", "datum")
ORDERS = ("seq", "sequence", "pointorder", "vertexindex", "shapeptsequence")
TRAJECTORIES = (
    *("trajectory", "trajectoryid", "trajid", "traj", "tripid", "trip", "trackid", "flightid", "tid"),
    *("journeyid", "voyageid", "shapeid"),
)
OBJECTS = (
    *("object", "objectid", "mmsi", "individuallocalidentifier", "icao24", "icao", "vehicleid", "taxiid"),
    *("vesselid", "shipid", "animalid", "individualid", "userid", "uid", "deviceid", "personid", "agentid"),
    *("taglocalidentifier", "tagid"),
)
# These name an object only where nothing else does.
NICKNAMES = (
    *(
        "vehicle",
        "vessel",
        "ship",
        "animal",
        "individual",
        "bird",
        "user",
        "device",
        "tag",
        "imo",
        "callsign",
    ),
    *("vesselname", "name"),
)
LABELS = ("label", "class", "truth")

# An export puts this before an attribute whose name would give it another role, and a load takes it off.
ATTRIBUTE_PREFIX = "attributes."
_RESERVED = {*LONGITUDES, *LATITUDES, *XS, *YS, *GEOMETRIES, *TIMES, *DATES, *ORDERS, *START_TIMES}
_RESERVED |= {"trajectory", "object", "label", "cluster", "fid"}


@lru_cache(4096)
def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", re.sub(r"\(.*?\)|\[.*?\]", "", name.casefold()))


@lru_cache(4096)
def words(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W\d_]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).casefold()))


def first_of(usual: Sequence[str], columns: Sequence[str]) -> str | None:
    known = {plain(column): column for column in reversed(columns)}
    return next((known[name] for name in usual if name in known), None)


def position_pair(columns: Sequence[str]) -> tuple[str, str, bool] | None:
    """The columns of x and y, and whether their names say that they are degrees."""
    for xs, ys in ((LONGITUDES, LATITUDES), (XS, YS)):
        if (x := first_of(xs, columns)) and (y := first_of(ys, columns)):
            return x, y, xs is LONGITUDES
    own = [column for column in columns if not column.startswith(ATTRIBUTE_PREFIX)]
    lons, lats = ([c for c in own if words(c) & set(usual)] for usual in (LONGITUDES, LATITUDES))
    return (lons[0], lats[0], True) if len(lons) == len(lats) == 1 and lons != lats else None


def exported_name(attribute: str) -> str:
    reserved = plain(attribute) in _RESERVED or words(attribute) & {*LONGITUDES, *LATITUDES}
    return ATTRIBUTE_PREFIX + attribute if reserved or attribute.startswith(ATTRIBUTE_PREFIX) else attribute
