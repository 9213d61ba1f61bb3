"""The Python interface. The commands and the web app act through it too."""

from wayfold.client.datasets import DatasetActions
from wayfold.client.flows import FlowActions
from wayfold.client.monitors import MonitorActions
from wayfold.client.movements import MovementActions
from wayfold.client.records import RecordActions
from wayfold.client.runs import Run
from wayfold.client.services import ServiceActions
from wayfold.client.team import TeamActions

__all__ = ["Client", "Run"]


class Client(
    DatasetActions, FlowActions, MovementActions, MonitorActions, TeamActions, RecordActions, ServiceActions
):
    """What `wayfold.connect()` returns."""
