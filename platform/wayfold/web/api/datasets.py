"""Routes that list and load datasets."""

from pydantic import BaseModel, RootModel

from wayfold.store import datasets
from wayfold.store.datasets import Dataset
from wayfold.web.api.routing import Routes, client

api = Routes("Datasets")


class Datasets(RootModel[list[Dataset]]):
    pass


class DatasetFilter(BaseModel):
    deleted: bool = False


@api.on("GET", "/datasets")
def list_datasets(query: DatasetFilter) -> Datasets:
    """The datasets in use, or the deleted ones."""
    with client().engine.connect() as connection:
        return Datasets(datasets.listing(connection, query.deleted))
