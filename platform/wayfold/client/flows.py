"""The client's actions on features and flows."""

from wayfold.client.runs import RunActions


class FlowActions(RunActions):
    pass
