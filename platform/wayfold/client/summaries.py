"""The client's summaries of a dataset or of any run's clusters: features, flows and the space-time cube.

`clusters` is a number or several, with -1 for the noise; by default all.
"""

from collections.abc import Iterable, Iterator
from typing import Any

lazy import polars as pl

from wayfold.client.runs import Run, RunActions, one_each
from wayfold.client.session import name_of
from wayfold.errors import WayfoldError
from wayfold.runs import choosing, methods
from wayfold.store import runs
from wayfold.store.runs import RunRecord
from wayfold.validation import validated
lazy from wayfold.methods.cube.parameters import CubeParameters
lazy from wayfold.methods.features.catalogue import FEATURES
lazy from wayfold.methods.flows.parameters import FlowParameters
lazy from wayfold.runs import cubes, distributions, flows
lazy from wayfold.runs.distributions import Distributions
lazy from wayfold.runs.flows import Flows
lazy from wayfold.runs.subsets import Subset
lazy from wayfold.store import console

type Clusters = int | Iterable[int] | None


class SummaryActions(RunActions):
    def features(self, run: str | Run) -> pl.DataFrame:
        """The table of a run of the method features."""
        return self._rows(run, "features", "features", ["trajectory", "cluster", *FEATURES])

    def projection(self, run: str | Run) -> pl.DataFrame:
        """Where each trajectory of a run of the method sammon lies."""
        return self._rows(
            run, "sammon", "projection", ["trajectory", "cluster", "x", "y", "landmark", "colour"]
        )

    def distributions(self, name: str | Run, clusters: Clusters = None) -> Distributions:
        """The histogram and quartiles of each feature in each cluster."""
        with self.engine.connect() as connection:
            return distributions.of(connection, name_of(name), _listed(clusters))

    def flows(
        self, name: str | Run, clusters: Clusters = None, *, wait: bool = True, **parameters: Any
    ) -> Run:
        """Store a flow map, as a run. `flow_map` reads it. A run that is a flow map already is returned."""
        choices = one_each(parameters)
        with self.engine.connect() as connection:
            whole = runs.named(connection, name_of(name))
            if _is_flow_map(whole, clusters, parameters):
                return self.show(whole.name)
            is_dataset = clusters is None and not isinstance(whole, RunRecord)
            labels = None if is_dataset else Subset.of(connection, whole, _listed(clusters)).clusters
        if labels is None:
            return self.submit("flows", whole.name, choices, wait)[0].checked()
        (run,) = self.submit_within(whole.name, list(set(labels.tolist())), "flows", choices, wait)
        return run.checked()

    def flow_map(self, name: str | Run, clusters: Clusters = None, **parameters: Any) -> Flows:
        """The cells and moves of a stored flow map. For a dataset or a clustering, a preview that is not stored."""
        with self.engine.connect() as connection:
            whole = runs.named(connection, name_of(name))
            if isinstance(whole, RunRecord) and _is_flow_map(whole, clusters, parameters):
                return flows.stored(connection, whole)
            return flows.preview(connection, whole, _listed(clusters), validated(FlowParameters, parameters))

    def cube(self, name: str | Run, clusters: Clusters = None, **parameters: Any) -> pl.DataFrame:
        """Each fix with its time transformed, as `z`. The parameters are `time`, `timezone` and `wrap`."""
        return pl.concat(self.cube_batches(name, clusters, **parameters))

    def cube_batches(
        self, name: str | Run, clusters: Clusters = None, **parameters: Any
    ) -> Iterator[pl.DataFrame]:
        """The same, a few hundred thousand rows at a time."""
        checked = validated(CubeParameters, parameters)
        with self.engine.connect() as connection:
            whole = cubes.subset(connection, name_of(name), _listed(clusters), checked)
            yield from cubes.fixes(connection, whole, checked)

    def _rows(self, run: str | Run, method: str, view: str, columns: list[str]) -> pl.DataFrame:
        with self.engine.connect() as connection:
            found = methods.require_method(runs.finished(connection, name_of(run)), method, view)
        return console.rows_of(self.servers.reader_url, view, ", ".join(columns), found.name, "trajectory")


def _listed(clusters: Clusters) -> list[int] | None:
    return None if clusters is None else choosing.listed(clusters)


def _is_flow_map(whole: object, clusters: Clusters, parameters: dict[str, Any]) -> bool:
    if not isinstance(whole, RunRecord) or whole.method != "flows":
        return False
    if clusters is not None or parameters:
        source = whole.within.run if whole.within else whole.dataset
        raise WayfoldError(f"{whole.name} is a finished flow map. For other settings, make one of {source}.")
    return True
