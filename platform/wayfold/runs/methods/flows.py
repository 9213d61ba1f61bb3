"""Flow maps."""

from sqlalchemy import Connection

from wayfold.errors import WayfoldError
from wayfold.methods.flows.parameters import FlowParameters
from wayfold.runs.method import Method
from wayfold.store.datasets import Dataset


def check(connection: Connection, dataset: Dataset, parameters: FlowParameters) -> None:
    if parameters.by != "none" and dataset.times != "absolute":
        raise WayfoldError(
            f"The dataset {dataset.name!r} has no dates, so its moves fall in no {parameters.by}. Use by=none."
        )


METHOD = Method(
    "FLOWS",
    "Flow map",
    FlowParameters,
    "wayfold.runs.flows",
    clusters=False,
    check=check,
    layers=("flow_moves", "flow_cells"),
)
