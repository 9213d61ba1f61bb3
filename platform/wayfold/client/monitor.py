"""A monitor of a stream, as the client hands it out."""

from pathlib import Path
from typing import Any

from pydantic import PrivateAttr

from wayfold.client.monitors import MonitorActions, as_id
from wayfold.records import Record
from wayfold.runs.companions.receipts import Receipt
from wayfold.store import monitors
from wayfold.store.monitors import MonitorRecord, SeenGroups
lazy from wayfold.datasets.export import export_layer
lazy from wayfold.files.targets import format_of
lazy from wayfold.store.layers import Layer


class ExportedGroups(Record):
    name: str
    path: str | None
    format: str
    groups: int


class Monitor(MonitorRecord):
    """A monitor with its counts as they were when it was read."""

    _client: MonitorActions = PrivateAttr()

    def feed(self, data: Any, **options: Any) -> Receipt:
        return self._client.feed(self.name, data, **options)

    def stop(self) -> Monitor:
        return self._client.stop_monitor(self.name)

    def groups(
        self, *, ended: bool = False, object: str | None = None, limit: int | None = None
    ) -> SeenGroups:
        """The groups now together, the largest first; or those that have ended, the latest first."""
        with self._client.engine.connect().execution_options(isolation_level="REPEATABLE READ") as connection:
            return monitors.groups(
                connection, monitors.find(connection, self.name), not ended, as_id(object), limit
            )

    def export(
        self, path: str | Path | None, format: str | None = None, *, overwrite: bool = False
    ) -> ExportedGroups:
        """Write its groups, ended or still together, to a file or, with no path, to standard output."""
        target, now = None if path is None else Path(path).expanduser(), self._client.monitor(self.name)
        format = format_of(format, target)
        layer = Layer(
            self._client.servers.reader_url, "monitor_groups", now.name, bool(now.geographic), "monitor"
        )
        groups = export_layer(layer, target, format, overwrite)
        return ExportedGroups(name=now.name, path=target and str(target), format=format, groups=groups)
