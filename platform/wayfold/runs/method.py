"""How a method is declared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from sqlalchemy import Connection

from wayfold.methods.parameters import Parameters
from wayfold.store.datasets import Dataset
from wayfold.store.runs import RunRecord

Ability = Literal["clusters", "history", "branches", "applies", "cut"]


@dataclass(frozen=True)
class Findings:
    """What a command prints under a finished run."""

    advice: str = ""
    warnings: Sequence[str] = ()
    table: dict[str, list[Any]] = field(default_factory=dict)  # By column.


@dataclass(frozen=True)
class Method:
    prefix: str
    title: str
    parameters: type[Parameters]
    # It has `perform(attempt, run)` and `warm_up()`. Only workers import it, as it is slow to load.
    module: str
    clusters: bool = True  # Whether it gives each trajectory a cluster.
    history: bool = False  # Whether it stores a merge history.
    branches: bool = False
    applies: bool = False
    cut: type[Parameters] | None = None  # The parameters that a saved cut may change.
    layers: tuple[str, ...] = ()  # Its own `analytics` views with geometries, which can be exported.
    # Raises for what `Parameters.objection` cannot see. It runs before queueing, and may say what a trial will take.
    check: Callable[[Connection, Dataset, Any], str | None] | None = None
    # Names the run on an earlier version of the dataset that a new trial builds on, and takes as its parent.
    follows: Callable[[Connection, Dataset, Any], str | None] | None = None
    findings: Callable[[Connection, RunRecord], Findings] | None = None

    def describe(self) -> dict[str, Any]:
        """The JSON schema of the parameters, with what the method's runs can do."""
        abilities = [name for name in get_args(Ability) if getattr(self, name)]
        return self.parameters.model_json_schema() | {
            "title": self.title,
            "abilities": abilities,
            "layers": self.layers,
        }
