"""The client's actions on monitors of live streams."""

from wayfold.client.runs import RunActions


class MonitorActions(RunActions):
    pass
