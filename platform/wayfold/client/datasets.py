"""The client's actions on datasets."""

from wayfold.client.session import Session


class DatasetActions(Session):
    pass
