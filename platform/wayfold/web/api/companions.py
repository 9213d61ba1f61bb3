"""Routes for the groups of a run of companions, and for monitors of streams."""

from typing import Any, Literal

from flask import Response, request
from pydantic import BaseModel, Field, RootModel, create_model

from wayfold.arrays import Floats
from wayfold.client.monitors import FEED_OPTIONS
from wayfold.datasets.options import IngestOptions
from wayfold.methods.companions.parameters import MonitorParameters
from wayfold.records import Record
from wayfold.runs.companions import monitoring, playback
from wayfold.runs.companions.receipts import Receipt
from wayfold.store.companions import Companions, Outline, Ranking, outlines
from wayfold.store.monitors import MonitorRecord, SeenGroups
from wayfold.web.api.packing import centred, download, packed
from wayfold.web.api.routing import Body, Named, Routes, client

api = Routes("Companions")


class Search(BaseModel):
    object: str | None = Field(None, description="An object's id or, if none has it, a part of one")
    limit: int = Field(200, ge=1, le=100_000)


class GroupFilter(Search):
    sort: Ranking = "size"
    offset: int = Field(0, ge=0, lt=2**31)


class MonitorFilter(Search):
    ended: bool = Field(False, description="The groups that have ended, and not those now together")


class Chosen(BaseModel):
    group: int | None = Field(None, ge=1, lt=2**31, description="By default the whole run")


class GroupFormat(BaseModel):
    format: Literal["csv", "geojson", "gpkg", "parquet"] = "csv"


class Outlines(RootModel[list[Outline]]):
    pass


class Monitors(RootModel[list[MonitorRecord]]):
    pass


class MonitorOptions(Record):
    parameters: dict[str, Any]


class NewMonitor(Body):
    name: str
    parameters: dict[str, Any] = Field(description="At least eps and interval")


_OPTIONS: dict[str, Any] = {
    name: (str | None, Field(None, description=IngestOptions.model_fields[name].description))
    for name in FEED_OPTIONS
}
BatchOptions = create_model("BatchOptions", **_OPTIONS)


def _positions(fields: dict[str, Any], positions: Floats) -> Response:
    origin, fixes = centred(positions.reshape(-1, 2))
    return packed(fields | {"origin": origin}, fixes=fixes)


@api.on("GET", "/runs/<name>/companions")
def list_companions(path: Named, query: GroupFilter) -> Companions:
    """The groups that travelled together, ranked."""
    return client().companions(path.name, query.object, query.sort, query.limit, query.offset)


@api.on("GET", "/runs/<name>/companions/paths")
def list_paths(path: Named, query: GroupFilter) -> Outlines:
    """The simplified paths of the same groups."""
    run = client().run_of_companions(path.name)
    numbers = [one.number for one in list_companions(path, query).groups]
    with client().engine.connect() as connection:
        return Outlines(outlines(connection, run.id, numbers))


@api.on("GET", "/runs/<name>/playback")
def play_back(path: Named, query: Chosen) -> Response:
    """The positions of a group's members and of the objects around them, frame by frame, as packed arrays."""
    run = client().run_of_companions(path.name)
    with client().engine.connect() as connection:
        found = playback.playback(connection, run, query.group)
    fields = {name: getattr(found, name) for name in ("names", "sampled", "period", "start", "step")}
    group = found.group and found.group.model_dump(mode="json")
    return _positions(fields | {"group": group, "absolute": found.absolute}, found.positions)


@api.on("GET", "/monitors")
def list_monitors() -> Monitors:
    """The monitors of streams, oldest first."""
    return Monitors(list(client().monitors()))


@api.on("GET", "/monitor-options")
def monitor_options() -> MonitorOptions:
    """A monitor's parameters, as a JSON schema."""
    return MonitorOptions(parameters=MonitorParameters.model_json_schema())


@api.on("POST", "/monitors", 201)
def start_monitor(body: NewMonitor) -> MonitorRecord:
    """Start to watch a stream for groups."""
    return client().start_monitor(body.name, **body.parameters)


@api.on("GET", "/monitors/<name>")
def show_monitor(path: Named) -> MonitorRecord:
    """A monitor's state and counts."""
    return client().monitor(path.name)


@api.on("POST", "/monitors/<name>/fixes")
def feed_monitor(path: Named, query: BatchOptions) -> Receipt:
    """Send a batch of fixes as the body: CSV with a header, a JSON list of records, or JSON Lines."""
    return client().feed(path.name, request.get_data(), **dict(query))


@api.on("GET", "/monitors/<name>/groups")
def monitor_groups(path: Named, query: MonitorFilter) -> SeenGroups:
    """The groups now together, the largest first; or those that have ended, the latest first."""
    return client().monitor(path.name).groups(ended=query.ended, object=query.object, limit=query.limit)


@api.on("GET", "/monitors/<name>/export")
def export_monitor(path: Named, query: GroupFormat) -> Response:
    """A monitor's groups, ended or still together, as a file."""
    return download(path.name, query.format, client().monitor(path.name).export)


@api.on("GET", "/monitors/<name>/map")
def monitor_map(path: Named) -> Response:
    """The positions in the latest sealed snapshot, as packed arrays."""
    monitor = client().monitor(path.name)
    with client().engine.connect() as connection:
        return _positions({}, monitoring.positions(connection, monitor))


@api.on("POST", "/monitors/<name>/stop")
def stop_monitor(path: Named) -> MonitorRecord:
    """End the stream, and with it the groups that are still together."""
    return client().stop_monitor(path.name)


@api.on("DELETE", "/monitors/<name>", role="admin")
def purge_monitor(path: Named) -> MonitorRecord:
    """Remove a stopped monitor and its groups for good."""
    return client().purge_monitor(path.name)
