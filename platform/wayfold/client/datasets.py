"""The client's actions on datasets. Polars and GDAL are imported only by the action that needs them."""

from typing import Any

from wayfold.client.session import Session
from wayfold.datasets.options import IngestOptions
from wayfold.datasets.reports import Load
from wayfold.store import datasets
from wayfold.store.datasets import Dataset


class DatasetActions(Session):
    def ingest(self, data: Any, name: str, **options: Any) -> Load:
        """Load paths, a postgresql:// address, or a frame from Polars, pandas, GeoPandas or MovingPandas.

        The options are those of `wayfold ingest`, such as `id="mmsi"`, `crs="EPSG:32633"` and `append=True`.
        """
        checked = IngestOptions.checked(layer=options.pop("layer", options.pop("table", None)), **options)
        from wayfold.datasets.ingest import ingest

        engine = self.engine
        with self.progress() as progress:
            return ingest(engine, data, name, checked, self.actor, progress)

    def datasets(self, deleted: bool = False) -> list[Dataset]:
        with self.engine.connect() as connection:
            return datasets.listing(connection, deleted)
