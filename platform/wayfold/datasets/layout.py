"""Which column plays which role: as the user said, or else by its name and its values."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from wayfold.datasets import vocabulary as usual
from wayfold.datasets.options import NO_COLUMN, IngestOptions
from wayfold.datasets.vocabulary import first_of, plain
from wayfold.errors import WayfoldError
from wayfold.files.cells import as_text
from wayfold.files.rows import FILE, SHAPE, NoPositionError, Rows
from wayfold.files.times import spelling_of

MEASURE = " m"  # As a time's column: the M coordinate of the geometry.
PSEUDO_COLUMNS = {FILE: "file", SHAPE: "geometry", MEASURE: "m"}
PORTO_COLUMNS, PORTO_INTERVAL = {"tripid", "taxiid", "timestamp", "polyline"}, 15.0
DANISH_AIS_COLUMNS = {"timestamp", "typeofmobile", "mmsi"}


@dataclass(frozen=True)
class Position:
    columns: tuple[str, ...]  # x and y, or one geometry.
    degrees: bool  # The names say that these are longitudes and latitudes.


@dataclass(frozen=True)
class Layout:
    position: Position
    id: tuple[str, ...]  # Empty where each row is a trajectory with no id.
    object: str | None
    label: str | None
    time: tuple[str, ...]
    order: str | None
    attributes: tuple[str, ...]
    time_format: str | None
    interval: float | None
    day_first: bool
    ais: bool

    def roles(self) -> dict[str, list[str]]:
        """The choice, in the words of the options that override it."""
        axes = ("x", "y") if len(self.position.columns) == 2 else ("geometry",)
        chosen = {"id": self.id, "object": (self.object,), "time": self.time, "order": (self.order,)}
        chosen |= {axis: (name,) for axis, name in zip(axes, self.position.columns, strict=True)}
        chosen["label"] = (self.label,)
        named = {role: [PSEUDO_COLUMNS.get(n, n) for n in names if n] for role, names in chosen.items()}
        return {role: names for role, names in named.items() if names}


def is_header(cells: Sequence[str], options: IngestOptions) -> bool:
    if len(cells) > 1 and (options.x or options.y or options.geometry):
        given = {plain(name) for name in (options.x, options.y, options.geometry) if name}
        if given & set(map(plain, cells)):
            return True
    return bool(usual.position_pair(cells) or first_of(usual.GEOMETRIES, cells))


def _named(option: str, name: str, rows: Rows, file: str) -> str:
    """The column that an option names."""
    match = name if name in rows.columns else plain(name) and first_of([plain(name)], rows.columns)
    pseudo = {("id", "file"): FILE, ("object", "file"): FILE, ("label", "file"): FILE, ("time", "m"): MEASURE}
    if SHAPE in rows.frame.columns:
        pseudo["geometry", "geometry"] = SHAPE
    if not (found := match or pseudo.get((option, name.lower()))):
        raise WayfoldError(
            f"{file} has no column {name!r}, which --{option} names. Its columns are: {', '.join(rows.columns)}."
        )
    return found


def choose_position(rows: Rows, options: IngestOptions, file: str) -> Position:
    columns = rows.columns
    if options.x or options.y:
        if not options.x or not options.y or plain(options.x) == plain(options.y) != "":
            raise WayfoldError("--x and --y go together, and name two different columns. Give both.")
        pair = (_named("x", options.x, rows, file), _named("y", options.y, rows, file))
        return Position(pair, (usual.position_pair(pair) or (False,))[-1] is True)
    if options.geometry or SHAPE in rows.frame.columns:
        shape: str | None = _named("geometry", options.geometry, rows, file) if options.geometry else SHAPE
    else:
        shape = first_of(usual.GEOMETRIES, columns)
        lines = (
            shape and as_text(rows.frame[shape].head(100)).str.contains(r"LINESTRING|\[\s*\[|^010[25]").any()
        )
        if not lines and (found := usual.position_pair(columns)):
            return Position(found[:2], found[2])
    if not shape:
        raise NoPositionError(file, columns)
    return Position((shape,), plain(shape) == "polyline")


def choose(
    rows: Rows,
    position: Position,
    lines: bool,
    options: IngestOptions,
    file: str,
    earlier: Mapping[str, Sequence[str]],
) -> Layout:
    """`lines` says that a row is a whole trajectory. `earlier` gives the roles in the dataset being added to."""

    def given(option: str, names: Sequence[str] | str | None) -> tuple[str, ...] | None:
        listed = [names] if isinstance(names, str) else names
        before = set(map(plain, earlier.get(option, ()))) - {"file"}
        if not listed and option != "time" and before and before <= plains:
            listed = earlier[option]
        if listed and [name.lower() for name in listed] == [NO_COLUMN]:
            return ()
        return tuple(dict.fromkeys(_named(option, name, rows, file) for name in listed)) if listed else None

    frame, plains = rows.frame, set(map(plain, rows.columns))
    ids, objects = given("id", options.id), given("object", options.object)
    times, labels = given("time", options.time), given("label", options.label)
    taken = {*position.columns, *(times or ()), *(labels or ())}
    free = [name for name in rows.columns if name not in taken]
    single = [name for name in free if not _holds_lists(frame[name])]
    if objects is None:
        filled = [name for name in single if frame[name].null_count() < len(frame)]
        found = first_of(usual.OBJECTS, filled)
        # A GIS numbers its rows in OBJECTID, and a trajectory that the user defines may span objects.
        unfit = found and plain(found) == "objectid" and _numbers_rows(frame, found)
        objects = (found,) if found and not unfit and not (ids and _varies(frame, found, ids)) else ()
    if ids is None:
        ids = _choose_id(frame, single, objects, lines)
    ids = ids or (() if lines else (FILE,))
    if labels is None:
        labels = tuple(filter(None, [first_of(usual.LABELS, [name for name in single if name not in ids])]))
    interval = options.interval or (PORTO_INTERVAL if plains >= PORTO_COLUMNS else None)
    if times is None:
        times = _choose_time(frame, [name for name in free if name not in ids], ids, lines, interval, file)
    order = None if times or lines else first_of(usual.ORDERS, single)
    used = {*times, *objects, *labels, order, *(ids if len(ids) == 1 else ())}
    unit = re.search(r"[_ (\[](ms|us|ns)\W*$", times[0].lower()) if times else None
    return Layout(
        position=position,
        id=ids,
        object=next(iter(objects), None),
        label=next(iter(labels), None),
        time=times,
        order=order,
        attributes=tuple(name for name in single if name not in used),
        time_format=options.time_format or (unit[1] if unit else None),
        interval=interval,
        day_first=plains >= DANISH_AIS_COLUMNS,
        ais="mmsi" in plains,
    )


def _holds_lists(column: pl.Series) -> bool:
    if column.dtype == pl.String and plain(column.name) in (*usual.TIMES, *usual.LABELS):
        return bool(column.drop_nulls().head(100).str.contains(r"^\s*\[").any())
    return column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object)


def _varies(frame: pl.DataFrame, column: str, ids: Sequence[str]) -> bool:
    """Whether a column takes two values within one trajectory."""
    if column in ids:
        return False
    pairs = frame.select(*ids, column).unique()
    pairs = pl.DataFrame([as_text(part) for part in pairs]).drop_nulls(column).unique()
    return bool(pairs.drop(column).is_duplicated().any())


def _numbers_rows(frame: pl.DataFrame, column: str) -> bool:
    """Whether no two rows of a file share a value, although rows are points."""
    top = frame.head(1000).select(FILE, column).drop_nulls()
    if len(top) < 2 or top.is_duplicated().any():
        return False
    values = frame.select(FILE, column).drop_nulls()
    return not values.is_duplicated().any() and values[FILE].n_unique() < len(values)


def _choose_id(
    frame: pl.DataFrame, free: Sequence[str], objects: Sequence[str], lines: bool
) -> tuple[str, ...]:
    free = [name for name in free if frame[name].null_count() < len(frame)]
    track, bare = first_of(usual.TRAJECTORIES, free), first_of(["id"], free)
    if not track and bare and (lines or not _only_counts(frame, bare, bool(objects))):
        track = bare
    if track:
        # Trip 1 of one bus is not trip 1 of another.
        return (*objects, track) if objects and _varies(frame, objects[0], [track]) else (track,)
    if lines:
        return ()
    if objects:
        callsign = plain(objects[0]).startswith("icao") and first_of(["callsign"], free)
        return (*objects, callsign) if callsign else tuple(objects)
    suffixed = [name for name in free if name != bare and "id" in usual.words(name)]
    for name in filter(None, [*suffixed, *(first_of([nickname], free) for nickname in usual.NICKNAMES)]):
        if frame[name].null_count() < len(frame) / 2 and frame[name].n_unique() <= len(frame) / 2:
            return (name,)
    return ()


def _only_counts(frame: pl.DataFrame, column: str, has_object: bool) -> bool:
    """An `id` that never repeats numbers the rows, unless it is a name or the rows are of one moment."""
    if not _numbers_rows(frame, column):
        return False
    time = first_of(usual.TIMES, frame.columns)
    numeric = as_text(frame[column].head(1000)).str.contains(r"^\d+$").all()
    snapshot = time is not None and frame[time].n_unique() <= len(frame) / 2
    if frame[column].n_unique() <= len(frame) / 2:  # Files share values: they count from 1, or poll a fleet.
        snapshot |= (frame[column].cast(pl.Int64, strict=False).diff() == 1).sum() < len(frame) / 2
    return has_object or (not snapshot and (bool(numeric) or len(frame) > 20))


def _choose_time(
    frame: pl.DataFrame,
    free: Sequence[str],
    ids: Sequence[str],
    lines: bool,
    interval: float | None,
    file: str,
) -> tuple[str, ...]:
    if lines:
        lists = first_of(usual.TIMES, [name for name in free if _holds_lists(frame[name])])
        start = first_of((*usual.START_TIMES, *usual.TIMES), free) if interval else None
        return tuple(filter(None, [lists or start]))
    time = first_of(usual.TIMES, free)
    samples = {name: as_text(frame[name].drop_nulls().head(20)).drop_nulls() for name in free}
    clocks = [
        name for name in free if samples[name].str.contains(r"^\d\d?:\d\d").sum() > len(samples[name]) / 2
    ]
    dated = [name for name in free if any(not v.isdecimal() and spelling_of(v) for v in samples[name][:3])]
    days = [name for name in dated if not samples[name].str.contains(r"[1-9]\d?:|:0?[1-9]").any()]
    date = first_of(usual.DATES, [name for name in free if name in days or name not in dated])
    if (
        clocks
        and (date or days)
        and (time in clocks or (time in (date, None) and _varies(frame, clocks[0], ids)))
    ):
        return (date or days[0], time if time in clocks else clocks[0])
    if (
        time
        and date
        and time != date
        and samples[time].str.contains(r"^\d{1,6}$").all()
        and _varies(frame, date, ids)
    ):
        raise WayfoldError(
            f"{file} has dates in {date} and plain numbers in {time}. If those are clocks such as 0630, give "
            f"--time {date},{time}. If they are seconds that run on from day to day, give --time {time}."
        )
    if time:
        return (time,)
    hinted = [name for name in free if usual.words(name) & {"timestamp", "time", "epoch"}]
    # Of other columns that may be times, the one that changes most, if it changes along a trajectory at all.
    stamps = [name for name in hinted if re.search(r"(?i)stamp|epoch|^time[_ ]?[mun]?s$", name)]
    others = [name for name in (*dated, *stamps) if _varies(frame, name, ids)]
    return (max(others, key=lambda name: frame[name].n_unique()),) if others else ()
