"""The Python interface. The commands and the web app act through it too."""

from wayfold.client.datasets import DatasetActions
from wayfold.client.records import RecordActions
from wayfold.client.runs import Run, RunActions
from wayfold.client.services import ServiceActions

__all__ = ["Client", "Run"]


class Client(DatasetActions, RunActions, RecordActions, ServiceActions):
    """What `wayfold.connect()` returns."""
