"""The client's actions on companions: the groups of a run, and monitors of live streams."""

from typing import Any

from wayfold.client.runs import RunActions
from wayfold.client.session import name_of
from wayfold.errors import WayfoldError
from wayfold.runs import methods
from wayfold.store import runs
from wayfold.store.runs import RunRecord
lazy from wayfold.client.monitor import Monitor
lazy from wayfold.datasets.options import IngestOptions
lazy from wayfold.datasets.streaming import read_batch
lazy from wayfold.runs.companions import monitoring, trial
lazy from wayfold.runs.companions.receipts import Receipt
lazy from wayfold.store import companions, monitors
lazy from wayfold.store.companions import Companions, Ranking
lazy from wayfold.store.monitors import MonitorRecord

FEED_OPTIONS = (
    "object",
    "time",
    "x",
    "y",
    "geometry",
    "columns",
    "crs",
    "timezone",
    "time_format",
    "decimal",
    "encoding",
)


class MonitorActions(RunActions):
    def companions(
        self,
        run: str,
        object: str | None = None,
        sort: Ranking = "size",
        limit: int | None = None,
        offset: int = 0,
    ) -> Companions:
        """A run's groups, ranked; with `object`, those that it is in."""
        if sort not in companions.ORDERS:
            raise WayfoldError(
                f"Groups cannot be sorted by {sort!r}. Choose from {', '.join(companions.ORDERS)}."
            )
        name = self.run_of_companions(run).name
        with self.engine.connect() as connection:
            return companions.listing(connection, name, as_id(object), sort, limit, offset)

    def run_of_companions(self, name: str) -> RunRecord:
        with self.engine.connect() as connection:
            return methods.require_method(runs.finished(connection, name_of(name)), "companions", "groups")

    def start_monitor(self, name: str, /, **parameters: Any) -> Monitor:
        """Start to watch a stream. It needs `eps` and `interval`, such as `eps="50m", interval="10s"`."""
        with self.engine.begin() as connection:
            monitor = monitoring.start(connection, self.actor, name, parameters)
        if not self._serving:
            with self.progress() as progress:
                progress("compiling")
                trial.warm_up()  # The first batch, whoever takes it, then finds the kernels in the cache.
        return self._monitor(monitor)

    def feed(self, name: str, data: Any, **options: Any) -> Receipt:
        """Give a monitor a batch: a frame, a path, a list of records, or CSV or JSON as bytes.

        The options say how to read it, as for `ingest`: such as `object="mmsi"` or `crs="EPSG:32633"`.
        """
        if unknown := set(options) - set(FEED_OPTIONS):
            raise WayfoldError(
                f"A batch has no option {min(unknown)!r}. The options are: {', '.join(FEED_OPTIONS)}."
            )
        batch = read_batch(data, IngestOptions.checked(**options))
        with self.engine.begin() as connection:
            return monitoring.feed(connection, name_of(name), batch)

    def stop_monitor(self, name: str) -> Monitor:
        """End a monitor's stream, and with it the groups that are still together. Its groups stay."""
        with self.engine.begin() as connection:
            return self._monitor(monitoring.stop(connection, self.actor, name_of(name)))

    def purge_monitor(self, name: str) -> Monitor:
        """Remove a stopped monitor and its groups for good."""
        with self.engine.begin() as connection:
            return self._monitor(monitoring.purge(connection, self.actor, name_of(name)))

    def monitor(self, name: str) -> Monitor:
        with self.engine.connect() as connection:
            return self._monitor(monitors.find(connection, name_of(name)))

    def monitors(self) -> list[Monitor]:
        with self.engine.connect() as connection:
            return [self._monitor(monitor) for monitor in monitors.listing(connection)]

    def _monitor(self, record: MonitorRecord) -> Monitor:
        monitor = Monitor.model_validate(record.__dict__)
        monitor._client = self
        return monitor


def as_id(object: Any) -> str | None:
    return None if object is None else str(object).strip()
