"""The Python interface. The commands and the web app act through it too."""

from wayfold.client.backups import BackupActions
from wayfold.client.datasets import DatasetActions
from wayfold.client.monitors import MonitorActions
from wayfold.client.movements import MovementActions
from wayfold.client.records import RecordActions
from wayfold.client.runs import Run
from wayfold.client.services import ServiceActions
from wayfold.client.summaries import SummaryActions
from wayfold.client.tokens import TokenActions

__all__ = ["Client", "Run"]


class Client(
    DatasetActions,
    SummaryActions,
    MovementActions,
    MonitorActions,
    TokenActions,
    BackupActions,
    RecordActions,
    ServiceActions,
):
    """What `wayfold.connect()` returns."""
