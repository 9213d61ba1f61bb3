"""The client's actions on tokens, backups and the checking of runs."""

from wayfold.client.runs import RunActions


class TeamActions(RunActions):
    pass
