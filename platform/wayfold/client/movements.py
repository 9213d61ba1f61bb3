"""The client's actions on likely movements."""

from wayfold.client.runs import RunActions


class MovementActions(RunActions):
    pass
