"""The client's actions on datasets."""

from functools import partial
from pathlib import Path
from typing import Any

from wayfold.client.session import name_of
from wayfold.client.verification import VerificationActions
from wayfold.progress import silent
from wayfold.runs import methods
from wayfold.store import datasets, runs
from wayfold.store.datasets import Dataset
lazy from wayfold.datasets.export import TRAJECTORIES, Source, export
lazy from wayfold.datasets.ingest import ingest
lazy from wayfold.datasets.options import IngestOptions
lazy from wayfold.datasets.prepare import prepare
lazy from wayfold.datasets.recipe import Recipe
lazy from wayfold.datasets.repeating import repeat
lazy from wayfold.datasets.reports import Exported, Load, Preparation


class DatasetActions(VerificationActions):
    def ingest(self, data: Any, name: str, **options: Any) -> Load:
        """Load paths, a postgresql:// address, or a frame from Polars, pandas, GeoPandas or MovingPandas.

        The options are those of `wayfold ingest`, such as `id="mmsi"`, `crs="EPSG:32633"` and `append=True`.
        """
        checked = IngestOptions.checked(layer=options.pop("layer", options.pop("table", None)), **options)
        engine = self.engine
        with self.progress() as progress:
            return ingest(engine, data, name, checked, self.actor, progress)

    def prepare(self, dataset: str, name: str, **options: Any) -> Preparation:
        """Derive a dataset. The options are those of `wayfold prepare`, such as `trips=True` or `split_gap="20min"`."""
        recipe = Recipe.checked(**options)
        with self.engine.begin() as connection, self.progress() as progress:
            return prepare(connection, name_of(dataset), name, recipe, self.actor, progress)

    def export(
        self,
        name: str,
        path: str | Path | None,
        format: str | None = None,
        *,
        layer: str | None = None,
        overwrite: bool = False,
    ) -> Exported:
        """Write a dataset or a finished run to a file or, with no path, to standard output."""
        target = None if path is None else Path(path).expanduser()
        with self.engine.connect() as connection, self.progress() as progress:
            found, url = runs.named(connection, name_of(name)), self.servers.reader_url
            if isinstance(found, Dataset):
                source = Source(found, None, [TRAJECTORIES], url)
            else:
                method = methods.find(found.method)
                layers = [TRAJECTORIES, "clusters"] * method.clusters + [*method.layers]
                source = Source(
                    runs.dataset_of(connection, found), found, layers, url, partial(self.report, found.name)
                )
            return export(
                connection, source, target, format, layer, overwrite, progress if target else silent
            )

    def load_like(self, dataset: str, data: Any, name: str) -> Dataset:
        """Load and prepare new data in the way that a dataset was. `data` may also name a loaded dataset."""
        with self.engine.begin() as connection, self.progress() as progress:
            made, notes = repeat(connection, name_of(dataset), data, name, self.actor, progress)
        for note in notes:
            self.say(note)
        return made

    def datasets(self, deleted: bool = False) -> list[Dataset]:
        with self.engine.connect() as connection:
            return datasets.listing(connection, deleted)
