"""The client's actions on companions: the groups of a run, and monitors of live streams."""

from typing import Any

from pydantic import PrivateAttr

from wayfold.client.runs import RunActions
from wayfold.client.session import name_of
from wayfold.datasets.options import IngestOptions
from wayfold.errors import WayfoldError
from wayfold.runs.companions.receipts import Receipt
from wayfold.store import companions, monitors, runs
from wayfold.store.companions import Companions, Ranking
from wayfold.store.monitors import MonitorRecord, SeenGroups
from wayfold.store.runs import RunRecord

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
            return companions.listing(connection, name, _text(object), sort, limit, offset)

    def run_of_companions(self, name: str) -> RunRecord:
        with self.engine.connect() as connection:
            run = runs.finished(connection, name_of(name))
        if run.method != "companions":
            raise WayfoldError(
                f"{run.name} is a run of {run.method}. `wayfold run companions DATASET` finds groups."
            )
        return run

    def start_monitor(self, name: str, /, **parameters: Any) -> "Monitor":
        """Start to watch a stream. It needs `eps` and `interval`, such as `eps="50m", interval="10s"`."""
        from wayfold.runs.companions import monitoring, trial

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
        from wayfold.datasets.batches import read_batch
        from wayfold.runs.companions import monitoring

        if unknown := set(options) - set(FEED_OPTIONS):
            raise WayfoldError(
                f"A batch has no option {min(unknown)!r}. The options are: {', '.join(FEED_OPTIONS)}."
            )
        batch = read_batch(data, IngestOptions.checked(**options))
        with self.engine.begin() as connection:
            return monitoring.feed(connection, name_of(name), batch)

    def stop_monitor(self, name: str) -> "Monitor":
        """End a monitor's stream, and with it the groups that are still together. Its groups stay."""
        from wayfold.runs.companions import monitoring

        with self.engine.begin() as connection:
            return self._monitor(monitoring.stop(connection, self.actor, name_of(name)))

    def purge_monitor(self, name: str) -> "Monitor":
        """Remove a stopped monitor and its groups for good."""
        from wayfold.runs.companions import monitoring

        with self.engine.begin() as connection:
            return self._monitor(monitoring.purge(connection, self.actor, name_of(name)))

    def monitor(self, name: str) -> "Monitor":
        with self.engine.connect() as connection:
            return self._monitor(monitors.find(connection, name_of(name)))

    def monitors(self) -> list["Monitor"]:
        with self.engine.connect() as connection:
            return [self._monitor(monitor) for monitor in monitors.listing(connection)]

    def _monitor(self, record: MonitorRecord) -> "Monitor":
        monitor = Monitor.model_validate(record.__dict__)
        monitor._client = self
        return monitor


class Monitor(MonitorRecord):
    """A monitor with its counts as they were when it was read."""

    _client: MonitorActions = PrivateAttr()

    def feed(self, data: Any, **options: Any) -> Receipt:
        return self._client.feed(self.name, data, **options)

    def stop(self) -> "Monitor":
        return self._client.stop_monitor(self.name)

    def groups(
        self, *, ended: bool = False, object: str | None = None, limit: int | None = None
    ) -> SeenGroups:
        """The groups now together, the largest first; or those that have ended, the latest first."""
        with self._client.engine.connect().execution_options(isolation_level="REPEATABLE READ") as connection:
            return monitors.groups(
                connection, monitors.find(connection, self.name), not ended, _text(object), limit
            )


def _text(object: Any) -> str | None:
    return None if object is None else str(object).strip()
